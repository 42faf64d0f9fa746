"""The title and the hint of each general mistake."""

WORDING = {
    "stub_left": (
        "A stub is left as it was",
        "This part is still the stub from the handout. Put your own code in place of its"
        " `raise NotImplementedError` or `...`.",
    ),
    "misspelt_name": ("A misspelt name", "You wrote `{}`. Did you mean `{}`?"),
    "missing_import": (
        "A name is used without its import",
        "`{}` is not known in this file. Add `{}` at the top.",
    ),
    "used_too_early": (
        "A name is used above its definition",
        "Python runs a file from top to bottom, and here `{}` does not exist yet. Move this"
        " statement below its definition.",
    ),
    "broken_helper": (
        "A syntax error in a helper",
        "`{}` does not exist, because its definition has a syntax error: {} ({}).",
    ),
    "misplaced_definition": ("A definition is indented wrongly", "`{}` is written {}."),
    "hidden_function": (
        "A variable hides a function",
        "You use `{0}` as the name of a variable, so it no longer means the function `{0}`."
        " Give the variable another name.",
    ),
    "not_called": (
        "A function is named but not called",
        "Without brackets, a name stands for the function or method itself. Put `(...)` after"
        " it to get its answer.",
    ),
    "syntax_error": (
        "A syntax error",
        "Python cannot read this definition. Look at that line and the one above it for a missing"
        " colon, bracket or quote, and at their indentation.",
    ),
    "prints_instead_of_returning": (
        "Printing instead of returning",
        "The answer is printed, not returned, so the caller gets `None`. Use `return` where you"
        " now use `print`.",
    ),
    "forgotten_return": (
        "A forgotten return",
        "The call gave `None`, as a function does when it ends without a `return`. Does every"
        " path through it return the answer?",
    ),
    "string_for_number": (
        "A string instead of a number",
        "The digits are right, but they are text, and `'7'` is not `7`. `int(...)` turns such a"
        " string into a number.",
    ),
    "lazy_result": (
        "A lazy result instead of a list",
        "`map`, `filter` and generators hand out their items later, and only once. Put"
        " `{}(...)` around the result.",
    ),
    "changed_argument": (
        "A function changes its argument",
        "Methods such as `sort`, `pop` and `remove` change the caller's own list. Build a new"
        " one instead, for example with `sorted(...)` or a comprehension.",
    ),
    "missing_self": ("A missing self", "{}"),
    "endless_recursion": (
        "Endless recursion",
        "The function keeps calling itself. It needs a case that answers without another call,"
        " and each call must get closer to that case.",
    ),
    "asks_for_input": (
        "A function asks for input",
        "Nobody types while the code is graded. Work with the function's parameters instead of"
        " `input()`.",
    ),
}
