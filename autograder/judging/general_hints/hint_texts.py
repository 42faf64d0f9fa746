"""The title and the words of each general mistake. `id.variant` is another wording of `id`."""

from typing import NamedTuple

from autograder.base.records import Diagnosis
from autograder.execution.runner import Place


class Hint(NamedTuple):
    diagnosis: Diagnosis
    place: Place | None


def hint(key: str, place: Place | None, *details: object) -> Hint:
    mistake = key.partition(".")[0]
    line = place.file.line_name(place.line) if place else ""
    words = WORDS[key].format(*details, line=line, Line=line.capitalize())
    return Hint(Diagnosis(mistake, TITLES[mistake], words), place)


# These are the cause, whichever known mistake the code's behaviour resembles.
OUTRANK_KNOWN_MISTAKES = {
    "forgotten_brackets",
    "hidden_function",
    "hidden_method",
    "misplaced_definition",
    "raise_left",
    "returns_error",
    "stand_in",
}

TITLES = {
    "always_true": "A condition is always true",
    "assert_of_tuple": "An assert that cannot fail",
    "assert_with_comma": "A comma in place of == in an assert",
    "asks_for_input": "A function asks for input",
    "broken_helper": "A syntax error in a helper",
    "changed_argument": "A function changes its argument",
    "changed_while_walked": "A collection is changed while a loop walks it",
    "dropped_result": "A result is thrown away",
    "empty_sequence": "An item is taken from an empty sequence",
    "endless_loop": "A loop never ends",
    "endless_recursion": "Endless recursion",
    "failed_statement": "A statement that the code needs failed",
    "float_index": "A float is used as an index",
    "forgotten_brackets": "The brackets of a call are missing",
    "forgotten_f": "The f of an f-string is missing",
    "forgotten_return": "A forgotten return",
    "growing_memory": "A value grows too large",
    "hidden_function": "A variable hides a function",
    "hidden_method": "An attribute hides a method",
    "ignored_parameter": "A parameter is not used",
    "index_past_end": "An index is past the end",
    "invisible_character": "A character that Python cannot read",
    "item_added_to_list": "An item is added to a list with +",
    "item_as_index": "An item is used as an index",
    "lazy_result": "A lazy result instead of a list",
    "loop_over_number": "A loop over a number",
    "merge_markers": "Marks of a merge conflict",
    "misplaced_definition": "A definition is indented wrongly",
    "missing_import": "A name is used without its import",
    "missing_key": "A key is read before it is stored",
    "missing_self": "A missing self",
    "misspelt_name": "A misspelt name",
    "mixed_indentation": "Tabs and spaces are mixed",
    "no_such_method": "A method of another type",
    "none_from_call": "A call that gives None is used as a value",
    "none_never_replaced": "A variable is still None",
    "not_a_collection": "A value with no items is used as a collection",
    "not_an_item": "An item is removed that is not there",
    "not_called": "A function is named but not called",
    "off_by_one": "One item too many or too few",
    "other_empty": "An empty list is compared with an empty tuple",
    "prints_instead_of_returning": "Printing instead of returning",
    "raise_left": "A line of the stub is left",
    "remembers_between_calls": "A value is kept from one call to the next",
    "reset_in_loop": "A result starts again in each round",
    "return_in_loop": "A loop ends in its first round",
    "returns_error": "An error is returned, not raised",
    "reversed_operator": "=+ in place of +=",
    "stand_in": "An earlier task's code is used in a way that the sheet does not promise",
    "string_for_number": "A string instead of a number",
    "string_for_truth": "A string instead of True or False",
    "stub_left": "A stub is left as it was",
    "syntax_error": "A syntax error",
    "tests_of_one_name": "Several tests share one name",
    "unknown_name": "A name has no value",
    "unset_variable": "A variable is read before it has a value",
    "used_too_early": "A name is used above its definition",
    "wrong_brackets": "The wrong kind of brackets",
    "wrong_collection": "The right items in the wrong kind of collection",
    "wrong_order": "The right items in the wrong order",
    "wrong_parameters": "The parameters do not fit the call",
}

