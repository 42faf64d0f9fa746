"""The scopes of a student's code, and what binds each name in them."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from autograder.base.records import SourceFile
from autograder.source.bindings import Definition, bindings, is_main_guard
from autograder.source.tree_nodes import all_nodes

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
Loop = ast.For | ast.AsyncFor | ast.While


class Bound(NamedTuple):
    """One binding of a name."""

    scope: "Scope"
    statement: ast.AST  # What must run for it: inside a loop, the whole loop.
    value: ast.AST | None  # A definition, an expression, an import's alias or a parameter.
    end: tuple[int, int] = (0, 0)
    is_certain: bool = False  # It always runs, so it replaces the bindings before it.


@dataclass(eq=False)
class Scope:
    node: ast.AST
    file: SourceFile
    parent: "Scope | None" = None
    runs_as_script: bool = False
    _inner: dict[ast.AST, "Scope"] = field(default_factory=dict)

    def inner(self, node: ast.AST) -> "Scope":
        if node not in self._inner:
            self._inner[node] = Scope(node, self.file, self)
        return self._inner[node]

    @property
    def module(self) -> "Scope":
        return self.parent.module if self.parent else self

    def outwards(self) -> Iterator["Scope"]:
        """The scopes in which a name is looked for. A method does not see its class's names."""
        yield self
        outer = self.parent.outwards() if self.parent else ()
        yield from (each for each in outer if not isinstance(each.node, ast.ClassDef))

    @property
    def body(self) -> list[ast.stmt]:
        body = self.node.body if isinstance(self.node, ast.Module | Definition) else []
        return [each for each in body if self.runs_as_script or not is_main_guard(each)]

    @cached_property
    def names(self) -> dict[str, list[Bound]]:
        names: dict[str, list[Bound]] = {}
        for name, bound in self._bindings():
            names.setdefault(name, []).append(bound)
        if self.parent:
            for node in own_nodes(self.body):
                for name in node.names if isinstance(node, ast.Global | ast.Nonlocal) else ():
                    names.pop(name, None)
        return names

    def visible(self, name: str, at: ast.expr | None = None) -> list[Bound]:
        """The bindings that may be in effect at `at`, or by default at the end of the scope."""
        found = self.names.get(name, [])
        if at is not None:
            found = [each for each in found if each.end <= (at.lineno, at.col_offset)]
        last = max((index for index, each in enumerate(found) if each.is_certain), default=0)
        return found[last:]

    def _bindings(self) -> Iterator[tuple[str, Bound]]:
        if isinstance(self.node, Function):
            yield from ((each.arg, Bound(self, self.node, each)) for each in parameters(self.node))
        if isinstance(self.node, Comprehension):
            yield from self._stored([each.target for each in self.node.generators], self.node)
        if isinstance(self.node, ast.Lambda):
            yield from self._stored([self.node.body], self.node)
        for statement in self.body:
            is_certain = not isinstance(self.node, Function)
            yield from self._bindings_in(statement, None, is_certain=is_certain)

    def _bindings_in(
        self, node: ast.AST, loop: ast.AST | None, *, is_certain: bool = False
    ) -> Iterator[tuple[str, Bound]]:
        loop = loop or (node if isinstance(node, Loop) else None)
        blocks = ast.stmt | ast.ExceptHandler | ast.match_case
        children = [] if isinstance(node, Definition) else list(ast.iter_child_nodes(node))
        nested = [each for each in children if isinstance(each, blocks)]
        plain = dict(bindings(node)) if isinstance(node, ast.stmt) and not nested else {}
        for name, value in plain.items():
            assert isinstance(node, ast.stmt)
            end = (node.end_lineno or node.lineno, node.end_col_offset or 0)
            is_declared = isinstance(value, Definition | ast.alias)
            statement = node if is_declared else loop or node
            yield name, Bound(self, statement, value, end, is_certain and name != "*")
        if isinstance(node, ast.ExceptHandler) and node.name:
            yield node.name, Bound(self, node, None)
        if not isinstance(node, ast.AnnAssign) or node.value:
            header = [each for each in children if not isinstance(each, blocks)]
            yield from (each for each in self._stored(header, loop or node) if each[0] not in plain)
        for child in nested:
            yield from self._bindings_in(child, loop)

    def _stored(self, code: Sequence[ast.AST], statement: ast.AST) -> Iterator[tuple[str, Bound]]:
        for node in own_nodes(code):
            match node:
                case ast.Name(id=name, ctx=ast.Store()) | ast.MatchAs(name=str(name)):
                    yield name, Bound(self, statement, None, (node.lineno, node.col_offset))
                case ast.MatchStar(name=str(name)) | ast.MatchMapping(rest=str(name)):
                    yield name, Bound(self, statement, None)


def scope_at(file: SourceFile, line: int, statements: Sequence[ast.stmt]) -> Scope:
    """The innermost scope around a line. `statements` are the file's top-level statements."""
    scope = Scope(ast.Module([*statements], []), file, runs_as_script=True)
    for node in all_nodes(*statements):
        is_scope = isinstance(node, Definition | ast.Lambda | Comprehension)
        if is_scope and vars(node)["lineno"] <= line <= vars(node)["end_lineno"]:
            scope = scope.inner(node)
    return scope


def own_nodes(code: Sequence[ast.AST]) -> Iterator[ast.AST]:
    """The nodes of some code, without the insides of its functions, lambdas and classes."""
    pending = list(code)
    while pending:
        yield (node := pending.pop())
        if isinstance(node, ast.comprehension):
            pending += [node.iter, *node.ifs]  # A `:=` in there binds outside.
        elif not isinstance(node, Definition | ast.Lambda):
            pending += ast.iter_child_nodes(node)


def parameters(function: Function) -> dict[ast.arg, ast.expr | None]:
    """A function's parameters, each with its default value or None."""
    given = function.args
    positional = [*given.posonlyargs, *given.args]
    defaults = [*[None] * (len(positional) - len(given.defaults)), *given.defaults]
    return {
        **dict(zip(positional, defaults, strict=True)),
        **dict(zip(given.kwonlyargs, given.kw_defaults, strict=True)),
        **dict.fromkeys(filter(None, (given.vararg, given.kwarg))),
    }
