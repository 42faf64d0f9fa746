"""Why a name was not found."""

import ast
import builtins
import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from autograder.execution.runner import Error, Place
from autograder.exercise.model import is_test_file, loose
from autograder.judging.general_hints import syntax_errors
from autograder.judging.general_hints.hint_texts import Hint, hint
from autograder.judging.general_hints.typos import intended_name, is_typo
from autograder.judging.tracing.call_trace import name_of, spans
from autograder.source.bindings import Definition, bindings, one_import_each
from autograder.source.pieces import kit_statements
from autograder.source.program import Program
from autograder.source.scopes import Comprehension, scope_at
from autograder.source.tree_nodes import all_nodes, is_assigned

_USUAL_IMPORTS = {
    "collections": "Counter OrderedDict defaultdict deque namedtuple",
    "copy": "deepcopy",
    "dataclasses": "dataclass",
    "functools": "cache lru_cache partial reduce",
    "itertools": "accumulate combinations islice",
    "math": "ceil floor sqrt",
    "operator": "itemgetter",
    "random": "randint randrange",
    "sys": "",
    "typing": "Any Callable Dict Iterable List Optional Sequence Tuple",
}


def unknown_name(error: Error, program: Program) -> str:
    """The name that was not found. Only a word of the student's source, so that nothing leaks."""
    is_about_a_name = error.base in ("NameError", "UnboundLocalError", "AttributeError")
    unknown = re.search(r"(?:name|variable|attribute) '(\w+)'", error.text)
    return unknown[1] if is_about_a_name and unknown and unknown[1] in program.all_words else ""


def misspelt_definition(wanted: str, nearby: Iterable[str], program: Program) -> Iterator[Hint]:
    exercise, (owner, _, name) = program.exercise, wanted.rpartition(".")
    if "__repr__" in nearby and "__str__" in exercise.accepted(name):
        yield hint("misspelt_name", _defined_at("__repr__", program), "__repr__", name)
    bound = [each for statement in program.statements for each, _ in bindings(statement)]
    expected = {loose(word) for file in exercise.stubs for word in re.findall(r"\w+", file.text)}
    unexpected = [each for each in (nearby if owner else bound) if loose(each) not in expected]
    if near := intended_name(name, [each for each in unexpected if not each.startswith("test")]):
        yield hint("misspelt_name", _defined_at(near, program), near, name)


def misplaced_definition(wanted: str, program: Program) -> Iterator[Hint]:
    owner, _, name = wanted.rpartition(".")
    for file, top in ((each.file, top) for each in program.files for top in each.statements):
        is_in_owner = isinstance(top, ast.ClassDef) and loose(top.name) == loose(owner)
        for node in all_nodes(top):
            if not isinstance(node, Definition) or loose(node.name) != loose(name):
                continue
            place = Place(file, node.lineno)
            if not owner and node is not top:
                yield hint("misplaced_definition", place, node.name)
            elif owner and node is top:
                yield hint("misplaced_definition.outside", place, node.name, owner)
            for outer in getattr(top, "body", ()) if is_in_owner else ():
                if isinstance(outer, ast.FunctionDef) and node in all_nodes(*outer.body):
                    yield hint("misplaced_definition.in_method", place, node.name, outer.name)


def after_failed_statement(error: Error, place: Place | None, program: Program) -> Iterator[Hint]:
    name = unknown_name(error, program)
    for where, explanation in _broken_definitions(name, program):
        yield from syntax_errors.find(where)
        yield explanation
    if place:
        for statement in (e for e in program.statements_of(place.file) if spans(e, place.line)):
            for bound, _ in bindings(statement):
                if bound != name and is_typo(bound, name):
                    yield hint("misspelt_name", place, bound, name)
        yield from syntax_errors.find(place)
        yield hint("failed_statement", place, name)


def for_error(error: Error, program: Program) -> Iterator[Hint]:
    classes = [each for each in program.statements if isinstance(each, ast.ClassDef)]
    methods = [method for owner, method in program.functions if owner]
    place = error.place
    for method in methods:
        first = method.args.args[0].arg if method.args.args else ""
        lacks_self = error.text.startswith("name 'self'") and place and spans(method, place.line)
        is_blamed = lacks_self or f".{method.name}() takes" in error.text
        if is_blamed and first != "self" and not method.decorator_list:
            yield hint("missing_self", None, method.name)
    if "() takes no arguments" in error.text:
        yield from misspelt_definition("class.__init__", [each.name for each in methods], program)
    name = unknown_name(error, program)
    if name and error.base == "AttributeError":
        for kind in (each for each in classes if error.text.startswith(f"'{each.name}' object")):
            yield from _unknown_attribute(name, kind, program)
    elif name and place:
        for kind in (each for each in classes if spans(each, place.line)):
            if kind in program.statements_of(place.file) and name in _attributes(kind):
                yield hint("missing_self.read", None, name)
        if error.base == "NameError":
            yield from _unknown_variable(name, place, program)


