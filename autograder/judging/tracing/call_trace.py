"""What the student's code did on one call: its frames, steps and loops."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from autograder.base.records import SourceFile
from autograder.execution.runner import Place
from autograder.source.bindings import first_line_of
from autograder.source.tree_nodes import all_nodes

Function = ast.FunctionDef | ast.Lambda
Statement = ast.stmt | ast.ExceptHandler | ast.Lambda


class Value(NamedTuple):
    text: str
    type: str
    size: int | None  # A collection's length, or an integer's value.

    @property
    def is_cut(self) -> bool:
        return "…" in self.text

    @property
    def is_opaque(self) -> bool:
        """Whether it is or contains an object that is shown only by its type."""
        return "<" in self.text


@dataclass(eq=False, slots=True)
class TraceStep:
    """One run of a statement, or of the first line of a compound one."""

    frame: "Frame"
    node: Statement
    before: Mapping[str, Value]
    changes: dict[str, Value] = field(default_factory=dict)
    calls: list["Frame"] = field(default_factory=list)

    @property
    def place(self) -> Place:
        return Place(self.frame.file, self.node.lineno)

    @property
    def parts(self) -> list[ast.AST]:
        """Its syntax nodes in source order, without those of the statements in its body."""
        return _parts(self.node)

    @property
    def untraced(self) -> set[str]:
        """The variables of its comprehensions. They hide any traced variable of the same name."""
        targets = (part.target for part in self.parts if isinstance(part, ast.comprehension))
        return set(map(name_of, all_nodes(*targets)))

    @property
    def known(self) -> dict[str, Value]:
        untraced = self.untraced
        return {name: value for name, value in self.before.items() if name not in untraced}

    def value_of(self, expression: ast.AST) -> Value | None:
        return self.before.get(name_of(expression))


class Loop(NamedTuple):
    """One run of a loop. Each round starts with the loop's own line."""

    node: ast.For | ast.While
    rounds: Sequence[Sequence[TraceStep]]

    @property
    def start(self) -> TraceStep:
        return self.rounds[0][0]

    @property
    def steps(self) -> list[TraceStep]:
        return [step for each in self.rounds for step in each]


@dataclass(eq=False)
class Frame:
    """One call of a function of the student's."""

    file: SourceFile
    node: Function
    start: Mapping[str, Value]
    result: Value | None  # None if it raised, or the trace ends first.
    has_raised: bool
    steps: list[TraceStep] = field(default_factory=list)

    @property
    def name(self) -> str:
        return getattr(self.node, "name", "lambda")

    @property
    def place(self) -> Place:
        return Place(self.file, self.node.lineno)

    @property
    def arguments(self) -> dict[str, Value]:
        names = (each.arg for each in all_nodes(self.node.args) if isinstance(each, ast.arg))
        return {name: self.start[name] for name in names if name in self.start and name != "self"}

    @property
    def returned_at(self) -> TraceStep | None:
        """The step of its `return`, or None if it ran off its end."""
        last = self.steps[-1]
        if isinstance(last.node, ast.Return | ast.Lambda):
            return last
        if isinstance(last.node, ast.With) or (self.result and self.result.text != "None"):
            returns = (each for each in reversed(self.steps) if isinstance(each.node, ast.Return))
            return next(returns, None if isinstance(last.node, ast.With) else last)
        return None

    def has_global(self, name: str) -> bool:
        return bool(re.search(rf"^{name}\s*=[^=]", self.file.text, re.MULTILINE))

    @cached_property
    def loops(self) -> list[Loop]:
        loops: list[Loop] = []
        for index, step in enumerate(self.steps):
            if not (index and spans(step.node, self.steps[index - 1].node.lineno)):
                loops += filter(None, [loop_from(self.steps, index)])
        return loops


@dataclass(frozen=True)
class Trace:
    frames: Sequence[Frame]  # In the order in which they began.
    root: Frame  # The call that the test made.
    is_cut: bool  # The tracer stopped before the call ended.
    varies: bool  # It depends on `random` or on the clock.
    is_from_stand_in: bool  # Its error was raised in the reference.
    printed: Sequence[tuple[str, Place]]  # Each piece of its output, with the line that wrote it.

    @property
    def steps(self) -> Iterator[TraceStep]:
        return (step for frame in self.frames for step in frame.steps)

    @property
    def loops(self) -> Iterator[Loop]:
        return (loop for frame in self.frames for loop in frame.loops)

    @cached_property
    def stack(self) -> list[TraceStep]:
        """The steps that were running when it raised or was cut short, outermost first."""
        stack, frame = [], self.root
        while frame.steps and (frame.result is None or (self.is_cut and frame is self.root)):
            stack.append(step := frame.steps[-1])
            if not step.calls:
                break
            frame = step.calls[-1]
        return stack


@lru_cache(maxsize=256)
def _parts(node: ast.AST) -> list[ast.AST]:
    parts = [node]
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.stmt | ast.ExceptHandler | ast.Lambda):
            parts += _parts(child)
    return parts


def contains(node: ast.AST, *kinds: type) -> bool:
    return any(isinstance(each, kinds) for each in all_nodes(node))


def spans(node: Statement, line: int) -> bool:
    return first_line_of(node) <= line <= (node.end_lineno or line)


def loop_from(steps: Sequence[TraceStep], index: int) -> Loop | None:
    node = steps[index].node
    if not isinstance(node, ast.For | ast.While):
        return None
    rounds: list[list[TraceStep]] = []
    for step in steps[index:]:
        if step.node is node:
            rounds.append([])
        elif not node.lineno <= step.node.lineno <= (node.body[-1].end_lineno or 0):
            break
        rounds[-1].append(step)
    return Loop(node, rounds)


def name_of(expression: ast.AST | None) -> str:
    """`total` or `self.total`, as a trace names it. Empty for any other expression."""
    match expression:
        case ast.Name(id=name):
            return name
        case ast.Attribute(value=ast.Name(id="self"), attr=name):
            return f"self.{name}"
    return ""
