"""Record a run of the student's code for the page to step through: lines, variables and folds."""

import functools
import inspect
import itertools
import operator
import reprlib
import sys
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any

from autograder.delivery.browser.inside.work_folder import FOLDER
from autograder.execution.in_page.unwinding import monitoring

MOST_STEPS = 1000
_TOOL = 3
_NAMES = {"<module>": "the program", "<lambda>": "the lambda", "<genexpr>": "the generator"}
FoldFunction = Callable[[Any, Any], Any]


class Recorder:
    """Records the lines of `files`. With `suites`, it keeps only the first failing call there."""

    active: "Recorder | None" = None

    def __init__(self, files: Collection[str], suites: tuple[str, ...] = ()) -> None:
        self._files, self._suites = files, suites
        self._calls: dict[int, int] = {}  # By the id of its frame: a number for each call.
        self._numbers = itertools.count()
        self._is_new_call = self._is_new_case = self._has_failed = False
        self._clear()

    def _clear(self) -> None:
        self._steps: list[dict[str, object]] = []
        self._folds: list[list[list[str]]] = []  # For each fold, each step's inputs and result.
        self._open_folds: list[tuple[FrameType, int]] = []

    def recording(self) -> dict[str, object]:
        steps = self._steps if self._has_failed or not self._suites else []
        return {"steps": steps, "folds": self._folds, "isCut": len(steps) >= MOST_STEPS}

    @contextmanager
    def recording_lines(self) -> Iterator[None]:
        events = monitoring.events
        handlers = {events.PY_START: self._start, events.LINE: self._line, events.JUMP: self._jump}
        handlers |= {events.PY_RETURN: self._return, events.PY_UNWIND: self._unwind}
        monitoring.use_tool_id(_TOOL, "recorder")
        for event, handler in handlers.items():
            monitoring.register_callback(_TOOL, event, functools.partial(self._notice, handler))
        monitoring.restart_events()
        monitoring.set_events(_TOOL, sum(handlers))
        Recorder.active = self
        try:
            yield
        finally:
            Recorder.active = None
            monitoring.free_tool_id(_TOOL)

    def _notice(self, handler: Callable[..., None], code: CodeType, *details: Any) -> Any:
        if _file_of(code) in self._files:
            handler(sys._getframe(1), details[-1])
        elif not code.co_filename.endswith(self._suites):
            return None if handler == self._unwind else monitoring.DISABLE
        elif code.co_name.startswith("test") and not self._has_failed:
            self._has_failed, self._is_new_case = handler == self._unwind, True
            if handler == self._start:
                self._clear()
        return None

    def _start(self, frame: FrameType, offset: int) -> None:
        self._calls[id(frame)], self._is_new_call = next(self._numbers), True

    def _line(self, frame: FrameType, line: int) -> None:
        is_called = self._is_new_call and frame.f_code.co_name != "<module>"
        called = f"{_name(frame, 'The')} is called. " * is_called
        self._add(frame, lambda: f"{called}Line {line} is about to run.")

    def _jump(self, frame: FrameType, target: int) -> None:
        """A loop within one line, such as a comprehension, reports no new line."""
        lines = (line for start, end, line in frame.f_code.co_lines() if start <= target < end)
        if target <= frame.f_lasti and next(lines, None) == frame.f_lineno:
            self._add(
                frame, lambda: f"The loop in line {frame.f_lineno} has finished one iteration."
            )

    def _return(self, frame: FrameType, value: object) -> None:
        if frame.f_code.co_name == "<module>":
            self._leave(frame, lambda: "The program ends.")
        else:
            self._leave(frame, lambda: f"{_name(frame, 'The')} returns `{_shown(value)}`.")

    def _unwind(self, frame: FrameType, error: BaseException) -> None:
        is_own = isinstance(error, Exception | SystemExit)
        how = f"ends with `{type(error).__name__}`" if is_own else "is stopped"
        self._leave(frame, lambda: f"{_name(frame, 'The')} {how}.")

    def _leave(self, frame: FrameType, says: Callable[[], str]) -> None:
        self._add(frame, says)
        self._open_folds = [each for each in self._open_folds if each[0] is not frame]

    def _add(self, frame: FrameType, says: Callable[[], str]) -> None:
        self._is_new_call = False
        is_full = len(self._steps) >= MOST_STEPS and not self._is_new_case
        if is_full and not self._suites:
            monitoring.set_events(_TOOL, 0)  # From here on, the code runs at its full speed.
        if is_full or self._has_failed or not frame.f_lineno or self._is_loading(frame):
            return
        if self._is_new_case:
            self._is_new_case = False
            self._clear()
        fold = self._open_folds[-1][1] if self._open_folds else None
        self._steps.append(
            {
                "file": _file_of(frame.f_code),
                "line": frame.f_lineno,
                "says": says(),
                "call": self._calls.get(id(frame)),
                "owner": _name(frame, "the").strip("`"),
                "variables": _variables(frame),
                "fold": None if fold is None else [fold, len(self._folds[fold])],
            }
        )

    def _is_loading(self, innermost: FrameType) -> bool:
        """Whether a module is being imported, or a class defined."""
        return any(
            frame.f_code.co_name != "<module>" or frame.f_globals.get("__name__") != "__main__"
            for frame, _ in traceback.walk_stack(innermost)
            if _file_of(frame.f_code) in self._files
            if not frame.f_code.co_flags & inspect.CO_OPTIMIZED
        )

    def watched(self, step: FoldFunction, frame: FrameType) -> FoldFunction:
        """Wrap a fold's function to record each call. A built-in such as `max` has no lines."""
        if _file_of(frame.f_code) not in self._files or len(self._steps) >= MOST_STEPS:
            return step
        rounds: list[list[str]] = []
        self._open_folds.append((frame, len(self._folds)))
        self._folds.append(rounds)

        def noted(so_far: Any, item: Any) -> Any:
            if len(self._steps) >= MOST_STEPS:
                return step(so_far, item)
            before = [_shown(so_far), _shown(item)]
            rounds.append([*before, _shown(answer := step(so_far, item))])
            says = "The fold combines `{}` (its answer so far) with the item `{}`, and gets `{}`."
            self._add(frame, lambda: says.format(*rounds[-1]))
            return answer

        return noted


