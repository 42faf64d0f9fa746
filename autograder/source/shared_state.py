"""Whether running a student's code may change something that outlives its own modules."""

import ast
from collections.abc import Iterable, Iterator, Sequence

from autograder.source.bindings import bindings, is_main_guard
from autograder.source.tree_nodes import all_nodes, all_statements, first_name

# The methods of the built-in containers that change them.
CHANGING_METHODS = frozenset(
    {"append", "extend", "insert", "remove", "pop", "clear", "sort", "reverse"}
    | {"update", "setdefault", "popitem", "move_to_end", "subtract"}
    | {"add", "discard", "difference_update", "intersection_update", "symmetric_difference_update"}
    | {"appendleft", "extendleft", "popleft", "rotate"}
)
_PATCHING = {"builtins", "__builtins__", "setattr", "delattr", "patch", "exec", "__import__"}
_MAY_CHANGE = {ast.Attribute, ast.Subscript, ast.AugAssign}
_MAKING_FILES = {"open", "mkdir", "makedirs", "touch", "connect"}
_LASTING = {*_PATCHING, *_MAKING_FILES, "__del__"}  # `__del__` may run during a later load.
# Calling these leaves no state behind, except in `random`, which is seeded again.
STATELESS_LIBRARIES = frozenset(
    """__future__ abc collections copy dataclasses enum functools itertools math operator pytest
    random re statistics string typing""".split()  # noqa: SIM905
)


def imported_modules(statements: Iterable[ast.stmt]) -> set[str]:
    """The packages that the code imports at any depth: `os` for `import os.path`."""
    names = set[str]()
    for node in all_statements(statements):
        if isinstance(node, ast.Import):
            names.update(each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            names.add(node.module or "")
    return {name.partition(".")[0] for name in names}


def changed_names(code: ast.AST) -> Iterator[str]:
    """The names whose values are changed in place, as by `a.b[c] = d` or `a.append(b)`."""
    return _changed_by(all_nodes(code))


def _changed_by(nodes: Iterable[ast.AST]) -> Iterator[str]:
    for node in nodes:
        match node:
            case ast.Attribute(value=owner) | ast.Subscript(value=owner):
                is_method = isinstance(node, ast.Attribute) and node.attr in CHANGING_METHODS
                if isinstance(node.ctx, ast.Load) and not is_method:
                    continue
            case ast.AugAssign(target=owner):
                pass
            case _:
                continue
        yield from filter(None, [first_name(owner)])


def may_change_shared_state(statements: Sequence[ast.stmt], words: set[str]) -> bool:
    """Whether it may change the built-ins, a library, a given module or a file. True in doubt."""
    run = [each for each in statements if not is_main_guard(each)]
    if words & _LASTING or any(map(_is_run_for_its_effect, run)):
        return True
    changing = [node for node in all_nodes(*run) if type(node) in _MAY_CHANGE]
    if any(map(_sets_an_attribute, changing)):
        return True
    values = {name: value for each in run for name, value in bindings(each)}
    may_be_shared = ast.alias | ast.Name | ast.Attribute | ast.Subscript
    return any(isinstance(values.get(name), may_be_shared) for name in _changed_by(changing))


def _sets_an_attribute(node: ast.AST) -> bool:
    is_set = isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load)
    return is_set and getattr(getattr(node, "value", None), "id", "") != "self"


def _is_run_for_its_effect(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(value=ast.Constant() | ast.Call(func=ast.Name(id="print" | "input"))):
            return False
    return isinstance(statement, ast.Expr | ast.For | ast.While | ast.With | ast.If | ast.Try)
