"""What a suite has done to one of the student's objects, for a message about it."""

from itertools import groupby, takewhile

from autograder.execution.host.active import active_code
from autograder.execution.host.calls import Call
from autograder.execution.host.proxies import FunctionHandle, Handle, Method, Name, Operation


def _owner_of(call: Call) -> object:
    if isinstance(call.callee, Operation):
        return call.before[0]
    return call.callee._owner if isinstance(call.callee, Method) else None


def note_in_history(call: Call) -> None:
    owner = _owner_of(call)
    if isinstance(owner, Handle) and (call.result is None or _is_object(call.result)):
        owner._history.append(call)


def _is_object(value: object) -> bool:
    return isinstance(value, Handle) and not isinstance(value, FunctionHandle)


def lead_up(call: Call) -> str:
    """What had been done to the object before this call of its method, or nothing."""
    owner = _owner_of(call)
    if not isinstance(owner, Handle) or owner._maker is None:
        return ""
    done = [*takewhile(lambda each: each is not call, owner._history)]
    recent = takewhile(lambda each: each is not call, active_code().recent_calls)
    for last in [each for each in recent if not isinstance(each.callee, Operation)][-1:]:
        if isinstance(last.callee, Name) and any(each is owner for each in last.before):
            done.append(last)  # As `fill(box)`, which may have changed it.
    runs = [(text, len(list(repeats))) for text, repeats in groupby(each.text for each in done)]
    steps = [text if count == 1 else f"{text} {count} times" for text, count in runs]
    if len(steps) > 5:
        steps = [*steps[:2], f"{len(steps) - 4} more steps", *steps[-2:]]
    if owner._history:
        steps.insert(0, f"{owner._label()} = {owner._maker.text}")
    return f"After {', '.join(steps)}: " if steps else ""