def watch_folds() -> None:
    """Replace `reduce` and `accumulate` with versions that report to the active recorder."""
    plain_reduce, plain_accumulate = functools.reduce, itertools.accumulate

    def watched(step: FoldFunction) -> FoldFunction:
        return Recorder.active.watched(step, sys._getframe(2)) if Recorder.active else step

    def reduce(step: FoldFunction, /, *arguments: Any, **keywords: Any) -> Any:
        return plain_reduce(watched(step), *arguments, **keywords)

    def accumulate(iterable: Any, func: FoldFunction | None = None, *, initial: Any = None) -> Any:
        return plain_accumulate(iterable, watched(func or operator.add), initial=initial)

    vars(functools)["reduce"] = functools.wraps(plain_reduce)(reduce)
    vars(itertools)["accumulate"] = functools.wraps(plain_accumulate, updated=())(accumulate)


def _file_of(code: CodeType) -> str:
    return code.co_filename.removeprefix(f"{FOLDER}/")


def _name(frame: FrameType, article: str) -> str:
    return _NAMES.get(name := frame.f_code.co_name, f"`{name}`").replace("the ", f"{article} ")


def _variables(frame: FrameType) -> list[tuple[str, str]]:
    is_top = frame.f_code.co_name == "<module>"
    return [
        (name, _shown(value))
        for name, value in frame.f_locals.items()
        if name.isidentifier() and not name.startswith("__")
        if not (is_top and (callable(value) or inspect.ismodule(value)))
    ][:30]


class _Values(reprlib.Repr):
    """Shows values briefly, without calling the student's `__repr__`, which may be unfinished."""

    def repr_dict(self, value: dict[Any, Any], level: int) -> str:
        pairs = itertools.islice(value.items(), self.maxlist * (level > 0))  # In its own order.
        texts = [f"{self.repr1(key, 0)}: {self.repr1(each, level - 1)}" for key, each in pairs]
        return "{" + ", ".join(texts + ["..."] * (len(value) > len(texts))) + "}"

    def repr_instance(self, value: Any, level: int) -> str:
        kind: Any = type(value)
        if inspect.isroutine(value):
            return f"<function {getattr(value, '__name__', '').strip('<>')}>"
        code = getattr(kind.__repr__, "__code__", None)
        is_own = code and not code.co_filename.startswith(("/lib/", "<"))
        if not (is_own or kind.__repr__ is object.__repr__):
            return super().repr_instance(value, level)
        fields = getattr(value, "__dict__", {}).items() if level > 0 else ()
        texts = (f"{name}={self.repr1(each, level - 1)}" for name, each in fields)
        return f"{kind.__name__}({', '.join(texts) if level > 0 else '...'})"


_values = _Values()
vars(_values).update(maxlevel=3, maxlist=12, maxtuple=12, maxset=12, maxstring=80, maxother=80)


def _shown(value: object) -> str:
    return _values.repr(value)[:400]
