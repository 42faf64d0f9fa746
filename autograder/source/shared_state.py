"""Whether running a student's code may change something that outlives its own modules."""

import ast
from collections.abc import Iterator, Sequence

from autograder.source.bindings import bindings, is_main_guard

# The methods of the built-in containers that change them.
_CHANGING = (
    "add append appendleft clear difference_update discard extend extendleft insert pop popitem"
    " popleft remove reverse rotate setdefault sort update"
)
CHANGING_METHODS = frozenset(_CHANGING.split())
_PATCHING = {"builtins", "__builtins__", "setattr", "delattr", "patch", "exec", "__import__"}
_MAKING_FILES = {"open", "mkdir", "makedirs", "touch", "connect"}


def changed_names(code: ast.AST) -> Iterator[str]:
    """The names whose values are changed in place, as by `a.b[c] = d` or `a.append(b)`."""
    for node in ast.walk(code):
        match node:
            case ast.Attribute(value=owner) | ast.Subscript(value=owner):
                is_method = isinstance(node, ast.Attribute) and node.attr in CHANGING_METHODS
                if isinstance(node.ctx, ast.Load) and not is_method:
                    continue
            case ast.AugAssign(target=owner):
                pass
            case _:
                continue
        while isinstance(owner, ast.Attribute | ast.Subscript):
            owner = owner.value
        if isinstance(owner, ast.Name):
            yield owner.id


def may_change_shared_state(statements: Sequence[ast.stmt], words: set[str]) -> bool:
    """Such as the built-ins, a library, a given module or a file. In doubt, it may."""
    run = [each for each in statements if not is_main_guard(each)]
    if words & (_PATCHING | _MAKING_FILES) or any(map(_is_run_for_its_effect, run)):
        return True
    if any(_sets_an_attribute(node) for each in run for node in ast.walk(each)):
        return True
    values = {name: value for each in run for name, value in bindings(each)}
    borrowed = ast.alias | ast.Name | ast.Attribute | ast.Subscript
    changed = (name for each in run for name in changed_names(each))
    return any(isinstance(values.get(name), borrowed) for name in changed)


def _sets_an_attribute(node: ast.AST) -> bool:
    is_set = isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load)
    return is_set and getattr(getattr(node, "value", None), "id", "") != "self"


def _is_run_for_its_effect(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(value=ast.Constant() | ast.Call(func=ast.Name(id="print"))):
            return False
    return isinstance(statement, ast.Expr | ast.For | ast.While | ast.With | ast.If | ast.Try)
