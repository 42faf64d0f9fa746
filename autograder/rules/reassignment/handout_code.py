"""Recognise the handout's code in a student's file, whatever its place and layout."""

import ast
from collections.abc import Iterator
from functools import lru_cache, partial

from autograder.base.records import SourceFile
from autograder.exercise.stubs import is_blank, leaves_work
from autograder.rules.reassignment.flow_graph import Binding, Scope
from autograder.source.bindings import Definition, bindings, imported_name
from autograder.source.pieces import kit_statements
from autograder.source.tree_nodes import Shape, shape_of

# Cached, because every violation in a function compares that whole function.
_shape = lru_cache(maxsize=256)(partial(shape_of, with_docstrings=False))


class GivenCode:
    def __init__(self, files: tuple[SourceFile, ...]) -> None:
        self._shapes: dict[tuple[str, type], set[Shape]] = {}  # By `_key`.
        self._imports: set[tuple[str, str]] = set()  # (local name, imported name)
        self._stubs: set[str] = set()
        for file in files:
            for statement, owner in _statements(kit_statements(file)):
                self._shapes.setdefault(_key(statement, owner), set()).add(_shape(statement))
                if isinstance(statement, ast.Import | ast.ImportFrom):
                    self._imports.update(_import(statement, alias) for alias in statement.names)
                elif leaves_work(statement):
                    self._stubs.update(name for name, _ in bindings(statement))

    def gave(self, statement: ast.stmt, scope: Scope) -> bool:
        """Whether the handout has the statement in the same function, or the whole function."""
        if self._has(statement, scope.name):
            return True
        outer: Scope | None = scope
        while outer:
            if isinstance(outer.node, Definition) and self._has(outer.node, ""):
                return True
            outer = outer.parent
        return False

    def gave_binding(self, binding: Binding, scope: Scope) -> bool:
        if isinstance(binding.node, ast.alias) and not scope.parent:
            return _import(binding.statement, binding.node) in self._imports
        return self.gave(binding.statement, scope)

    def is_placeholder(self, binding: Binding, scope: Scope) -> bool:
        """Whether this is a stub with no work in it, or the handout's import of a stub."""
        node, statement = binding.node, binding.statement
        if isinstance(node, ast.alias):
            return node.name in self._stubs and self.gave_binding(binding, scope)
        return (
            binding.name in self._stubs
            and not isinstance(node, ast.arg)
            and (
                is_blank(statement) or (leaves_work(statement) and self._has(statement, scope.name))
            )
        )

    def _has(self, statement: ast.stmt, owner: str) -> bool:
        shapes = self._shapes.get(_key(statement, owner))
        return shapes is not None and _shape(statement) in shapes


given_code = lru_cache(maxsize=8)(GivenCode)  # It is the same for the whole class.


def _statements(top: tuple[ast.stmt, ...]) -> Iterator[tuple[ast.stmt, str]]:
    """All statements at any depth, each with the dotted name of its scope."""
    pending: list[tuple[ast.AST, str]] = [(statement, "") for statement in top]
    while pending:
        node, owner = pending.pop()
        if isinstance(node, ast.stmt):
            yield node, owner
        inner = f"{owner}.{node.name}".strip(".") if isinstance(node, Definition) else owner
        children = ast.iter_child_nodes(node)
        pending += [(child, inner) for child in children if not isinstance(child, ast.expr)]


def _key(statement: ast.stmt, owner: str) -> tuple[str, type]:
    """A definition is looked up by its name, and any other statement by the scope it is in."""
    return statement.name if isinstance(statement, Definition) else owner, type(statement)


def _import(statement: ast.stmt, alias: ast.alias) -> tuple[str, str]:
    return alias.asname or alias.name, imported_name(statement, alias)
