"""What the tracer saw, joined to the student's syntax trees."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from autograder.base.records import SourceFile
from autograder.execution.host.failures import Place
from autograder.execution.protocol.wire import Message
from autograder.source.program import Program
from autograder.source.tree_nodes import all_nodes

MOST_ENTRIES = 1100
LONGEST_VALUE = 160
Function = ast.FunctionDef | ast.Lambda
Statement = ast.stmt | ast.ExceptHandler | ast.Lambda


class Value(NamedTuple):
    text: str
    type: str
    size: int | None  # A length, or a whole number itself.

    @property
    def is_cut(self) -> bool:
        return "…" in self.text

    @property
    def is_opaque(self) -> bool:
        """It is, or holds, an object that is shown by its type alone."""
        return "<" in self.text


@dataclass(eq=False, slots=True)
class Step:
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
        """Its syntax in reading order, without the statements that it holds."""
        return _parts(self.node)

    @property
    def untraced(self) -> set[str]:
        """The variables of its comprehensions, which hide others of their name."""
        targets = (part.target for part in self.parts if isinstance(part, ast.comprehension))
        return set(map(variable, all_nodes(*targets)))

    @property
    def known(self) -> dict[str, Value]:
        untraced = self.untraced
        return {name: value for name, value in self.before.items() if name not in untraced}

    def value_of(self, expression: ast.AST) -> Value | None:
        return self.before.get(variable(expression))


@dataclass(frozen=True, slots=True)
class Loop:
    """One run of a loop. Each round starts with the loop's own line."""

    node: ast.For | ast.While
    rounds: Sequence[Sequence[Step]]

    @property
    def start(self) -> Step:
        return self.rounds[0][0]

    @property
    def steps(self) -> list[Step]:
        return [step for each in self.rounds for step in each]


@dataclass(eq=False)
class Frame:
    """One call of a function of the student's."""

    file: SourceFile
    node: Function
    start: Mapping[str, Value]
    result: Value | None  # None if it raised, or the trace ends first.
    has_raised: bool
    steps: list[Step] = field(default_factory=list)

    @property
    def name(self) -> str:
        return getattr(self.node, "name", "lambda")

    @property
    def arguments(self) -> dict[str, Value]:
        names = (each.arg for each in all_nodes(self.node.args) if isinstance(each, ast.arg))
        return {name: self.start[name] for name in names if name in self.start and name != "self"}

    @property
    def returned_at(self) -> Step | None:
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
            if not (index and holds(step.node, self.steps[index - 1].node.lineno)):
                loops += filter(None, [loop_from(self.steps, index)])
        return loops


@dataclass(frozen=True)
class Trace:
    frames: Sequence[Frame]  # In the order in which they began.
    root: Frame  # The one that gave the answer.
    is_cut: bool
    varies: bool  # It depends on chance or on the clock.
    is_from_stand_in: bool  # Its error was raised in the reference.

    @property
    def steps(self) -> Iterator[Step]:
        return (step for frame in self.frames for step in frame.steps)

    @property
    def loops(self) -> Iterator[Loop]:
        return (loop for frame in self.frames for loop in frame.loops)

    @cached_property
    def stack(self) -> list[Step]:
        """The steps that were under way when it raised or was cut, outermost first."""
        stack, frame = [], self.root
        while frame.steps and (frame.result is None or (self.is_cut and frame is self.root)):
            stack.append(step := frame.steps[-1])
            if not step.calls:
                break
            frame = step.calls[-1]
        return stack


def read_trace(reply: Message, program: Program) -> Trace | None:
    """The reply is the student's to forge, so one of a wrong shape raises the usual errors."""
    frames: list[Frame] = []
    roots: list[Frame] = []
    steps_of: list[list[Step]] = []  # By the tracer's own numbers.
    room = MOST_ENTRIES
    for call in reply["calls"][:MOST_ENTRIES]:
        if (room := room - len(call["steps"])) < 0:
            raise ValueError("too many steps")
        frames.append(frame := _frame(call, program))
        steps_of.append(_add_steps(frame, call))
        caller = call["caller"]
        (steps_of[caller[0]][caller[1]].calls if caller else roots).append(frame)
    if not roots or not roots[-1].steps:
        return None
    raised = [call["raised"] for call in reply["calls"] if "raised" in call]
    is_cut, varies = bool(reply["is_cut"]), bool(reply["varies"])
    return Trace(frames, roots[-1], is_cut, varies, raised[-1:] == [True])


