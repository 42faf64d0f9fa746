"""The mistakes that beginners make in every exercise."""

import ast
import builtins
import difflib
import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any

import pytest

from autograder.bridge.failures import ChangedArgument, Error, Mismatch, Missing, Raised, Stopped
from autograder.bridge.proxies import Handle
from autograder.exercise.model import loose
from autograder.judging.messages import Failure
from autograder.records import Diagnosis, Outcome
from autograder.source.bindings import Definition, bindings, one_import_each
from autograder.source.names import is_test_file
from autograder.source.pieces import parse
from autograder.source.program import Program

_WORDING = {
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
_USUAL_IMPORTS = {
    "collections": "Counter defaultdict deque namedtuple",
    "dataclasses": "dataclass",
    "functools": "cache lru_cache partial reduce",
    "itertools": "accumulate combinations islice",
    "math": "",
    "operator": "",
    "random": "randint randrange",
    "sys": "",
    "typing": "Any Callable Dict Iterable List Optional Sequence Tuple",
}


def diagnose(failure: Failure, program: Program) -> Diagnosis | None:
    match next(_signs(failure, program), None):
        case (mistake, *details):
            title, hint = _WORDING[mistake]
            return Diagnosis(mistake, title, hint.format(*details))
    return None


def _signs(failure: Failure, program: Program) -> Iterator[tuple[str, ...]]:
    cause, call = failure.cause, failure.call
    if isinstance(cause, Missing):
        if cause.broken:
            yield ("syntax_error",)
        yield from _misplaced_definition(cause.name, program)
        yield from _misspelt_definition(cause.name.rpartition(".")[2], cause.nearby, program)
    elif isinstance(cause, Raised):
        if failure.outcome is Outcome.NOT_STARTED:
            if cause.call is None:
                yield from _misspelt_definition(cause.subject, (), program)
            yield ("stub_left",)
        yield from _signs_of_error(cause.error, program)
    elif isinstance(cause, Stopped):
        if cause.reason == "input":
            yield ("asks_for_input",)
    elif isinstance(cause, ChangedArgument):
        yield ("changed_argument",)
    elif call and call.result is None and _wanted_a_value(cause):
        yield ("prints_instead_of_returning" if call.printed.strip() else "forgotten_return",)
    elif "<bound method " in failure.message or "returned <a function>" in failure.message:
        yield ("not_called",)
    elif isinstance(cause, Mismatch):
        if isinstance(cause.actual, Handle) and cause.actual._kind in (
            "map",
            "filter",
            "generator",
        ):
            yield "lazy_result", "deque" if repr(cause.expected).startswith("deque") else "list"
        elif (numbers := _as_numbers(cause.actual)) != cause.actual and cause.expected == numbers:
            yield ("string_for_number",)


def _wanted_a_value(cause: BaseException | None) -> bool:
    if isinstance(cause, Mismatch):
        return cause.actual is None
    if isinstance(cause, AssertionError | pytest.fail.Exception):
        return "returned None" in str(cause)
    return isinstance(cause, TypeError | AttributeError) and "NoneType" in str(cause)


def _as_numbers(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(map(_as_numbers, value))
    is_number = isinstance(value, str) and re.fullmatch(r"-?\d{1,20}(\.\d+)?", value)
    return float(value) if is_number else value


def _misspelt_definition(
    wanted: str, nearby: Iterable[str], program: Program
) -> Iterator[tuple[str, ...]]:
    exercise = program.exercise
    own = nearby or [name for each in program.statements for name, _ in bindings(each)]
    expected = {loose(word) for file in exercise.stubs for word in re.findall(r"\w+", file.text)}
    strangers = [name for name in own if loose(name) not in expected]
    if near := _nearest(wanted, [name for name in strangers if not name.startswith("test")]):
        yield "misspelt_name", near, wanted


def _misplaced_definition(wanted: str, program: Program) -> Iterator[tuple[str, ...]]:
    owner, _, name = wanted.rpartition(".")
    for statement in program.statements:
        for node in [statement] if owner else ast.walk(statement):
            if not isinstance(node, Definition) or loose(node.name) != loose(name):
                continue
            if owner:
                where = f"outside the class. Indent it as far as the other methods of `{owner}`"
            else:
                where = "inside another block, where no other code can find it. Unindent it"
            if owner or node is not statement:
                yield "misplaced_definition", node.name, where


def _nearest(word: str, choices: Iterable[str]) -> str:
    by_form = {loose(choice): choice for choice in sorted(choices) if choice != word}
    near = difflib.get_close_matches(loose(word), by_form, n=1, cutoff=0.78)
    return by_form[near[0]] if near else ""


def _signs_of_error(error: Error, program: Program) -> Iterator[tuple[str, ...]]:
    if error.base == "RecursionError":
        yield ("endless_recursion",)
    if error.base == "EOFError":
        yield ("asks_for_input",)
    classes = [each for each in program.statements if isinstance(each, ast.ClassDef)]
    methods = [m for kind in classes for m in kind.body if isinstance(m, ast.FunctionDef)]
    for method in methods:
        first = method.args.args[0].arg if method.args.args else ""
        is_blamed = f".{method.name}() takes" in error.text or error.text.startswith("name 'self'")
        if is_blamed and first != "self" and not method.decorator_list:
            start = f"def {method.name}(self, ...)"
            yield "missing_self", f"A method's first parameter is the object itself: `{start}`."
    if "() takes no arguments" in error.text:
        yield from _misspelt_definition("__init__", [method.name for method in methods], program)
    if error.base == "UnboundLocalError" or "object is not callable" in error.text:
        yield from _hidden_function(error, program)
    unknown = re.search(r"(?:name|variable|attribute) '(\w+)'", error.text)
    is_about_a_name = error.base in ("NameError", "UnboundLocalError", "AttributeError")
    # Only a word of the student's own source is repeated, so nothing else can slip out.
    if is_about_a_name and unknown and unknown[1] in program.all_words:
        yield from _unknown_name(unknown[1], error, methods, program)


def _hidden_function(error: Error, program: Program) -> Iterator[tuple[str, ...]]:
    """A function that is called in the failing line, and whose name a variable has taken."""
    if (place := error.place) is None:
        return
    statements = next((each.statements for each in program.files if each.file is place.file), ())
    near = [each for each in statements if _holds(each, place.line) or isinstance(each, ast.Assign)]
    nodes = [node for statement in near for node in ast.walk(statement)]
    variables = {node.id for node in nodes if isinstance(node, ast.Name) and _is_stored(node)}
    functions = {each.name for each in program.statements if isinstance(each, Definition)}
    for node in nodes:
        match node:
            case ast.Call(func=ast.Name(id=name), lineno=place.line) if name in variables:
                if name in functions or hasattr(builtins, name):
                    yield "hidden_function", name


def _unknown_name(
    name: str, error: Error, methods: list[ast.FunctionDef], program: Program
) -> Iterator[tuple[str, ...]]:
    nodes = [node for method in methods for node in ast.walk(method)]
    attributes = {node.attr for node in nodes if _is_stored(node) and hasattr(node, "attr")}
    attributes |= {method.name for method in methods}
    if error.base == "AttributeError":
        starts = [n for m in methods if m.name == "__init__" for n in ast.walk(m) if _is_stored(n)]
        if any(getattr(node, "id", "") == name for node in starts):
            hint = (
                f"A plain `{name} = ...` is gone when `__init__` ends: write `self.{name} = ...`."
            )
            yield "missing_self", hint
        elif near := _nearest(name, attributes - {name} if name not in attributes else ()):
            yield "misspelt_name", name, near
        return
    place = error.place
    if name in attributes and place and any(_holds(m, place.line) for m in methods):
        yield "missing_self", f"`{name}` belongs to the object, so write `self.{name}`."
    if error.base != "NameError" or place is None:
        return
    for parsed in program.files:
        for broken in (each for each in parsed.broken if name in each.names):
            yield "broken_helper", name, broken.message, parsed.file.place(broken.line)
    homes = {
        parsed.file.path: statement
        for parsed in program.files
        for statement in parsed.statements
        if any(n == name and not isinstance(v, ast.alias) for n, v in bindings(statement))
        and (parsed.file is place.file or not is_test_file(parsed.file))
    }
    if own := homes.get(place.file.path):
        if own.lineno > place.line and not place.file.cells:
            yield "used_too_early", name
    elif homes:
        yield "missing_import", name, f"from {PurePosixPath(min(homes)).stem} import {name}"
    elif line := _usual_import(name, program):
        yield "missing_import", name, line
    elif near := _nearest(name, (_bound_names(program) | {"True", "False", "None"}) - {name}):
        yield "misspelt_name", name, near


def _usual_import(name: str, program: Program) -> str:
    """The line that brings a name in, where the handout or common use says which."""
    for file in program.exercise.stubs:
        for statement in one_import_each(parse(file).statements):
            is_import = isinstance(statement, ast.Import | ast.ImportFrom)
            if is_import and name in dict(bindings(statement)):
                return ast.unparse(statement)
    for module, names in _USUAL_IMPORTS.items():
        if name == module:
            return f"import {name}"
        if name in names.split():
            return f"from {module} import {name}"
    return ""


def _is_stored(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store)


def _holds(statement: ast.stmt, line: int) -> bool:
    return statement.lineno <= line <= (statement.end_lineno or line)


def _bound_names(program: Program) -> set[str]:
    names = {name for statement in program.statements for name, _ in bindings(statement)}
    for node in (node for statement in program.statements for node in ast.walk(statement)):
        if isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, ast.Name) and _is_stored(node):
            names.add(node.id)
    return names
