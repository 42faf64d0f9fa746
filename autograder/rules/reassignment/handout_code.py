"""Recognise the handout's code in a student's file, whatever its place and layout."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from autograder.base.records import SourceFile
from autograder.exercise.stubs import is_blank, leaves_work
from autograder.rules.reassignment.flow_graph import Binding, Scope
from autograder.source.bindings import Definition
from autograder.source.pieces import kit_statements

_Shape = tuple[object, ...]


@dataclass(frozen=True, slots=True)
class _Index:
    statements: dict[tuple[str, type], list[ast.stmt]] = field(default_factory=dict)  # By `_key`.
    shapes: dict[tuple[str, type], set[_Shape]] = field(default_factory=dict)  # Once asked for.
    imports: set[tuple[str, str]] = field(default_factory=set)  # The name bound, and to what.
    stubs: set[str] = field(default_factory=set)


class GivenCode:
    """Answers for one check. Work that keeps the rule asks few questions, or none."""

    def __init__(self, files: tuple[SourceFile, ...]) -> None:
        self._files = files
        self._shapes: dict[ast.stmt, _Shape] = {}

    @cached_property
    def _index(self) -> _Index:
        return _index(self._files)

    def gave(self, statement: ast.stmt, scope: Scope) -> bool:
        """Whether the handout has the statement in the same function, or all of the function."""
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
            return _import(binding.statement, binding.node) in self._index.imports
        return self.gave(binding.statement, scope)

    def is_placeholder(self, binding: Binding, scope: Scope) -> bool:
        """Whether this is a stub with no work in it, or the handout's import of a stub."""
        node, statement = binding.node, binding.statement
        if isinstance(node, ast.alias):
            return node.name in self._index.stubs and self.gave_binding(binding, scope)
        return (
            binding.name in self._index.stubs
            and not isinstance(node, ast.arg)
            and (
                is_blank(statement) or (leaves_work(statement) and self._has(statement, scope.name))
            )
        )

    def _has(self, statement: ast.stmt, owner: str) -> bool:
        index, key = self._index, _key(statement, owner)
        if key not in index.statements:
            return False
        if key not in index.shapes:
            index.shapes[key] = set(map(_shape, index.statements[key]))
        if statement not in self._shapes:
            self._shapes[statement] = _shape(statement)
        return self._shapes[statement] in index.shapes[key]


@lru_cache(maxsize=8)
def _index(files: tuple[SourceFile, ...]) -> _Index:
    index = _Index()
    for file in files:
        for statement, owner in _statements(kit_statements(file)):
            index.statements.setdefault(_key(statement, owner), []).append(statement)
            if isinstance(statement, ast.Import | ast.ImportFrom):
                index.imports.update(_import(statement, alias) for alias in statement.names)
            elif leaves_work(statement):
                index.stubs.update(_names(statement))
    return index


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
    """A definition is known by its name wherever it stands; any other statement by its scope."""
    return statement.name if isinstance(statement, Definition) else owner, type(statement)


def _shape(statement: ast.stmt) -> _Shape:
    """Equal for statements that differ only in layout, comments and docstrings."""
    shape: list[object] = []
    pending: list[object] = [statement]
    while pending:
        item = pending.pop()
        if isinstance(item, ast.AST):
            shape.append(type(item))
            pending += [value for _, value in ast.iter_fields(item)]
        elif isinstance(item, list):
            code = [part for part in item if not _is_text(part)]
            shape.append(len(code))
            pending += code
        else:
            shape.append((type(item), item))
    return tuple(shape)


def _import(statement: ast.stmt, alias: ast.alias) -> tuple[str, str]:
    return alias.asname or alias.name, f"{getattr(statement, 'module', '')}.{alias.name}"


def _names(statement: ast.stmt) -> list[str]:
    if isinstance(statement, Definition):
        return [statement.name]
    targets = getattr(statement, "targets", [getattr(statement, "target", None)])
    return [target.id for target in targets if isinstance(target, ast.Name)]


def _is_text(node: object) -> bool:
    match node:
        case ast.Expr(value=ast.Constant(value=str())):
            return True
    return False
