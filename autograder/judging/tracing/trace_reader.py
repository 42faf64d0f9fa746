"""Join the tracer's reply to the student's syntax trees."""

import ast
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from autograder.execution.runner import Message, Place
from autograder.judging.tracing.call_trace import (
    Frame,
    Function,
    Statement,
    Trace,
    TraceStep,
    Value,
    spans,
)
from autograder.source.bindings import first_line_of
from autograder.source.program import Program
from autograder.source.tree_nodes import all_nodes

MOST_ENTRIES = 1100
LONGEST_VALUE = 160


def read_trace(reply: Message, program: Program) -> Trace | None:
    """The student's code can forge the reply, so callers must expect any exception."""
    frames: list[Frame] = []
    roots: list[Frame] = []
    steps_of: list[list[TraceStep]] = []  # By the tracer's own numbers.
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
    printed = [
        (str(text), Place(file, line))
        for text, path, line in reply["printed"][:MOST_ENTRIES]
        if (file := program.file_at(path)) and 0 < line <= file.text.count("\n") + 1
    ]
    return Trace(frames, roots[-1], is_cut, varies, raised[-1:] == [True], printed)


def _frame(call: Message, program: Program) -> Frame:
    (parsed,) = (each for each in program.files if each.file.path == call["path"])
    (top, *_) = (each for each in parsed.statements if spans(each, call["line"]))
    has_raised = "raised" in call and "result" not in call
    result = _value(call["result"]) if "result" in call else None
    alike = _functions(top)[call["name"], call["line"]]
    # If one line has several lambdas, take the innermost whose parameters were all traced.
    fitting = [f for f in alike if all(each.arg in call["variables"] for each in f.args.args)]
    node = (fitting or alike)[-1]
    return Frame(parsed.file, node, _values(call["variables"]), result, has_raised)


def _add_steps(frame: Frame, call: Message) -> list[TraceStep]:
    """A statement is one step, even if it spans lines or the tracer reports it several times."""
    variables, seen = frame.start, []
    by_line = _statements(frame.node)
    after_the_cut: list[Any] = [(call["last_line"], {})] if "last_line" in call else []
    for line, changes in [*call["steps"], *after_the_cut]:
        node = by_line.get(line, frame.node)
        is_own_round = isinstance(node, ast.While) and node.body[0].lineno == node.lineno
        if not frame.steps or frame.steps[-1].node is not node or is_own_round:
            frame.steps.append(TraceStep(frame, node, variables))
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
        found.setdefault((getattr(node, "name", "<lambda>"), first_line_of(node)), []).append(node)
    return found


@lru_cache(maxsize=64)
def _statements(function: Function) -> dict[int, Statement]:
    """The innermost statement on each line. If several start on one line, the first."""
    by_line: dict[int, Statement] = {}
    for node in all_nodes(function):
        if isinstance(node, ast.stmt | ast.ExceptHandler) and node is not function:
            for line in range(node.lineno, (node.end_lineno or node.lineno) + 1):
                if line not in by_line or by_line[line].lineno != node.lineno:
                    by_line[line] = node
    return by_line