def _unknown_attribute(name: str, kind: ast.ClassDef, program: Program) -> Iterator[Hint]:
    starts = [each for each in kind.body if getattr(each, "name", "") == "__init__"]
    if any(is_assigned(node) and getattr(node, "id", "") == name for node in all_nodes(*starts)):
        yield hint("missing_self.stored", None, name)
    yield from misplaced_definition(f"{kind.name}.{name}", program)
    if name not in _attributes(kind) and (near := intended_name(name, _attributes(kind))):
        yield hint("misspelt_name", None, name, near)


def _unknown_variable(name: str, place: Place, program: Program) -> Iterator[Hint]:
    yield from (explanation for _, explanation in _broken_definitions(name, program))
    definitions = {
        parsed.file.path: statement
        for parsed in program.files
        for statement in parsed.statements
        if any(n == name and not isinstance(v, ast.alias) for n, v in bindings(statement))
        and (parsed.file is place.file or not is_test_file(parsed.file))
    }
    *inner, module = scope_at(place.file, place.line, program.statements_of(place.file)).outwards()
    scopes = [each.node for each in inner if not isinstance(each.node, Comprehension)]
    nodes = all_nodes(*scopes[-1:])
    visible = {each for scope in (*inner, module) for each in scope.names}
    if own := definitions.get(place.file.path):
        if own.lineno > place.line and not place.file.cells and not scopes:
            yield hint("used_too_early", None, name)
    elif name not in visible:
        is_called = any(isinstance(n, ast.Call) and name_of(n.func) == name for n in nodes)
        functions = {each.name for each in program.statements if isinstance(each, Definition)}
        built_ins = {each for each in dir(builtins) if each.islower()}
        names = visible | built_ins if is_called else visible - functions if scopes else visible
        near = intended_name(name, names - _unlikely(name, nodes) | {"True", "False", "None"})
        is_shared = name in functions or name.isupper() or program.exercise.target_for(name)
        if definitions and is_shared and not near:
            home = PurePosixPath(min(definitions)).stem
            yield hint("missing_import", None, name, f"from {home} import {name}")
        elif line := _usual_import(name, program):
            yield hint("missing_import", None, name, line)
        elif near:
            yield hint("misspelt_name", None, name, near)
        elif scopes:
            yield hint("unknown_name.function" if is_called else "unknown_name", place, name)


def _broken_definitions(name: str, program: Program) -> Iterator[tuple[Place, Hint]]:
    for parsed in program.files:
        for broken in (each for each in parsed.broken if name in each.names):
            details = name, broken.message, parsed.file.place(broken.line)
            yield Place(parsed.file, broken.line), hint("broken_helper", None, *details)


def _unlikely(name: str, nodes: list[ast.AST]) -> set[str]:
    """Similar names that are probably not typos: `item` and `items`, or `lst` and `last`."""
    read = {node.id for node in nodes if isinstance(node, ast.Name) and not is_assigned(node)}
    if len(name) <= 3:
        return read - {node.arg for node in nodes if isinstance(node, ast.arg)} | {f"{name}s"}
    return read & {f"{name}s", f"{name}es", name.removesuffix("s"), name.removesuffix("es")}


def _attributes(kind: ast.ClassDef) -> set[str]:
    stored = {getattr(node, "attr", "") for node in all_nodes(kind) if is_assigned(node)}
    return stored - {""} | {each.name for each in kind.body if isinstance(each, ast.FunctionDef)}


def _defined_at(name: str, program: Program) -> Place | None:
    for parsed in program.files:
        for node in (node for each in parsed.statements for node in all_nodes(each)):
            is_bound = isinstance(node, ast.Name) and is_assigned(node) and node.id == name
            if is_bound or (isinstance(node, Definition) and node.name == name):
                return Place(parsed.file, getattr(node, "lineno", 1))
    return None


def _usual_import(name: str, program: Program) -> str:
    """The import line for a name, if the stubs have one or the name is well known."""
    for file in program.exercise.stubs:
        for statement in one_import_each(kit_statements(file)):
            is_import = isinstance(statement, ast.Import | ast.ImportFrom)
            if is_import and name in dict(bindings(statement)):
                return ast.unparse(statement)
    for module, names in _USUAL_IMPORTS.items():
        if name == module:
            return f"import {name}"
        if name in names.split():
            return f"from {module} import {name}"
    return ""
