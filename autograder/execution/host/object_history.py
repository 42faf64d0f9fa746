"""What a suite has done to one of the student's objects, for a message about it."""

from itertools import groupby

from autograder.execution.host.calls import Call
from autograder.execution.host.proxies import FunctionHandle, Handle, Method, Operation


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
    if not isinstance(owner, Handle) or not owner._history or owner._maker is None:
        return ""
    earlier = next((i for i, each in enumerate(owner._history) if each is call), None)
    texts = (each.text for each in owner._history[:earlier])
    runs = [(text, len(list(repeats))) for text, repeats in groupby(texts)]
    steps = [text if count == 1 else f"{text} {count} times" for text, count in runs]
    if len(steps) > 5:
        steps = [*steps[:2], f"{len(steps) - 4} more steps", *steps[-2:]]
    return f"After {', '.join([f'{owner._label()} = {owner._maker.text}', *steps])}: "
