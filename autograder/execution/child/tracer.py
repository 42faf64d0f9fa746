"""Record the student's own lines during one call, with the variables that each changes."""

import inspect
import random
import sys
import traceback
from collections import deque
from collections.abc import Callable, Hashable, Iterable
from dis import opname
from itertools import islice
from types import FrameType, TracebackType
from typing import Any

from autograder.execution.protocol.wire import Message

MAX_STEPS = 1000
MAX_PRINTED = 2000
MAX_DEPTH = 40
MAX_SIZE = 2_000_000
SHOWN_ITEMS = 8
SHOWN_CHARACTERS = 40
_BRACKETS: dict[type, str] = {list: "[]", deque: "[]", tuple: "()"}
_BRACKETS |= {set: "{}", frozenset: "{}", dict: "{}"}
_DATA = (type(None), bool, int, float, str, *_BRACKETS)
_SAFE_MODULES = ("fractions", "decimal", "datetime")
# Code that mentions one of these may go another way on each run, even with `random` seeded.
_UNREPEATABLE = {"time", "now", "today", "urandom", "uuid4", "id", "Random", "SystemRandom"}
_UNREPEATABLE |= {"perf_counter", "monotonic", "getpid", "secrets", "default_rng"}


class TraceIsFull(BaseException):
    """Ends a call that is known to be endless, once enough of it has been recorded."""


class _OutputRecorder:
    def __init__(self, stream: Any, record: Callable[[str], None]) -> None:
        self.stream, self._record = stream, record

    def write(self, text: str) -> Any:
        self._record(str(text))
        return self.stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


