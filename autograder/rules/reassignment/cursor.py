"""The walk's position in the flow graph that it is building."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count

from autograder.rules.reassignment.flow_graph import Binding, Block, FlowStep, Scope, Site

Visit = Iterator[ast.AST | None]


@dataclass(slots=True)
class Loop:
    again: FlowStep
    after: FlowStep


@dataclass(slots=True)
class _Frame:
    """What surrounds the walk's position inside one scope."""

    scope: Scope
    loops: list[Loop] = field(default_factory=list)
    jumps: list[FlowStep] = field(default_factory=list)  # Where each `break` and `continue` went.
    catchers: tuple[FlowStep, ...] = ()
    private: frozenset[str] = frozenset()  # The targets of the comprehensions around it.


class Cursor:
    statement: ast.stmt

    def __init__(self) -> None:
        self.numbers = count()
        self.scopes: list[Scope] = []
        self.sites: list[Site] = []
        self.open_scope(None, None, "")

    def open_scope(self, node: ast.AST | None, parent: Scope | None, name: str) -> Scope:
        self.step = FlowStep(Block(None, next(self.numbers)), is_reachable=True)
        self.frame = _Frame(Scope(node, parent, name, [self.step]))
        self.scopes.append(self.frame.scope)
        return self.frame.scope

    def new_step(self, block: Block, *sources: FlowStep) -> FlowStep:
        step = FlowStep(block)
        self.frame.scope.steps.append(step)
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

    def arm(self, outer: Block, source: FlowStep, nodes: Iterable[ast.AST | None]) -> Visit:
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

    def stop(self) -> None:
        self.step = self.new_step(self.step.block)

    def bind(self, name: str, node: ast.AST, line: int, imported: str = "") -> None:
        scope = self.frame.scope
        if name in scope.declared:
            self.sites.append(Site(scope.declared[name], line, self.statement, scope, name))
        elif name != "_":
            block, catchers = self.step.block, self.frame.catchers
            binding = Binding(name, node, line, self.statement, block, catchers, imported)
            scope.bindings.setdefault(name, []).append(binding)
            self.step.events.append(binding)

    def suspect(self, node: ast.expr | ast.stmt, name: str = "") -> None:
        self.sites.append(Site(node, node.lineno, self.statement, self.frame.scope, name))