def _frame(call: Message, program: Program) -> Frame:
    (parsed,) = (each for each in program.files if each.file.path == call["path"])
    (top, *_) = (each for each in parsed.statements if holds(each, call["line"]))
    has_raised = "raised" in call and "result" not in call
    result = _value(call["result"]) if "result" in call else None
    alike = _functions(top)[call["name"], call["line"]]
    # Of the lambdas on one line, it is the innermost whose parameters are all there.
    fitting = [f for f in alike if all(each.arg in call["variables"] for each in f.args.args)]
    node = (fitting or alike)[-1]
    return Frame(parsed.file, node, _values(call["variables"]), result, has_raised)


def _add_steps(frame: Frame, call: Message) -> list[Step]:
    """A statement that spans lines, or holds a comprehension, is one step however it is seen."""
    variables, seen = frame.start, []
    by_line = _statements(frame.node)
    after_the_cut: list[Any] = [(call["last_line"], {})] if "last_line" in call else []
    for line, changes in [*call["steps"], *after_the_cut]:
        node = by_line.get(line, frame.node)
        is_own_round = isinstance(node, ast.While) and node.body[0].lineno == node.lineno
        if not frame.steps or frame.steps[-1].node is not node or is_own_round:
            frame.steps.append(Step(frame, node, variables))
        if changed := _values(changes):
            frame.steps[-1].changes |= changed
            variables = {**variables, **changed}
        seen.append(frame.steps[-1])
    return seen


def _values(values: Mapping[str, Any]) -> dict[str, Value]:
    return {name[:60]: _value(value) for name, value in values.items()}


def _value(value: Any) -> Value:
    text, kind, size = value
    text = str(text) if len(text) <= LONGEST_VALUE else f"{text[:LONGEST_VALUE]}…"
    return Value(text, str(kind)[:40], size if type(size) is int else None)


@lru_cache(maxsize=64)
def _functions(top: ast.stmt) -> dict[tuple[str, int], list[Function]]:
    found: dict[tuple[str, int], list[Function]] = {}
    for node in (node for node in all_nodes(top) if isinstance(node, Function)):
        found.setdefault((getattr(node, "name", "<lambda>"), _first_line(node)), []).append(node)
    return found


@lru_cache(maxsize=64)
def _statements(function: Function) -> dict[int, Statement]:
    """By line, the innermost statement, or of several that start on it the first."""
    by_line: dict[int, Statement] = {}
    for node in all_nodes(function):
        if isinstance(node, ast.stmt | ast.ExceptHandler) and node is not function:
            for line in range(node.lineno, (node.end_lineno or node.lineno) + 1):
                if line not in by_line or by_line[line].lineno != node.lineno:
                    by_line[line] = node
    return by_line


@lru_cache(maxsize=256)
def _parts(node: ast.AST) -> list[ast.AST]:
    parts = [node]
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.stmt | ast.ExceptHandler | ast.Lambda):
            parts += _parts(child)
    return parts


def _first_line(node: Statement) -> int:
    return min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))


def contains(node: ast.AST, *kinds: type) -> bool:
    return any(isinstance(each, kinds) for each in all_nodes(node))


def holds(node: Statement, line: int) -> bool:
    return _first_line(node) <= line <= (node.end_lineno or line)


def loop_from(steps: Sequence[Step], index: int) -> Loop | None:
    node = steps[index].node
    if not isinstance(node, ast.For | ast.While):
        return None
    rounds: list[list[Step]] = []
    for step in steps[index:]:
        if step.node is node:
            rounds.append([])
        elif not node.lineno <= step.node.lineno <= (node.body[-1].end_lineno or 0):
            break
        rounds[-1].append(step)
    return Loop(node, rounds)


def variable(expression: ast.AST | None) -> str:
    """`total` or `self.total`, as a trace names it; nothing for any other expression."""
    match expression:
        case ast.Name(id=name):
            return name
        case ast.Attribute(value=ast.Name(id="self"), attr=name):
            return f"self.{name}"
    return ""
