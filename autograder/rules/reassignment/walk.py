"""Turn a syntax tree into scopes, each with a flow graph of its reads and bindings.

A visitor method yields the nodes to visit next instead of recursing, so no depth is too deep.
"""

import ast
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from autograder.rules.reassignment.cursor import Visit
from autograder.rules.reassignment.flow_graph import Scope, Site
from autograder.rules.reassignment.visit_flow import FlowVisitor
from autograder.rules.reassignment.visit_names import NameVisitor

_WITHOUT_CODE = {"ctx", "op", "ops", "arg", "type_comment", "conversion", "kwd_attrs"}


class _Walker(NameVisitor, FlowVisitor):
    """A kind of node without a `visit_` method only has its children visited."""


def walk(statements: Sequence[ast.stmt]) -> tuple[list[Scope], list[Site]]:
    """Every scope of a module, and the places where it may change something."""
    walker = _Walker()
    stack = [walker.module(statements)]
    while stack:
        for node in stack[-1]:
            if type(node) is ast.Name:
                walker.name(node)
            elif node is not None and type(node) is not ast.Constant:
                if isinstance(node, ast.stmt):
                    walker.statement = node
                kind: type = type(node)
                stack.append(_visitor(kind)(walker, node))
                break
        else:
            stack.pop()
    return walker.scopes, walker.sites


@cache
def _visitor(kind: type[ast.AST]) -> Callable[[_Walker, Any], Visit]:
    fields = [name for name in kind._fields if name not in _WITHOUT_CODE]

    def visit_children(_: _Walker, node: ast.AST) -> Visit:
        for name in fields:
            child = getattr(node, name)
            if type(child) is list:
                yield from child
            elif isinstance(child, ast.AST):
                yield child

    return getattr(_Walker, "visit_" + kind.__name__, visit_children)
