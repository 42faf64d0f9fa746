"""Make a stub from a solution. Only what is known to be harmless is kept, so no answer leaks."""

import ast
import copy
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from autograder.exercise.stubs import NamedFunction
from autograder.source.bindings import Definition, bindings, names_read, one_import_each

# These decorators affect how a function is used. Others, such as `cache`, are part of the answer.
_INTERFACE = {"property", "setter", "deleter", "staticmethod", "classmethod", "dataclass"}
_WITH_MEMBERS = {"Enum", "IntEnum", "StrEnum", "Flag", "IntFlag", "NamedTuple", "TypedDict"}
_LOGIC = (ast.Lambda, ast.comprehension, ast.IfExp)


@dataclass(frozen=True, slots=True)
class StubPlan:
    needed: Collection[str]  # The top-level names that the tests import, use or patch.
    judged: Collection[str]
    mentioned: Collection[str]  # Every word in the tests, to keep private members they use.
    finished: Collection[str] = ()  # Values that students get as they are.


def cut_module(text: str, plan: StubPlan, given: Collection[str] = ()) -> str:
    """`given` are the modules that students get. Imports of those are kept."""
    tree = ast.parse(text)
    statements = one_import_each(tree.body)
    latest = {name: node for statement in statements for name, node in bindings(statement)}
    imports = [each for each in statements if isinstance(each, ast.Import | ast.ImportFrom)]
    functions = {name for name, node in latest.items() if isinstance(node, NamedFunction)}
    in_docstrings = {
        word for node in ast.walk(tree) for word in re.findall(r"\w+", _docstring_of(node))
    }
    kept: dict[str, ast.stmt] = {}
    wanted = {*plan.needed, *(name for name in in_docstrings if name.isupper() and len(name) > 2)}
    wanted |= {name for name in in_docstrings & latest.keys() if has_nothing_to_write(latest[name])}
    defined = [name for name, node in latest.items() if not isinstance(node, ast.alias)]
    while fresh := [name for name in defined if name in wanted and name not in kept]:
        for name in fresh:
            kept[name] = _blank(name, latest[name], plan, functions)
            wanted |= names_read(kept[name]) - functions
    head: list[ast.stmt] = [
        each
        for each in imports
        if getattr(each, "module", None) in ("__future__", *given)
        or any(name in wanted or name in given for name, _ in bindings(each))
    ]
    parts = [ast.unparse(ast.Module(each, [])) for each in (_kept_docstring(tree), head)]
    stub = "\n\n".join(filter(None, parts))
    for name in (name for name in latest if name in kept):
        is_after_block = stub.rpartition("\n")[2].startswith(" ")
        gap = "\n\n\n" if isinstance(kept[name], Definition) or is_after_block else "\n\n"
        stub += gap + ast.unparse(ast.fix_missing_locations(kept[name]))
    return f"{stub.strip()}\n".lstrip()


def has_nothing_to_write(node: ast.AST) -> bool:
    """A class with nothing to fill in, such as an exception or an enum."""
    is_class = isinstance(node, ast.ClassDef)
    return is_class and not any(isinstance(n, NamedFunction) for n in ast.iter_child_nodes(node))


def _blank(name: str, node: ast.AST, plan: StubPlan, functions: set[str]) -> ast.stmt:
    if isinstance(node, NamedFunction):
        return _blank_function(node, plan, functions)
    if isinstance(node, ast.ClassDef):
        return _blank_class(node, plan, functions)
    assert isinstance(node, ast.expr)
    is_answer = name in plan.judged or not (name in plan.finished or is_plain(node, functions))
    # In a stub, `name = ...` means a function and `name = None` a value.
    is_function = isinstance(node, ast.Lambda) or "partial" in names_read(node)
    blank = ast.Constant(... if name.isupper() or is_function else None)
    return ast.Assign([ast.Name(name, ast.Store())], blank if is_answer else node)


def is_plain(value: ast.expr, functions: set[str]) -> bool:
    has_logic = any(isinstance(each, _LOGIC) or _is_formula(each) for each in ast.walk(value))
    is_part = isinstance(value, ast.Starred)
    return not (has_logic or is_part) and functions.isdisjoint(names_read(value))


def _is_formula(node: ast.AST) -> bool:
    is_arithmetic = isinstance(node, ast.BinOp) and not isinstance(node.op, ast.BitOr)
    return is_arithmetic and bool(names_read(node))


def _blank_function(node: NamedFunction, plan: StubPlan, functions: set[str]) -> NamedFunction:
    blank = copy.deepcopy(node)
    blank.decorator_list = _interface(node)
    blank.body = [*_kept_docstring(node), ast.Raise(ast.Name("NotImplementedError"))]
    for defaults in (blank.args.defaults, blank.args.kw_defaults):
        for index, value in enumerate(defaults):
            if value and not is_plain(value, functions):
                defaults[index] = ast.Constant(...)
    return blank


def _blank_class(node: ast.ClassDef, plan: StubPlan, functions: set[str]) -> ast.ClassDef:
    blank = copy.copy(node)
    blank.body = _kept_docstring(node)
    if has_nothing_to_write(node) and node.name in plan.judged:  # Declaring it is the task.
        blank.bases, blank.keywords, blank.decorator_list = [], [], []
    else:
        blank.decorator_list = _interface(node)
        blank.body += _members(node, plan, functions)
    blank.body = blank.body or [ast.Pass()]
    return blank


def _members(node: ast.ClassDef, plan: StubPlan, functions: set[str]) -> Iterator[ast.stmt]:
    is_record = any(names_read(each) & _WITH_MEMBERS for each in node.bases) or _interface(node)
    for member in node.body:
        name = next((name for name, _ in bindings(member)), "")
        is_private = name.startswith("_") and not name.endswith("__")
        if is_private and name not in plan.mentioned:
            continue
        if isinstance(member, NamedFunction):
            yield _blank_function(member, plan, functions)
        elif isinstance(member, ast.Assign | ast.AnnAssign):
            is_shown = is_record or has_nothing_to_write(node)
            if not member.value or (is_shown and is_plain(member.value, functions)):
                yield member
            elif is_shown or name in plan.mentioned:
                yield type(member)(**{**dict(ast.iter_fields(member)), "value": ast.Constant(...)})


def _interface(node: Definition) -> list[ast.expr]:
    return [each for each in node.decorator_list if names_read(each) & _INTERFACE]


def _kept_docstring(node: Definition | ast.Module) -> list[ast.stmt]:
    return node.body[:1] if ast.get_docstring(node) else []


def _docstring_of(node: ast.AST) -> str:
    return (ast.get_docstring(node) or "") if isinstance(node, ast.Module | Definition) else ""