WORDS = {
    "always_true": "In {line}, `or {1}` is a condition of its own, and `{1}` always counts as"
    " true. Write the comparison out on both sides of `or`, or use `{0} in (...)`.",
    "assert_of_tuple": "`assert (a, b)` asks whether the pair is empty, and it never is. Write"
    " `assert a == b`.",
    "assert_with_comma": "`assert f(x), 2` only asks whether `f(x)` counts as true: the `2` is a"
    " message to show if it does not. To compare, write `assert f(x) == 2`.",
    "asks_for_input": "Nobody types while the code is graded. Work with the function's parameters"
    " instead of `input()`.",
    "broken_helper": "`{}` does not exist, because its definition has a syntax error: {} ({}).",
    "changed_argument": "The caller's own value is different after the call. Leave it as it came:"
    " work on a copy, or build a new one, for example with `sorted(...)` or a comprehension.",
    "changed_while_walked": "{Line} takes items out of `{0}` while the loop walks it. The later"
    " items move up, so the loop can skip some. Leave `{0}` as it is, and build a new list.",
    "changed_while_walked.grows": "{Line} adds to `{0}` while the loop walks it, so the loop never"
    " runs out of items. Put the new items in a list of their own.",
    "changed_while_walked.range": "{Line} makes `{0}` shorter, but the loop's `range` was worked"
    " out from its old length. Build a new list instead of removing from this one.",
    "changed_while_walked.size": "{Line} changes the size of `{0}` while the loop walks it, which"
    " Python does not allow. Walk a copy: `list({0})`.",
    "dropped_result": "{Line} works out `{}`, and then does nothing with it: it changes no"
    " variable. Store the result with `=`, or return it.",
    "dropped_result.call": "{Line} calls `{}`, but does not pass its answer on, so the caller gets"
    " `None`. Put `return` in front of the call.",
    "dropped_result.comparison": "{Line} compares with `==`, and changes nothing. To give `{}` a"
    " value, write a single `=`.",
    "empty_sequence": "`{}` is empty at {line}, so there is no `{}`.{}",
    "endless_loop": "The loop at {line} never ends: {} from round to round, so its condition stays"
    " true. Which line should change that, and does every round reach it?{}",
    "endless_loop.repeats": "The loop at {line} never ends: its variables come back to values that"
    " they had in an earlier round, so the same rounds repeat for ever.",
    "endless_loop.apart": "The loop at {line} never ends: from round to round, `{}` gets no nearer"
    " to `{}`, so its condition stays true.{}",
    "endless_loop.no_exit": "The loop at {line} never ends: its condition is always true, and no"
    " round reaches a `break` or a `return`.{}",
    "endless_recursion": "`{}` keeps calling itself, and never reaches a case that answers without"
    " another call. Does each call get closer to such a case, and can it step past it?",
    "endless_recursion.no_case": "`{}` calls itself every time. It needs a case that answers"
    " without another call, and each call must get closer to that case.",
    "endless_recursion.same": "`{}` calls itself again with the same arguments, so it never gets"
    " closer to a case that answers without another call.",
    "failed_statement": "`{}` does not exist, because the statement at {line} failed. Put that"
    " right first.",
    "float_index": "`/` always gives a float, even when it comes out even, and {line} needs a whole"
    " number. Divide with `//`.",
    "forgotten_brackets": "{Line} names `{0}`, but does not call it. Without brackets it stands for"
    " the function itself, and not for its answer. Write `{0}(...)`.",
    "forgotten_f": "Python fills in `{}` only if the string at {line} has an `f` before its quote.",
    "forgotten_return": "On this call `{}` reached its end without a `return`, so it gave `None`."
    " Does every path through it return the answer?",
    "forgotten_return.bare": "The `return` at {line} has nothing after it, so it gives `None`."
    " Write the answer after the word `return`.",
    "growing_memory": "`{}` grows at {line} until the memory runs out.",
    "hidden_function": "{Line} makes `{0}` the name of a variable, so it no longer means {1}"
    " function `{0}`. Give the variable another name.",
    "hidden_method": "{Line} stores a value as `self.{0}`, which hides the method `{0}`. Give the"
    " attribute another name.",
    "ignored_parameter": "`{}` never uses its parameter `{}`, so it answers the same whatever that"
    " is. Where should it come in?",
    "ignored_parameter.replaced": "{Line} gives `{}` a new value before anything has read it, so"
    " what the caller gave is lost. Use another name for the new variable.",
    "index_past_end.pop": "`pop` takes a position, not an item. At {line}, `{0}` asks for position"
    " {1}, but the last one in `{2}` is {4}. To take out an item by its value, use `remove`.",
    "index_past_end": "At {line}, `{0}` asks for index {1}, but `{2}` has only {3}. Indexes start"
    " at 0, so the last one is {4}.",
    "invisible_character": "{Line} holds {}, probably pasted from a web page or a document. Type"
    " that part of the line again.",
    "item_added_to_list": "`+` joins a list to another list, but {line} gives it a single item."
    " Use `append`, or put the item in a list: `[{}]`.",
    "item_as_index": "`for {0} in {1}` gives the items of `{1}`, not their positions, but {line}"
    " uses `{0}` as a position. Use `{0}` itself, or loop over `range(len({1}))`.",
    "lazy_result": "`map`, `filter`, `reversed` and generators hand out their items later, and"
    " only once. Put `{}(...)` around the result.",
    "loop_over_number": "`{0}` is a number, and `for` needs something with items. To count up to"
    " it, write `range({0})`.",
    "merge_markers": "From {line} on, the file holds two versions of some code, between the marks"
    " `<<<<<<<`, `=======` and `>>>>>>>` that git leaves. Keep one version, and delete the marks.",
    "misplaced_definition": "`{}` is written inside another block, where no other code can find"
    " it. Unindent it.",
    "misplaced_definition.in_method": "`{}` is indented inside `{}`, so it is no method of the"
    " class. Unindent it, until its `def` lines up with that one.",
    "misplaced_definition.outside": "`{}` is written outside the class. Indent it as far as the"
    " other methods of `{}`.",
    "missing_import": "`{}` is not known in this file. Add `{}` at the top.",
    "missing_key": "{Line} reads `{0}[{1}]` before that key is in the dictionary. Give a new key"
    " its first value, or read it with `{0}.get({1}, ...)`.",
    "missing_self": "A method's first parameter is the object itself: `def {}(self, ...)`.",
    "missing_self.read": "`{0}` belongs to the object, so write `self.{0}`.",
    "missing_self.stored": "A plain `{0} = ...` is gone when `__init__` ends: write"
    " `self.{0} = ...`.",
    "misspelt_name": "You wrote `{}`. Did you mean `{}`?",
    "mixed_indentation": "Some lines here are indented with tabs and others with spaces. They may"
    " look alike, but Python cannot line them up. Indent them all with spaces.",
    "no_such_method": "At {line}, `{}` is of type {}, which has no `{}`. {}",
    "none_from_call": "The `None` comes from `{}` at {line}. `{}` changes what it is used on, and"
    " gives nothing back. Call it on a line of its own, and then use the changed value.{}",
    "none_from_call.get": "The `None` comes from `{}` at {line}: that is what `get` gives for a key"
    " that is not there. Its second argument says what to give instead.",
    "none_from_call.print": "The `None` comes from `print(...)` at {line}, which shows a value and"
    " gives nothing back. Use the value itself, without `print`.",
    "none_never_replaced": "`{0}` is set to `None` at {line}, and on this call it still was `None`"
    " when it was used.",
    "not_a_collection": "At {line}, `{0}` is a single number, but it is used as if it held items."
    " Look at where `{0}` got its value.",
    "not_a_collection.function": "At {line}, `{}` is the name of a function or a type, and has no"
    " items to loop over. Which of your values did you mean?",
    "not_an_item": "At {line}, `{0}` is not among the items of `{1}`, so `remove` cannot take it"
    " out. Where did `{0}` get its value, and was it removed before?",
    "not_called": "Without brackets, a name stands for the function or method itself. Put `(...)`"
    " after it to call it.",
    "not_called.here": "{Line} names `{0}`, but does not call it. Put brackets after it: `{0}()`.",
    "off_by_one": "The items are right, but there is one {1} than `{0}`. Where is `{0}` used to"
    " count, and does that count stop at the right place?",
    "other_empty": "`{0}` is an empty {1} here, and a list never equals a tuple, so `{0} == {2}` at"
    " {line} is false. `len({0}) == 0` is true for both.",
    "prints_instead_of_returning": "The answer is printed, not returned, so the caller gets"
    " `None`. Hand the finished answer back with `return`.",
    "raise_left": "{Line} is still the stub's `raise NotImplementedError`, and the call stops"
    " there. Delete that line once your own code handles every case.",
    "remembers_between_calls": "`{0}` is made once, outside the function, so each call finds what"
    " the calls before it left there. Make `{0}` inside the function.",
    "remembers_between_calls.default": "The default value of `{0}` is made only once, so each call"
    " finds what the calls before it left there. Make it inside the function.",
    "reset_in_loop": "{Line} is inside the loop, so `{}` starts again in each round, and only the"
    " last round counts. Move that line above the loop.",
    "return_in_loop": "Every way through the loop's body ends in `return`, so the loop never gets"
    " to a second round. Should the one at {line} wait until the loop has finished?",
    "return_in_loop.break": "Every way through the loop's body ends in `break`, so the loop never"
    " gets to a second round. Should the one at {line} run only in some rounds?",
    "returns_error": "{Line} hands the error back as if it were an answer. Write `raise` in place"
    " of `return`.",
    "reversed_operator": "{Line} has `={0}`, which Python reads as `= {0}...`, so the old value is"
    " lost. The operator is written `{0}=`.",
    "stand_in": "The error arose inside a call that {line} makes. Which values does that line hand"
    " over, and in which order? Compare them with the sheet.",
    "stand_in.lacks": "The grader's `{0}` has only what the sheet asks for, and no `{1}`. Use the"
    " methods that the sheet names.",
    "string_for_number": "The digits are right, but they are text, and `'7'` is not `7`."
    " `int(...)` turns such a string into a number.",
    "string_for_truth": "In quotes, `'True'` and `'False'` are text. Write `True` and `False`"
    " without quotes.",
    "stub_left": "This part has no code of yours yet. Write it in place of the stub's body.",
    "syntax_error": "Python cannot read this definition. The slip is usually in that line or the"
    " one above it: often a colon, a bracket, a quote or the indentation.",
    "tests_of_one_name": "{} of your tests are called `{}`. Each replaces the one above it, so only"
    " the last one runs. Give each test a name of its own.",
    "unknown_name.function": "{Line} calls `{}`, but no function of that name is defined or"
    " imported where that line can see it.",
    "unknown_name": "Nothing that {line} can see gives `{}` a value. Look at the names of this"
    " function's parameters and variables: is it one of those that you meant?",
    "unset_variable": "On this call, no line that gives `{}` a value ran before {line} read it."
    " Give it a value at the start, or deal with this case first.",
    "unset_variable.global": "Because the function assigns to `{0}`, it has a `{0}` of its own,"
    " which has no value yet at {line}. Give it its first value inside the function.",
    "used_too_early": "Python runs a file from top to bottom, and here `{}` does not exist yet."
    " Move this statement below its definition.",
    "wrong_brackets": "`{0}` is of type {1}, and round brackets would call it. To get an item,"
    " write `{0}[...]`.",
    "wrong_brackets.method": "`{0}` is called with round brackets, `{0}(...)`, not square ones.",
    "wrong_collection": "The items are right, but they are in a {0}, and a {0} never equals a {1}."
    " Build a {1} instead.",
    "wrong_order": "The items are right, but in exactly the opposite order. Which end should come"
    " first?",
    "wrong_order.set": "The items are right, but a set does not keep their order, and {line} puts"
    " them through one.",
    "wrong_parameters": "The parameters of `{}` do not fit the arguments that it is given here."
    " Compare its `def` line with the one in the task.",
}
