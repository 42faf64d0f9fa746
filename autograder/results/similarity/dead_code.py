"""Find the statements that have no effect, since they can be added to disguise a copy."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from autograder.source.tree_nodes import all_nodes, child_fields

_WITHOUT_SHAPE = (ast.Pass, ast.Import, ast.ImportFrom, ast.Global, ast.Nonlocal, ast.Delete)
_EFFECTS = (ast.Call, ast.Yield, ast.YieldFrom, ast.Await)
_ASSIGNMENTS = {ast.Assign, ast.AugAssign, ast.AnnAssign}
_LEAVES = {ast.Constant, str, type(None)}  # Some lists of nodes also hold str or None.
_ENDINGS = (ast.Return, ast.Raise, ast.Break, ast.Continue)


def names_needed(statements: Iterable[ast.stmt], needed: Iterable[str] = ()) -> set[str]:
    """The names whose values are really used, and not just copied into unused names."""
    pending: list[str] = [*needed]
    sources: defaultdict[str, list[str]] = defaultdict(list)
    nodes: list[tuple[Any, list[str]]] = [(each, pending) for each in statements]
    for node, reads in nodes:  # Not `ast.walk`, which takes as long as parsing does.
        kind: type = type(node)
        if kind is ast.Name:
            reads.append(node.id)
        elif kind in _ASSIGNMENTS and (assignment := _plain_assignment(node)):
            nodes.append((assignment[1], sources[assignment[0]]))
        elif kind is ast.Global or kind is ast.Nonlocal:
            pending += node.names
        elif kind not in _LEAVES and not (kind is ast.Expr and type(node.value) is ast.Name):
            for field in child_fields(kind):
                if type(value := getattr(node, field, None)) is list:
                    for each in value:
                        nodes.append((each, reads))
                elif isinstance(value, ast.AST):
                    nodes.append((value, reads))
    found = set()
    while pending:
        found.add(name := pending.pop())
        pending += sources.pop(name, ())
    return found


def live_statements(statements: Iterable[ast.stmt], needed: set[str] | None) -> Iterator[ast.stmt]:
    """A block without its dead statements. If `needed` is None, every name counts as needed."""
    for statement in statements:
        if isinstance(statement, ast.If) and (truth := _truth(statement.test)) is not None:
            yield from live_statements(statement.body if truth else statement.orelse, needed)
        elif not _is_dead(statement, needed):
            yield statement
            if isinstance(statement, _ENDINGS):
                return


def _is_dead(statement: ast.stmt, needed: set[str] | None) -> bool:
    if assignment := _plain_assignment(statement):
        name, value = assignment
        is_same = isinstance(value, ast.Name) and value.id == name
        return (needed is not None and name not in needed) or (
            is_same and not isinstance(statement, ast.AugAssign)
        )
    match statement:
        case ast.Expr(value):
            return not any(isinstance(node, _EFFECTS) for node in all_nodes(value))
        case ast.Assert(test):
            return _truth(test) is True
        case ast.While(test) if _truth(test) is False:
            return True
        case ast.If() | ast.For() | ast.While():
            return not any(live_statements([*statement.body, *statement.orelse], needed))
        case ast.AnnAssign(value=None):
            return needed is not None
    return isinstance(statement, _WITHOUT_SHAPE)


def _plain_assignment(node: ast.AST) -> tuple[str, ast.expr] | None:
    if type(node) is ast.Assign:
        target = node.targets[0] if len(node.targets) == 1 else None
    elif type(node) is ast.AugAssign or type(node) is ast.AnnAssign:
        target = node.target
    else:
        return None
    return (target.id, node.value) if type(target) is ast.Name and node.value else None


def _truth(test: ast.expr) -> bool | None:
    """None unless the test is a constant, or asks whether this is the main program."""
    match test:
        case ast.Constant(value):
            return bool(value)
        case ast.Compare(ast.Name("__name__"), [ast.Eq()]):
            return True
    return None
