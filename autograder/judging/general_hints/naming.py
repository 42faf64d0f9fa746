"""Why a name was not found. Each sign is a key of `WORDING`, with the details for its hint."""

import ast
import builtins
import difflib
import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from autograder.execution.host.failures import Error
from autograder.exercise.model import is_test_file, loose
from autograder.source.bindings import Definition, bindings, one_import_each
from autograder.source.pieces import parse
from autograder.source.program import Program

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


def misspelt_definition(
    wanted: str, nearby: Iterable[str], program: Program
) -> Iterator[tuple[str, ...]]:
    exercise = program.exercise
    if "__repr__" in nearby and "__str__" in exercise.accepted(wanted):
        yield "misspelt_name", "__repr__", wanted
    own = nearby or [name for each in program.statements for name, _ in bindings(each)]
    expected = {loose(word) for file in exercise.stubs for word in re.findall(r"\w+", file.text)}
    strangers = [name for name in own if loose(name) not in expected]
    if near := _nearest(wanted, [name for name in strangers if not name.startswith("test")]):
        yield "misspelt_name", near, wanted


def misplaced_definition(wanted: str, program: Program) -> Iterator[tuple[str, ...]]:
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


def behind_error(error: Error, program: Program) -> Iterator[tuple[str, ...]]:
    classes = [each for each in program.statements if isinstance(each, ast.ClassDef)]
    methods = [m for kind in classes for m in kind.body if isinstance(m, ast.FunctionDef)]
    for method in methods:
        first = method.args.args[0].arg if method.args.args else ""
        is_blamed = f".{method.name}() takes" in error.text or error.text.startswith("name 'self'")
        if is_blamed and first != "self" and not method.decorator_list:
            start = f"def {method.name}(self, ...)"
            yield "missing_self", f"A method's first parameter is the object itself: `{start}`."
    if "() takes no arguments" in error.text:
        yield from misspelt_definition("__init__", [method.name for method in methods], program)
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
