"""A trace as a short table: the student's lines and what each did, with long loops folded."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache

from autograder.base.phrases import counted, cut_short
from autograder.base.private_details import without_private_details
from autograder.base.records import TraceRow
from autograder.execution.runner import quotable
from autograder.judging.tracing.call_trace import Frame, Trace, TraceStep, Value, loop_from, spans

FIRST_ROWS, LAST_ROWS = 11, 6
MOST_ROUNDS = 4
DEEPEST = 3
LONGEST_CODE = 90
LONGEST_EFFECT = 200
_COMMENT = re.compile(r"""\s#[^'"]{0,300}$""")  # With a quote after it, it may be in a string.


def step_table(
    trace: Trace, error: str, shows_values: bool, remembered: Collection[str] = ()
) -> tuple[TraceRow, ...]:
    """`error` names the exception that ended the call, if one did.

    `remembered` are variables that earlier calls have changed, whose first values are shown.
    """
    rows = list(_StepTable(trace, error, shows_values, remembered).of_frame(trace.root, 0))
    if trace.is_cut:
        return (*rows[:FIRST_ROWS], TraceRow("and so on"))
    if len(rows) > FIRST_ROWS + LAST_ROWS + 2:
        rows[FIRST_ROWS:-LAST_ROWS] = [TraceRow("more steps")]
    return tuple(rows)


class _StepTable:
    def __init__(
        self, trace: Trace, error: str, shows_values: bool, remembered: Collection[str]
    ) -> None:
        self._remembered = remembered
        self._trace, self._error, self._shows_values = trace, error, shows_values
        self._lines = cache(lambda text: text.split("\n"))

    def of_frame(self, frame: Frame, depth: int) -> Iterator[TraceRow]:
        named = {part.attr for step in frame.steps for part in step.parts if hasattr(part, "attr")}
        held = {k: v for k, v in frame.start.items() if k.startswith("self.") and k[5:] in named}
        held |= {k: v for k, v in frame.start.items() if k in self._remembered}
        if isinstance(frame.node, ast.FunctionDef):
            yield self._row(
                frame, frame.node.lineno, self._assignments(frame.arguments | held), depth
            )
        yield from self._of_steps(frame.steps, depth)
        if frame.result and not frame.returned_at and frame.name != "__init__":
            yield TraceRow("ends without a return, so it returns None", depth=depth)

    def _of_steps(self, steps: Sequence[TraceStep], depth: int) -> Iterator[TraceRow]:
        index = 0
        while index < len(steps):
            loop = loop_from(steps, index)
            if loop is None:
                yield from self._of_step(steps[index], depth)
                index += 1
                continue
            # The last round may be only the `for` or `while` line, which finds that it is done.
            kept = 1 + (len(loop.rounds[-1]) == 1)
            left_out = range(2, len(loop.rounds) - kept)
            for number, (first, *rest) in enumerate(loop.rounds):
                if number not in left_out or len(loop.rounds) - kept < MOST_ROUNDS:
                    yield from self._of_step(first, depth)
                    yield from self._of_steps(rest, depth)
                elif number == 2:
                    words = "many more rounds" if self._trace.is_cut else ""
                    yield TraceRow(words or counted(len(left_out), "more round"), depth=depth)
            index += len(loop.steps)

    def _of_step(self, step: TraceStep, depth: int) -> Iterator[TraceRow]:
        yield self._row(step.frame, step.node.lineno, self._effect(step), depth)
        calls = step.calls
        for number, call in enumerate(calls):
            is_all_the_work = len(calls) == len(step.frame.steps) == 1 and call.name != "lambda"
            if number in range(2, len(calls) - 1) and len(calls) > MOST_ROUNDS:
                if number == 2:
                    yield TraceRow(counted(len(calls) - 3, "more call"), depth=depth + 1)
            elif call.steps and (call.result is None or is_all_the_work) and depth < DEEPEST:
                yield from self.of_frame(call, depth + 1)
            else:
                given = ", ".join(_quoted(each.text) for each in call.arguments.values())
                code = f"{call.name}({given if self._shows_values else '...'})"
                if call.name == "lambda" and self._shows_values:
                    code = f"lambda, with {self._assignments(call.arguments) or 'no arguments'}"
                gives = call.result and call.name != "__init__" and self._returns(call.result)
                yield self._row(call, call.node.lineno, gives or "", depth + 1, code)

    def _effect(self, step: TraceStep) -> str:
        frame, node = step.frame, step.node
        own = step.untraced
        changes = {k: v for k, v in step.changes.items() if k not in own and v.type != "function"}
        effects = [self._assignments(frame.arguments if isinstance(node, ast.Lambda) else changes)]
        is_last = step is frame.steps[-1]
        if frame.result and step is frame.returned_at:
            effects.append(self._returns(frame.result))
        elif is_last and frame.result is None:
            is_innermost = self._trace.stack[-1:] == [step]
            effects.append(f"raises {self._error}" * bool(self._error and is_innermost))
        elif isinstance(node, ast.If | ast.While | ast.For) and node.body[0].lineno > node.lineno:
            following = None if is_last else frame.steps[frame.steps.index(step) + 1]
            enters = following is not None and spans(node.body[0], following.node.lineno)
            if not isinstance(node, ast.For):
                effects.append("true" if enters else "false")
            elif not enters:
                effects.append("no more items")
            elif (name := ast.unparse(node.target)) in step.before and not changes:
                effects.append(self._assignments({name: step.before[name]}))
        return "; ".join(filter(None, effects))

    def _returns(self, result: Value) -> str:
        return f"returns {_quoted(result.text)}" if self._shows_values else "returns"

    def _assignments(self, values: Mapping[str, Value]) -> str:
        pairs = (f"{_quoted(name)} = {_quoted(value.text)}" for name, value in values.items())
        return ", ".join(pairs) if self._shows_values else ""

    def _row(self, frame: Frame, line: int, effect: str, depth: int, code: str = "") -> TraceRow:
        file = frame.file
        code = code or _COMMENT.sub("", self._lines(file.text)[line - 1]).strip()
        code, effect = cut_short(code, LONGEST_CODE), cut_short(effect, LONGEST_EFFECT)
        code, effect = map(without_private_details, (code, effect))
        return TraceRow(effect, code, file.path, line, file.line_name(line), depth)


def _quoted(text: str) -> str:
    return quotable(text) or "…"
