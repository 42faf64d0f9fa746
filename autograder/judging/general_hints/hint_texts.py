"""The title and the text of each general hint. `id.variant` is another wording of `id`."""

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


# These are certain, so they are shown even if one of the exercise's known mistakes fits too.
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
    "broken_helper": "A syntax error in a helper function",
    "changed_argument": "A function changes its argument",
    "changed_while_walked": "A collection is changed while a loop goes through it",
    "dropped_result": "A result is thrown away",
    "empty_sequence": "An item is taken from an empty sequence",
    "endless_loop": "A loop never ends",
    "endless_recursion": "Endless recursion",
    "failed_statement": "An earlier statement failed",
    "float_index": "A float is used as an index",
    "forgotten_brackets": "The parentheses of a call are missing",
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
    "lazy_result": "An iterator instead of a list",
    "loop_over_number": "A loop over a number",
    "merge_markers": "A merge conflict is left in the file",
    "misplaced_definition": "A definition is indented wrongly",
    "missing_import": "A name is used without its import",
    "missing_key": "A key is read before it is stored",
    "missing_self": "A missing self",
    "misspelt_name": "A misspelt name",
    "mixed_indentation": "Tabs and spaces are mixed",
    "no_such_method": "This type has no such method",
    "none_from_call": "A call that returns None is used as a value",
    "none_never_replaced": "A variable is still None",
    "not_a_collection": "A value with no items is used as a collection",
    "not_an_item": "The item to remove is not in the list",
    "not_called": "A function is named but not called",
    "off_by_one": "One item too many or too few",
    "other_empty": "An empty list is compared with an empty tuple",
    "prints_instead_of_returning": "Printing instead of returning",
    "raise_left": "The starter code's raise is still there",
    "remembers_between_calls": "A value is kept from one call to the next",
    "reset_in_loop": "A result starts again in each round",
    "return_in_loop": "A loop ends in its first round",
    "returns_error": "An error is returned, not raised",
    "reversed_operator": "=+ in place of +=",
    "stand_in": "An earlier task is used in a way that the task sheet does not describe",
    "string_for_number": "A string instead of a number",
    "string_for_truth": "A string instead of True or False",
    "stub_left": "The starter code is unchanged",
    "syntax_error": "A syntax error",
    "tests_of_one_name": "Several tests share one name",
    "unknown_name": "A name is not defined",
    "unset_variable": "A variable is read before it has a value",
    "used_too_early": "A name is used above its definition",
    "wrong_brackets": "The wrong kind of brackets",
    "wrong_collection": "The right items in the wrong kind of collection",
    "wrong_order": "The right items in the wrong order",
    "wrong_parameters": "The parameters do not fit the call",
}

