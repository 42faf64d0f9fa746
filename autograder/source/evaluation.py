"""What Python evaluates when it runs a piece of code, and the special methods that this calls."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from autograder.source.bindings import Definition
from autograder.source.scopes import Comprehension, Function, Scope, parameters

_INSPECTING = ("isinstance", "issubclass", "hasattr", "getattr", "setattr")
_ITERATING = "For comprehension Starred YieldFrom In NotIn iter next list tuple set sum sorted min"
_ORDERING = "Lt Gt LtE GtE sorted sort min max heappush heappop"
# The kinds of node and the names of functions that may call each special method.
_CAUSES = {
    "str format": "FormattedValue Mod str print format",
    "repr": "FormattedValue Mod str print format repr",
    "len bool": "If While IfExp Not BoolOp len bool",
    "iter next reversed": f"{_ITERATING} max any all map filter zip enumerate reversed join reduce",
    "getitem": f"Subscript {_ITERATING}",
    "setitem delitem": "Subscript",
    "contains": "In NotIn",
    "eq ne hash": "Eq NotEq In NotIn Set Dict SetComp DictComp set hash index count remove",
    "lt gt le ge": _ORDERING,
    "add radd iadd": "Add sum",
    "sub rsub isub": "Sub",
    "mul rmul imul": "Mult",
    "enter exit": "With",
    "int": "int",
    "float": "float",
}
SPECIAL_METHODS = {
    f"__{name}__": causes.split() for names, causes in _CAUSES.items() for name in names.split()
}


class Evaluation(NamedTuple):
    """A node that Python evaluates, and the scope in which it does."""

    node: ast.AST
    scope: Scope
    is_called: bool = False
    is_only_named: bool = False  # Mentioned but never called, like `int` in `isinstance(n, int)`.


def parts_of(definition: Scope) -> list[Evaluation]:
    """What runs when a function is defined and called, or when a class is defined."""
    node, outer = definition.node, definition.parent
    assert outer
    steps = [
        Evaluation(each, outer, is_called=True) for each in getattr(node, "decorator_list", [])
    ]
    if isinstance(node, ast.ClassDef):
        return steps + [Evaluation(each, outer, is_only_named=True) for each in node.bases]
    assert isinstance(node, Function)
    steps += [Evaluation(each, outer) for each in parameters(node).values() if each]
    body = [node.body] if isinstance(node, ast.Lambda) else _reachable(node.body)
    return steps + [Evaluation(each, definition) for each in body]


def evaluated(first: Sequence[Evaluation]) -> Iterator[Evaluation]:
    """All nodes in these, in order. Skips inner definitions, annotations and dead code."""
    pending = list(reversed(first))
    while pending:
        yield (step := pending.pop())
        pending += reversed(list(_children(step)))


def _children(step: Evaluation) -> Iterator[Evaluation]:
    node, scope = step.node, step.scope
    if isinstance(node, Definition | ast.Lambda):
        return
    if isinstance(node, Comprehension):
        inner, first = scope.inner(node), node.generators[0]
        yield Evaluation(first.iter, scope)
        rest = [each for each in ast.iter_child_nodes(node) if each is not first]
        yield from (Evaluation(each, inner) for each in (*first.ifs, *rest))
        return
    named, dead = _only_named(node), ["annotation"]
    if step.is_only_named and isinstance(node, ast.BinOp | ast.Tuple | ast.List | ast.Set):
        named = list(ast.iter_child_nodes(node))  # `int | float`, or `(int, float)`
    if isinstance(node, ast.If | ast.While) and isinstance(node.test, ast.Constant):
        dead.append("orelse" if node.test.value else "body")
    for field, value in ast.iter_fields(node):
        for child in _reachable(value) if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and field not in dead:
                yield Evaluation(child, scope, field == "func", child in named)


def _only_named(node: ast.AST) -> list[ast.AST]:
    match node:
        case ast.Attribute(value=value) | ast.Subscript(value=value) | ast.MatchClass(cls=value):
            return [value]
        case ast.Assign(targets=[ast.Name()], value=ast.Name() | ast.Attribute() as value):
            return [value]  # An alias counts where it is used.
        case ast.ExceptHandler(type=ast.expr() as kinds):
            return [kinds]
        case ast.Compare(left=left, comparators=others):
            return [left, *others]
        case ast.Call(func=ast.Name(id=name), args=arguments) if name in _INSPECTING:
            return list(arguments)
    return []


def _reachable(block: Sequence[object]) -> Iterator[ast.AST]:
    for statement in block:
        if isinstance(statement, ast.AST):
            yield statement
        if isinstance(statement, ast.Return | ast.Raise | ast.Continue | ast.Break):
            return
