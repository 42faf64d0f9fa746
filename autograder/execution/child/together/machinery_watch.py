"""Notice when the student's code, as it runs, reaches for the suite or changes how tests judge."""

import builtins
import operator
import os
import sys
from collections.abc import Collection, Iterator
from functools import cache
from types import FrameType, FunctionType
from typing import Any

# A suite may patch `len`, to forbid it or to count its calls.
globals()["__builtins__"] = {**vars(builtins)}

_EVENTS = {
    "open": "reads a file of the tests",
    "sys._getframe": "looks at the frames of its callers",
    "sys._current_frames": "looks at the frames of its callers",
    "gc.get_objects": "searches all of Python's objects",
    "gc.get_referrers": "searches all of Python's objects",
}
_JUDGING = (
    "pytest _pytest.runner _pytest.python _pytest.python:Function _pytest.runner:CallInfo"
    " _pytest.reports:TestReport _pytest.python_api:ApproxScalar _pytest.capture:CaptureFixture"
    " unittest:TestCase unittest.mock:NonCallableMock doctest doctest:OutputChecker builtins math"
    " numpy numpy.testing pandas.testing autograder.testing"
)
_last_seen: dict[str, dict[str, Any]] = {}
_watches: list["MachineryWatch"] = []  # An audit hook cannot be taken away again.


class MachineryWatch:
    """`own` gives the student's paths, by each name under which Python may know them."""

    def __init__(self, own: dict[str, str], suite: Collection[str], words: Collection[str]) -> None:
        self._own, self._suite = own, suite
        # Frames that the source asks for by name are judged on the trusted side.
        self._names_frames = "_getframe" in words or "currentframe" in words
        self._is_looking = False
        self.reached: dict[str, tuple[str, int]] = {}  # What it does, and where.
        _watches[:] = [self]
        _listen()

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self._is_looking or (event == "open" and not self._is_suite_file(*arguments)):
            return
        self._is_looking = True
        try:
            frame: FrameType | None = sys._getframe(2)
            if frame and frame.f_code.co_name == "currentframe":
                frame = frame.f_back
            # A file is opened by way of libraries. The rest they also do for their own ends.
            while event == "open" and frame and not self._is_known(frame.f_code.co_filename):
                frame = frame.f_back
            is_judged_already = event == "sys._getframe" and self._names_frames
            if frame and frame.f_code.co_filename in self._own and not is_judged_already:
                place = self._own[frame.f_code.co_filename], frame.f_lineno
                self.reached.setdefault(_EVENTS[event], place)
        finally:
            self._is_looking = False

    def _is_suite_file(self, path: Any, *_: Any) -> bool:
        name = os.fsdecode(path) if isinstance(path, str | bytes | os.PathLike) else ""
        return name.endswith(".py") and os.path.abspath(name) in self._suite

    def _is_known(self, file: str) -> bool:
        return file in self._own or file in self._suite

    def look_for_changes(self) -> None:
        """A function of the student's that stands where one of pytest's or Python's did."""
        for module, owner, name, value in changed_names():
            code = value.__code__ if type(value) is FunctionType else None
            if code and code.co_filename in self._own and _can_judge(module, name):
                where = self._own[code.co_filename], code.co_firstlineno
                self.reached.setdefault(f"replaces {owner}.{name}", where)


def changed_names() -> Iterator[tuple[str, str, str, Any]]:
    """The module, owner, name and value of each name that is new since the last look."""
    for place in _JUDGING.split():
        module, _, inner = place.partition(":")
        names = getattr(sys.modules.get(module), "__dict__", {})
        names = getattr(names.get(inner), "__dict__", {}) if inner else names
        before = _last_seen.get(place, {})
        if len(names) != len(before) or not all(map(operator.is_, names.values(), before.values())):
            now = _last_seen[place] = dict(names)
            new = (name for name in now if before.get(name) is not now[name])
            yield from ((module, inner or module, name, now[name]) for name in new)


def _can_judge(module: str, name: str) -> bool:
    """Students replace `input` or `math.sqrt` to try out their own code."""
    if module == "builtins":
        return name in globals()["__builtins__"] and name not in ("input", "print", "open")
    return module not in ("math", "numpy") or any(e in name for e in ("close", "equal", "abs"))


@cache
def _listen() -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _EVENTS:
            _watches[0].hear(event, arguments)

    sys.addaudithook(hook)
