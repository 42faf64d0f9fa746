"""Scopes, blocks and the flow graph. The walk fills them in; after that they are only read."""

from __future__ import annotations

import ast
import sys
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple


class Kind(Enum):
    """The ways to break the rule, each with its own advice. `METHOD` is only a note."""

    REBOUND = auto()
    PARAMETER = auto()
    REDEFINED = auto()
    OVERRIDDEN = auto()
    ACCUMULATED = auto()
    TARGET = auto()
    CARRIED = auto()
    ESCAPED = auto()
    ATTRIBUTE_IN_LOOP = auto()
    AUGMENTED = auto()
    DELETED = auto()
    GLOBAL = auto()
    NONLOCAL = auto()
    ITEM = auto()
    ATTRIBUTE = auto()
    BUILT_IN = auto()
    NAMESPACE = auto()
    TOO_LARGE = auto()
    METHOD = auto()


class Violation(NamedTuple):
    """What happens to `name` at `line`. `other_line` is the earlier binding, or the read."""

    kind: Kind
    name: str
    line: int
    other_line: int = 0
    detail: str = ""


@dataclass(eq=False, slots=True)
class Block:
    """A body or branch, like `{...}` in C. The blocks inside it are numbered up to `last`."""

    parent: Block | None
    number: int
    in_loop: bool = False
    last: int = sys.maxsize

    def contains(self, other: Block) -> bool:
        return self.number <= other.number <= self.last

    def widened_to(self, other: Block) -> Block:
        """The smallest block that contains both."""
        block = self
        while block.parent and not block.contains(other):
            block = block.parent
        return block


@dataclass(eq=False, slots=True)
class FlowStep:
    """Reads and bindings that run one after another: a node of a scope's flow graph."""

    block: Block
    is_reachable: bool = False
    repeats: Block | None = None  # The loop whose next round this step starts.
    events: list[ast.Name | Binding | OuterReads] = field(default_factory=list)
    successors: list[FlowStep] = field(default_factory=list)

    def lead_to(self, other: FlowStep) -> None:
        self.successors.append(other)
        other.is_reachable |= self.is_reachable


@dataclass(eq=False, slots=True)
class Binding:
    """One place that gives a name a value. In `__init__`, `self.x` counts as a name."""

    name: str
    node: ast.AST
    line: int
    statement: ast.stmt
    block: Block
    handlers: tuple[FlowStep, ...]  # Where an exception raised soon after it would go.
    imported: str = ""  # The dotted name of what an import binds.


class OuterReads(NamedTuple):
    """The outer names that a nested function or class reads, each with a line that does."""

    reads: dict[str, int]
    is_delayed: bool  # True for a named function, which runs later. `key=lambda ...` runs at once.


@dataclass(eq=False, slots=True)
class Scope:
    """A module, class, function or lambda."""

    node: ast.AST | None
    parent: Scope | None
    name: str  # Dotted, such as "Hand.total"; empty for the module.
    steps: list[FlowStep]  # The steps that have events are in source order.
    instance: str = ""  # In `__init__`, the name of its `self` parameter.
    bindings: dict[str, list[Binding]] = field(default_factory=dict)
    declared: dict[str, ast.Global | ast.Nonlocal] = field(default_factory=dict)
    reads: dict[str, int] = field(default_factory=dict)
    inner_reads: dict[str, int] = field(default_factory=dict)  # Made by the scopes inside it.

    def lookup(self, name: str) -> list[Binding]:
        """The bindings of the variable that `name` means here: none for a built-in."""
        scope: Scope | None = self
        is_global = False
        while scope:
            is_global = is_global or isinstance(scope.declared.get(name), ast.Global)
            is_visible = scope is self or not isinstance(scope.node, ast.ClassDef)
            if name in scope.bindings and is_visible and not (is_global and scope.parent):
                return scope.bindings[name]
            scope = scope.parent
        return []


class Change(NamedTuple):
    """Code that may change something in place, to be judged once all names are known."""

    node: ast.AST
    line: int
    statement: ast.stmt
    scope: Scope
    name: str = ""  # The `global` or `nonlocal` name that is written, or a repeated target.