WORDS = {
    "always_true": "In {line}, `or {1}` is a separate condition, and `{1}` always counts as true."
    " Write the whole comparison on both sides of `or`, or use `{0} in (...)`.",
    "assert_of_tuple": "`assert (a, b)` only checks that the tuple is not empty, so it always"
    " passes. Write `assert a == b`.",
    "assert_with_comma": "`assert f(x), 2` only checks that `f(x)` counts as true. The `2` is just"
    " the message to show if it fails. To compare, write `assert f(x) == 2`.",
    "asks_for_input": "Nobody can type an answer while your code is graded. Use the function's"
    " parameters instead of `input()`.",
    "broken_helper": "`{}` does not exist, because its definition has a syntax error: {} ({}).",
    "changed_argument": "Your function changes the value that it is given, and the caller sees that"
    " change. Work on a copy, or build a new value, for example with `sorted(...)` or a"
    " comprehension.",
    "changed_while_walked": "{Line} removes items from `{0}` while the loop goes through it. The"
    " later items move up, so the loop can skip some. Leave `{0}` unchanged, and build a new list.",
    "changed_while_walked.grows": "{Line} adds to `{0}` while the loop goes through it, so the loop"
    " never runs out of items. Put the new items in a separate list.",
    "changed_while_walked.range": "{Line} makes `{0}` shorter, but the loop's `range` still goes up"
    " to its old length. Build a new list instead of removing from this one.",
    "changed_while_walked.size": "{Line} changes the size of `{0}` while the loop goes through it,"
    " which Python does not allow. Loop over a copy: `list({0})`.",
    "dropped_result": "{Line} computes `{}`, but does not keep the result, so no variable changes."
    " Store the result with `=`, or return it.",
    "dropped_result.call": "{Line} calls `{}`, but does not return its result, so your function"
    " returns `None`. Put `return` in front of the call.",
    "dropped_result.comparison": "{Line} compares with `==`, and changes nothing. To give `{}` a"
    " value, write a single `=`.",
    "empty_sequence": "`{}` is empty at {line}, so `{}` cannot work.{}",
    "endless_loop": "The loop at {line} never ends: {} in every round, so the loop's condition"
    " stays true. Which line should change that, and does it run in every round?{}",
    "endless_loop.repeats": "The loop at {line} never ends: its variables come back to values that"
    " they had in an earlier round, so the same rounds repeat forever.",
    "endless_loop.apart": "The loop at {line} never ends: `{}` never gets closer to `{}`, so the"
    " loop's condition stays true.{}",
    "endless_loop.no_exit": "The loop at {line} never ends: its condition is always true, and no"
    " round reaches a `break` or a `return`.{}",
    "endless_recursion": "`{}` keeps calling itself, and never reaches a base case (one that"
    " returns without another call). Does each call get closer to the base case? Could it skip past"
    " it?",
    "endless_recursion.no_case": "`{}` calls itself every time. It needs a base case (one that"
    " returns without another call), and each call must get closer to that case.",
    "endless_recursion.same": "`{}` calls itself again with the same arguments, so it never gets"
    " closer to a base case (one that returns without another call).",
    "failed_statement": "`{}` does not exist, because the statement at {line} failed. Fix that"
    " first.",
    "float_index": "`/` always gives a float (`4 / 2` is `2.0`), but {line} needs an integer."
    " Divide with `//`.",
    "forgotten_brackets": "{Line} uses `{0}`, but does not call it. Without parentheses, the name"
    " means the function itself, not its result. Write `{0}(...)`.",
    "forgotten_f": "Python fills in `{}` only if the string at {line} has an `f` before its quote.",
    "forgotten_return": "On this call `{}` reached its end without a `return`, so it returned"
    " `None`. Does it return the answer in every case?",
    "forgotten_return.bare": "The `return` at {line} has nothing after it, so it returns `None`."
    " Write the answer after the word `return`.",
    "growing_memory": "`{}` grows at {line} until the memory runs out.",
    "hidden_function": "{Line} makes `{0}` the name of a variable, so it no longer means {1}"
    " function `{0}`. Give the variable another name.",
    "hidden_method": "{Line} stores a value as `self.{0}`, which hides the method `{0}`. Give the"
    " attribute another name.",
    "ignored_parameter": "`{}` never uses its parameter `{}`, so that parameter cannot affect the"
    " result. Where should it be used?",
    "ignored_parameter.replaced": "{Line} gives the parameter `{}` a new value before using it, so"
    " the value that was passed in is lost. Use another name for the new variable.",
    "index_past_end.pop": "`pop` takes an index, not an item. At {line}, `{0}` asks for index {1},"
    " but the last index of `{2}` is {4}. To take out an item by its value, use `remove`.",
    "index_past_end": "At {line}, `{0}` asks for index {1}, but `{2}` has only {3}. Indexes start"
    " at 0, so the last one is {4}.",
    "invisible_character": "{Line} contains {}. It was probably pasted from a web page or a"
    " document. Type that part of the line again.",
    "item_added_to_list": "`+` joins a list to another list, but {line} gives it a single item. Use"
    " `append`, or put the item in a list: `[{}]`.",
    "item_as_index": "`for {0} in {1}` gives the items of `{1}`, not their indexes, but {line} uses"
    " `{0}` as an index. Use `{0}` itself, or loop over `range(len({1}))`.",
    "lazy_result": "`map`, `filter`, `reversed` and generators give an iterator, which produces its"
    " items one at a time. To collect them, put `{}(...)` around the result.",
    "loop_over_number": "`{0}` is a number, but `for` needs something with items, such as a list."
    " To count up to it, write `range({0})`.",
    "merge_markers": "From {line} on, the file has two versions of some code, between the markers"
    " `<<<<<<<`, `=======` and `>>>>>>>` that git added. Keep one version, and delete the markers.",
    "misplaced_definition": "`{}` is written inside another block, where no other code can find it."
    " Unindent it.",
    "misplaced_definition.in_method": "`{0}` is indented inside `{1}`, so it is not a method of the"
    " class. Unindent it until its `def` lines up with the `def` of `{1}`.",
    "misplaced_definition.outside": "`{}` is written outside the class. Indent it as far as the"
    " other methods of `{}`.",
    "missing_import": "`{}` is not known in this file. Add `{}` at the top.",
    "missing_key": "{Line} reads `{0}[{1}]` before that key is in the dictionary. Give a new key"
    " its first value, or read it with `{0}.get({1}, ...)`.",
    "missing_self": "A method's first parameter is the object itself: `def {}(self, ...)`.",
    "missing_self.read": "`{0}` belongs to the object, so write `self.{0}`.",
    "missing_self.stored": "`{0} = ...` makes a local variable, which is gone when `__init__` ends."
    " To keep it in the object, write `self.{0} = ...`.",
    "misspelt_name": "You wrote `{}`. Did you mean `{}`?",
    "mixed_indentation": "Some lines here are indented with tabs and others with spaces. They may"
    " look alike, but Python cannot line them up. Indent them all with spaces.",
    "no_such_method": "At {line}, `{}` is of type {}, which has no `{}`. {}",
    "none_from_call": "The `None` comes from `{}` at {line}. `{}` changes the collection in place"
    " and returns `None`. Call it on a line of its own, and then use the collection.{}",
    "none_from_call.get": "The `None` comes from `{}` at {line}: `get` returns `None` if the key is"
    " missing. Give it a second argument, which it then returns instead.",
    "none_from_call.print": "The `None` comes from `print(...)` at {line}, which shows a value but"
    " returns `None`. Use the value itself, without `print`.",
    "none_never_replaced": "`{0}` is set to `None` at {line}. On this call, nothing gave it another"
    " value before it was used.",
    "not_a_collection": "At {line}, `{0}` is a single number, but it is used like a list or a"
    " string. Look at where `{0}` got its value.",
    "not_a_collection.function": "At {line}, `{}` is the name of a function or a type, so it has no"
    " items to loop over. Which of your variables did you mean?",
    "not_an_item": "At {line}, `{0}` is not in `{1}`, so `remove` cannot take it out. Where did"
    " `{0}` get its value? Was it already removed?",
    "not_called": "Without parentheses, a name means the function or method itself, not its result."
    " Put `(...)` after it to call it.",
    "not_called.here": "{Line} uses `{0}`, but does not call it. Put parentheses after it:"
    " `{0}()`.",
    "off_by_one": "The items are right, but their count is one {1} than `{0}`. Look at where you"
    " count with `{0}`. Does it stop at the right place?",
    "other_empty": "`{0}` is an empty {1} here, and a list never equals a tuple, so `{0} == {2}` at"
    " {line} is false. `len({0}) == 0` is true for both.",
    "prints_instead_of_returning": "Your function prints the answer instead of returning it, so the"
    " caller gets `None`. Use `return` for the finished answer.",
    "raise_left": "{Line} is still the `raise NotImplementedError` from the starter code, and the"
    " call stops there. Delete that line once your own code handles every case.",
    "remembers_between_calls": "`{0}` is created once, outside the function, so it keeps its"
    " changes from one call to the next. Create `{0}` inside the function.",
    "remembers_between_calls.default": "The default value of `{0}` is created only once, so it"
    " keeps its changes from one call to the next. Create it inside the function.",
    "reset_in_loop": "{Line} is inside the loop, so `{}` starts again in each round, and only the"
    " last round counts. Move that line above the loop.",
    "return_in_loop": "The loop always reaches a `return` in its first round, so it never gets to a"
    " second one. Should the `return` at {line} come after the loop?",
    "return_in_loop.break": "The loop always reaches a `break` in its first round, so it never gets"
    " to a second one. Should the `break` at {line} run only in some rounds?",
    "returns_error": "{Line} returns the error as if it were an answer. Write `raise` instead of"
    " `return`.",
    "reversed_operator": "{Line} has `={0}`, which Python reads as `= {0}...`, so the old value is"
    " lost. The operator is written `{0}=`.",
    "stand_in": "The error happened inside a function that {line} calls. Which arguments does that"
    " line pass, and in which order? Compare them with the task sheet.",
    "stand_in.lacks": "This ran with the grader's own `{0}`, which has no `{1}`. It has only what"
    " the task sheet asks for, so use the methods named there.",
    "string_for_number": "The digits are right, but they are in a string, and `'7'` does not equal"
    " `7`. `int(...)` turns such a string into a number.",
    "string_for_truth": "In quotes, `'True'` and `'False'` are strings. Write `True` and `False`"
    " without quotes.",
    "stub_left": "You have not written this part yet. Replace the placeholder in the starter code"
    " with your own code.",
    "syntax_error": "Python cannot read this definition. The mistake is usually in that line or the"
    " one above it. Check the colons, brackets, quotes and indentation.",
    "tests_of_one_name": "{} of your tests are called `{}`. Each replaces the one above it, so only"
    " the last one runs. Give each test a name of its own.",
    "unknown_name.function": "{Line} calls `{}`, but no function of that name is defined or"
    " imported there.",
    "unknown_name": "`{}` is not defined at {line}. Did you mean one of this function's parameters"
    " or variables?",
    "unset_variable": "On this call, {line} reads `{}` before any line has given it a value. Give"
    " it a value at the start, or handle this case first.",
    "unset_variable.global": "The function assigns to `{0}`, so it has its own local `{0}`,"
    " separate from the one outside. That has no value yet at {line}. Give it a first value inside"
    " the function.",
    "used_too_early": "Python runs a file from top to bottom, and here `{}` does not exist yet."
    " Move this statement below its definition.",
    "wrong_brackets": "`{0}` is of type {1}, and parentheses try to call it like a function. To get"
    " an item, write `{0}[...]`.",
    "wrong_brackets.method": "`{0}` is a method, so call it with parentheses, not square brackets:"
    " `{0}(...)`.",
    "wrong_collection": "The items are right, but they are in a {0}, and a {0} never equals a {1}."
    " Build a {1} instead.",
    "wrong_order": "The items are right, but in exactly the opposite order. Which end should come"
    " first?",
    "wrong_order.set": "The items are right, but not their order. {Line} puts them in a set, and a"
    " set does not keep the order.",
    "wrong_parameters": "The parameters of `{}` do not match the arguments of this call. Compare"
    " its `def` line with the one in the task.",
}