class Tracer:
    """Call `seed` once, and then `start` and `stop` around each call."""

    def __init__(self, paths: Iterable[str], given: Iterable[str]) -> None:
        self._paths = set(paths)  # The student's files.
        self._printable = {*given, *_SAFE_MODULES}  # Modules whose `__repr__` may be run.
        self._texts: dict[int, tuple[object, str]] = {}

    def seed(self) -> None:
        random.seed(0)
        self._random_state = random.getstate()

    def start(self, is_endless: bool) -> None:
        self._calls: list[Message] = []
        self._open: list[int] = []  # The indexes of the calls that have not yet returned.
        self._steps, self._is_cut, self._varies = 0, False, False
        self._is_endless = is_endless
        self._printed: list[tuple[str, str, int]] = []
        sys.settrace(self._on_call)

    def stop(self) -> Message:
        sys.settrace(None)
        if isinstance(sys.stdout, _OutputRecorder):
            sys.stdout = sys.stdout.stream
        varies = self._varies or random.getstate() != self._random_state
        account = {"calls": self._calls, "printed": self._printed}
        return account | {"is_cut": self._is_cut, "varies": varies}

    def _note_output(self, text: str) -> None:
        frames = (each for each, _ in traceback.walk_stack(sys._getframe()))
        frame = next((each for each in frames if each.f_code.co_filename in self._paths), None)
        if frame and len(self._printed) < MAX_STEPS:
            self._printed.append((text[:MAX_PRINTED], frame.f_code.co_filename, frame.f_lineno))

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        code = frame.f_code
        if code.co_filename not in self._paths or self._is_cut:
            return None
        self._varies |= not _UNREPEATABLE.isdisjoint(code.co_names)
        is_function = code.co_flags & inspect.CO_OPTIMIZED and not code.co_name.endswith("comp>")
        if not is_function or code.co_flags & inspect.CO_GENERATOR or not self._take_step():
            return None
        caller = self._open[-1] if self._open else None
        known = self._variables(frame)
        steps: list[list[Any]] = []
        call: Message = {
            "path": code.co_filename,
            "name": code.co_name,
            "line": code.co_firstlineno,
            "caller": None if caller is None else [caller, len(self._calls[caller]["steps"]) - 1],
            "variables": known,
            "steps": steps,
        }
        self._open.append(len(self._calls))
        self._calls.append(call)

        def on_event(frame: FrameType, event: str, argument: Any) -> Any:
            nonlocal known
            is_ending = event == "exception" or (event == "return" and _is_returning(frame))
            if is_ending and steps and steps[-1][0] != frame.f_lineno:
                on_event(frame, "line", None)  # Python 3.14 may not announce the line after a loop.
            if self._is_cut:
                frame.f_trace_lines = False
                if event == "return" and caller is None and _is_returning(frame):
                    call.update(result=self._described(argument), last_line=frame.f_lineno)
            elif event == "exception":
                call["raised"] = _is_from_stand_in(argument[2])
            else:
                before, known = known, self._variables(frame)
                if steps:
                    steps[-1][1] = {k: v for k, v in known.items() if before.get(k) != v}
                if event == "return":
                    self._open.pop()
                    if _is_returning(frame):
                        call.pop("raised", None)
                        call["result"] = self._described(argument)
                elif self._take_step():
                    steps.append([frame.f_lineno, {}])
            return on_event

        return on_event

    def _take_step(self) -> bool:
        """Count a step, and say whether the trace has room for it."""
        if not isinstance(sys.stdout, _OutputRecorder):  # Each request resets `sys.stdout`.
            sys.stdout = _OutputRecorder(sys.stdout, self._note_output)
        self._steps += 1
        self._is_cut = self._steps > MAX_STEPS or len(self._open) > MAX_DEPTH
        if self._is_cut and self._is_endless:
            raise TraceIsFull
        return not self._is_cut

    def _variables(self, frame: FrameType) -> dict[str, tuple[str, str, int | None]]:
        """The locals, the attributes of `self`, and the plain globals that the code names."""
        outer = frame.f_globals
        named = {name: outer[name] for name in frame.f_code.co_names if name in outer}
        values = {name: value for name, value in named.items() if type(value) in _DATA}
        values.update(frame.f_locals)
        if "self" in values and type(values["self"]).__dictoffset__:
            attributes = object.__getattribute__(values["self"], "__dict__")
            values.update((f"self.{name}", value) for name, value in attributes.items())
        return {name: self._described(value) for name, value in islice(values.items(), 40)}

    def _described(self, value: Any) -> tuple[str, str, int | None]:
        """A value's text, its type's name and its size: its length, or an integer's own value."""
        kind, size = type(value), None
        if kind is int:
            size = value if value.bit_length() < 64 else None
            if value.bit_length() > MAX_SIZE:
                self._steps = MAX_STEPS
        elif kind in _BRACKETS or kind is str or kind is bytes:
            size = len(value)
            if size > MAX_SIZE:
                self._steps = MAX_STEPS
        is_error_class = kind is type and issubclass(value, BaseException)
        is_error = is_error_class or isinstance(value, BaseException)
        return self._text(value, 0), "exception" if is_error else kind.__name__, size

    def _text(self, value: Any, depth: int) -> str:
        """Runs none of the student's code, and shows no address. `…` marks what is left out."""
        kind = type(value)
        if kind is int:
            return repr(value) if value.bit_length() < 130 else "<a huge number>"
        if kind is str:
            return repr(value[:SHOWN_CHARACTERS]) + "…" * (len(value) > SHOWN_CHARACTERS)
        if kind in _BRACKETS:
            return self._container(value, depth) if depth < 3 else "…"
        if kind in _DATA or kind is range:
            return repr(value)
        if id(value) not in self._texts:
            text = "<function>" if inspect.isroutine(value) else f"<{kind.__name__}>"
            if inspect.isbuiltin(value) or kind is type:
                text = value.__name__
            elif kind.__module__ in self._printable and isinstance(value, Hashable):
                text = repr(value)[:SHOWN_CHARACTERS]
            self._texts[id(value)] = value, text  # Kept alive, or its id could be reused.
        return self._texts[id(value)][1]

    def _container(self, value: Any, depth: int) -> str:
        kind, most, depth = type(value), SHOWN_ITEMS >> (depth > 1), depth + 1
        if kind is dict:
            pairs = islice(value.items(), most)
            items = [f"{self._text(key, depth)}: {self._text(each, depth)}" for key, each in pairs]
        elif kind is set or kind is frozenset:
            items = sorted(self._text(item, depth) for item in islice(value, 100))[:most]
            if not items:
                return "set()"
        else:
            items = [self._text(item, depth) for item in islice(value, most)]
        if len(value) > most:
            items.append(f"… {len(value)} in all")
        opening, closing = _BRACKETS[kind][0], _BRACKETS[kind][1]
        text = opening + ", ".join(items) + "," * (kind is tuple and len(value) == 1) + closing
        return f"deque({text})" if kind is deque else text


def _is_returning(frame: FrameType) -> bool:
    """Whether it really returns. An exception that leaves it is a `return` event too."""
    return opname[frame.f_code.co_code[frame.f_lasti]].startswith("RETURN_")


def _is_from_stand_in(error_path: TracebackType) -> bool:
    names = (frame.f_globals.get("__name__") for frame, _ in traceback.walk_tb(error_path))
    return any(str(name).startswith("stand_in_") for name in names)
