"""Find the line that caused a wrong answer, when it is not the line that returned it."""

import ast
import os
import re
from collections.abc import Iterator, Sequence

from autograder.base.records import Finding
from autograder.judging.failure_record import Failure
from autograder.judging.messages import finding_at
from autograder.judging.tracing.call_trace import Frame, Trace, TraceStep, name_of
from autograder.judging.tracing.replay import Replay
from autograder.source.shared_state import CHANGING_METHODS

# The text that a test's own message quotes, up to where it is cut short.
_QUOTED = re.compile(r"""(?<!expected )(?<!\w)(['"])(.+?)(?:\\n| ?\.\.\.|\1)""")
_REORDERING = {"sort", "reverse", "rotate"}


def causing_line(failure: Failure, replay: Replay) -> Finding | None:
    return _left_by_earlier_call(replay) or _printed_by(failure, replay.trace) or _stored_by(replay)


def remembered_names(replay: Replay) -> list[str]:
    """The variables that start with other values because of the earlier calls."""
    pairs = zip(replay.trace.frames, replay.alone.frames if replay.alone else (), strict=False)
    for frame, alone in pairs:
        if names := [name for name, value in frame.start.items() if alone.start.get(name) != value]:
            return names
    return []


def _left_by_earlier_call(replay: Replay) -> Finding | None:
    names = remembered_names(replay)
    for step in _latest_first(replay.before):
        if name := next((each for each in names if each in step.changes), ""):
            message = f"This line changes `{name}`, which keeps its value for the next call."
            return finding_at(step.place, message)
    return None


def _latest_first(traces: Sequence[Trace]) -> Iterator[TraceStep]:
    """Steps in reverse order. The steps inside a call come before the line that made the call."""

    def steps_of(frame: Frame) -> Iterator[TraceStep]:
        for step in reversed(frame.steps):
            for call in reversed(step.calls):
                yield from steps_of(call)
            yield step

    return (step for trace in reversed(traces) for step in steps_of(trace.root))


def _printed_by(failure: Failure, trace: Trace) -> Finding | None:
    """The line that printed the wrong text. Found by position, as the text may vary by run."""
    lines, offset = failure.printed.split("\n"), _first_wrong_letter(failure)
    if offset is None or sum(text.count("\n") for text, _ in trace.printed) != len(lines) - 1:
        return None
    number, column = failure.printed.count("\n", 0, offset), offset
    column -= failure.printed.rfind("\n", 0, offset) + 1
    output = "".join(text for text, _ in trace.printed).split("\n")
    offset = sum(len(each) + 1 for each in output[:number]) + min(column, len(output[number]))
    for text, place in trace.printed:
        if (offset := offset - len(text)) < 0:
            return finding_at(place, "This line printed the part that is wrong.")
    return finding_at(trace.printed[-1][1], "The output ended after this line.")


def _first_wrong_letter(failure: Failure) -> int | None:
    printed, actual, expected = failure.printed, failure.actual, failure.expected
    if not printed or (failure.is_compared and failure.call and actual is failure.call.result):
        return None
    if type(actual) is type(expected) is list and all(type(e) is str for e in actual + expected):
        actual, expected = "\n".join(actual), "\n".join(expected)
    if (
        isinstance(actual, str)
        and isinstance(expected, str)
        and (start := printed.find(actual)) >= 0
    ):
        return start + len(os.path.commonprefix([actual, expected]))
    quoted = _QUOTED.search(failure.message) if str(failure.cause) else None
    words = map(re.escape, quoted[2].split()) if quoted else ()
    found = quoted and re.search(r"(?m)^[ \t]*" + r"[ \t]+".join(words), printed)
    return found.start() if found else None


def _stored_by(replay: Replay) -> Finding | None:
    """If a getter returns a wrong value, blame the code that stored it."""
    getter = replay.trace.root
    name, is_count = _returned_attribute(getter)
    if not name or not replay.before or replay.before[-1].is_cut:
        return None
    last = replay.before[-1].root
    reports = f"`{getter.name}` only {'counts' if is_count else 'returns'} `{name}`"
    for step in _latest_first(replay.before[-1:]):
        if step.frame.file is getter.file and _changes(step, name, is_count):
            return finding_at(step.place, f"{reports}, and this line was the last to change it.")
    if last.file is not getter.file or name not in last.start:
        return None
    return finding_at(last.place, f"{reports}, which `{last.name}` did not change.")


def _returned_attribute(getter: Frame) -> tuple[str, bool]:
    """The attribute that a getter returns, if its name fits, and whether it returns the `len`."""
    body = [step.node for step in getter.steps]
    named = {n for n in getter.start if n.startswith("self.") and n[5:].strip("_") in getter.name}
    match body:
        case [ast.Return(ast.Call(ast.Name("len"), [ast.Attribute() as field]))]:
            value = getter.start.get(name_of(field))  # A string's length is not a count of items.
            is_meant = named <= {name_of(field)} and not (value and value.type == "str")
            return name_of(field) * is_meant, True
        case [ast.Return(ast.Attribute() as field)] if name_of(field) in named:
            return name_of(field), False
    return "", False


def _changes(step: TraceStep, name: str, is_count: bool) -> bool:
    """Judged from the source, as `self.cards = [card]` may leave a value that looks the same."""
    for part in step.parts:
        match part:
            case ast.Attribute(ctx=ast.Store()) if name_of(part) == name:
                return True
            case ast.Subscript(value=field, ctx=ast.Store() | ast.Del()) if name_of(field) == name:
                return not is_count or name in step.changes
            case ast.Attribute(value=field, attr=method) if name_of(field) == name:
                if method in CHANGING_METHODS and not (is_count and method in _REORDERING):
                    return True
    return False
