"""An exception, or a place in the running code, as plain data."""

import errno
import signal
import traceback
from dis import opname
from types import FrameType

from autograder.execution.protocol.wire import Message

Frames = list[tuple[str, int]]
MOST_CHARACTERS = 20_000  # Of an exception's text.
_refused_writes: set[int] = set()


def watch_file_size() -> None:
    """NumPy and SQLite report a write past the limit without its `errno`, so note the signal."""
    if number := getattr(signal, "SIGXFSZ", None):
        signal.signal(number, lambda number, _: _refused_writes.add(number))


def describe(error: BaseException) -> Message:
    kind = type(error)
    try:
        text = str(error)[:MOST_CHARACTERS]
    except Exception:
        text = ""
    return {
        "name": kind.__name__,
        "base": next(base.__name__ for base in kind.__mro__ if base.__module__ == "builtins"),
        "kinds": [f"{base.__module__}.{base.__name__}" for base in kind.__mro__],
        "text": text,
        "errno": _error_number(error),
        "frames": frames_of(error),
    }


def is_out_of_memory(error: BaseException) -> bool:
    """False for a `raise MemoryError` in the code, as for a stack that is full."""
    step = error.__traceback__
    while step and step.tb_next:
        step = step.tb_next
    is_by_hand = step and opname[step.tb_frame.f_code.co_code[step.tb_lasti]] == "RAISE_VARARGS"
    return isinstance(error, MemoryError) and not is_by_hand


def _error_number(error: BaseException) -> int | None:
    """The `errno` of an `OSError`, even if the code caught it and raised another error."""
    if type(error) is RuntimeError and error.args == ("can't start new thread",):
        return errno.EAGAIN
    numbers = (each.errno for each in (error, error.__context__) if isinstance(each, OSError))
    # Code that reads a file which was cut short may fail much later.
    is_unrelated = isinstance(error, AssertionError | NameError | NotImplementedError)
    too_large = errno.EFBIG if _refused_writes and not is_unrelated else None
    return next((number for number in numbers if type(number) is int), too_large)


def frames_of(error: BaseException) -> Frames:
    """File and line of each frame, outermost first. The host picks out the student's."""
    steps = traceback.walk_tb(error.__traceback__)
    return _distinct([(frame.f_code.co_filename, line) for frame, line in steps])


def frames_at(frame: FrameType | None) -> Frames:
    steps = reversed(list(traceback.walk_stack(frame))) if frame else ()
    return _distinct([(each.f_code.co_filename, line) for each, line in steps])


def _distinct(frames: Frames) -> Frames:
    return list(dict.fromkeys(reversed(frames)))[:100][::-1]
