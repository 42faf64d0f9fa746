"""Add steps, blocks and bindings to the flow graph, at the walk's current position."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count

from autograder.rules.reassignment.flow_graph import Binding, Block, Change, FlowStep, Scope

Visit = Iterator[ast.AST | None]


@dataclass(slots=True)
class Loop:
    again: FlowStep
    after: FlowStep


@dataclass(slots=True)
class _Context:
    """What surrounds the walk's position inside one scope."""

    scope: Scope
    loops: list[Loop] = field(default_factory=list)
    jumps: list[FlowStep] = field(default_factory=list)  # Where each `break` and `continue` went.
    handlers: tuple[FlowStep, ...] = ()
    local_targets: frozenset[str] = frozenset()  # Of the comprehensions around it.


class GraphBuilder:
    statement: ast.stmt

    def __init__(self) -> None:
        self.numbers = count()
        self.scopes: list[Scope] = []
        self.changes: list[Change] = []
        self.open_scope(None, None, "")

    def open_scope(self, node: ast.AST | None, parent: Scope | None, name: str) -> Scope:
        self.step = FlowStep(Block(None, next(self.numbers)), is_reachable=True)
        self.context = _Context(Scope(node, parent, name, [self.step]))
        self.scopes.append(self.context.scope)
        return self.context.scope

    def new_step(self, block: Block, *sources: FlowStep) -> FlowStep:
        step = FlowStep(block)
        self.context.scope.steps.append(step)
        for source in sources:
            source.lead_to(step)
        return step

    def enter(self, outer: Block, source: FlowStep, is_loop: bool = False) -> Block:
        block = Block(outer, next(self.numbers), is_loop or outer.in_loop)
        self.step = self.new_step(block, source)
        return block

    def leave(self, block: Block) -> FlowStep:
        block.last = next(self.numbers)
        return self.step

    def branch(self, outer: Block, source: FlowStep, nodes: Iterable[ast.AST | None]) -> Visit:
        block = self.enter(outer, source)
        yield from nodes
        self.leave(block)

    def join(self, outer: Block, ends: list[FlowStep]) -> None:
        """Go on from the current step or any of `ends`."""
        # Reusing an empty step keeps the way out of a long `elif` chain short.
        if self.step.events:
            self.step = self.new_step(outer, self.step)
        self.step.block = outer
        for end in ends:
            end.lead_to(self.step)

    def end_path(self) -> None:
        self.step = self.new_step(self.step.block)

    def bind(self, name: str, node: ast.AST, line: int, imported: str = "") -> None:
        scope = self.context.scope
        if name in scope.declared:
            self.changes.append(Change(scope.declared[name], line, self.statement, scope, name))
        elif name != "_":
            block, handlers = self.step.block, self.context.handlers
            binding = Binding(name, node, line, self.statement, block, handlers, imported)
            scope.bindings.setdefault(name, []).append(binding)
            self.step.events.append(binding)

    def note_possible_change(self, node: ast.expr | ast.stmt, name: str = "") -> None:
        self.changes.append(Change(node, node.lineno, self.statement, self.context.scope, name))
