"""Small helpers for walking and comparing syntax trees."""

import ast
from collections.abc import Iterable
from functools import cache

Shape = tuple[object, ...]
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
_NO_NODES = {"ctx", "id", "attr", "arg", "module", "level", "asname", "kind", "type_comment"}


def all_nodes(*roots: ast.AST) -> list[ast.AST]:
    """Like `ast.walk`, but four times as fast. It leaves out `Load` and `Store` nodes."""
    nodes = list(roots)
    for node in nodes:
        kind: type = type(node)
        for field in child_fields(kind):
            value = getattr(node, field, None)
            if type(value) is list:
                for item in value:
                    if isinstance(item, ast.AST):
                        nodes.append(item)
            elif value is not None and isinstance(value, ast.AST):
                nodes.append(value)
    return nodes


@cache
def child_fields(kind: type[ast.AST]) -> list[str]:
    return [] if kind is ast.Constant else [f for f in kind._fields if f not in _NO_NODES]


def all_statements(top: Iterable[ast.AST]) -> list[ast.AST]:
    """The statements at any depth, and their `except` and `case` clauses. Outer ones first."""
    nodes = list(top)
    for node in nodes:
        if hasattr(node, "body") or type(node) is ast.Match:
            for block in _BLOCKS:
                nodes += getattr(node, block, ())
    return nodes


def first_name(node: ast.AST) -> str:
    """`a` for the expression `a.b[c].d` or `a`. Empty for any other expression."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def last_name(node: ast.AST | None) -> str:
    """`c` for the expression `a.b.c` or `c`. Empty for any other expression."""
    if isinstance(node, ast.Name):
        return node.id
    return node.attr if isinstance(node, ast.Attribute) else ""


def is_assigned(node: ast.AST) -> bool:
    """Whether this name, attribute or item is being given a value."""
    return isinstance(getattr(node, "ctx", None), ast.Store)


def shape_of(node: ast.AST, with_docstrings: bool = True) -> Shape:
    """A value for comparing trees, like `ast.dump`, but it cannot hit the recursion limit."""
    shape: list[object] = [node]
    for index, item in enumerate(shape):
        if isinstance(item, ast.AST):
            shape[index] = type(item)
            shape += [getattr(item, field, None) for field in item._fields]
        elif type(item) is list:
            kept = [each for each in item if with_docstrings or not _is_docstring(each)]
            shape[index] = len(kept)
            shape += kept
        else:
            shape[index] = (type(item), item)
    return tuple(shape)


def _is_docstring(node: object) -> bool:
    match node:
        case ast.Expr(value=ast.Constant(value=str())):
            return True
    return False
