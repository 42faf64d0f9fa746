"""Turn a syntax tree into scopes, each with a flow graph of its reads and bindings.

A visitor method yields the nodes to visit next instead of recursing, so no depth is too deep.
"""

import ast
from collections.abc import Sequence

from autograder.rules.reassignment.flow_graph import Change, Scope
from autograder.rules.reassignment.visit_flow import FlowVisitor
from autograder.rules.reassignment.visit_names import NameVisitor


class _Walker(NameVisitor, FlowVisitor):
    """A kind of node without a `visit_` method only has its children visited."""


def walk(statements: Sequence[ast.stmt]) -> tuple[list[Scope], list[Change]]:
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
                visit = getattr(walker, f"visit_{type(node).__name__}", ast.iter_child_nodes)
                stack.append(visit(node))
                break
        else:
            stack.pop()
    return walker.scopes, walker.changes
