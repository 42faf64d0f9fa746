"""Notice when the student's running code reads the suite, or tampers with how tests judge."""

import operator
import os
import sys
from collections.abc import Collection, Iterator
from functools import cache
from types import FrameType, FunctionType
from typing import Any

from autograder.execution.child.unpatched_builtins import use_unpatched_builtins

use_unpatched_builtins(globals())

_EVENTS = {
    "open": "reads a file of the tests",
    "sys._getframe": "looks at the frames of its callers",
    "sys._current_frames": "looks at the frames of its callers",
    "gc.get_objects": "searches all of Python's objects",
    "gc.get_referrers": "searches all of Python's objects",
}
# The modules and classes whose functions decide whether a test passes.
_JUDGING = (
    "pytest _pytest.runner _pytest.python _pytest.python:Function _pytest.runner:CallInfo"
    " _pytest.reports:TestReport _pytest.python_api:ApproxScalar _pytest.capture:CaptureFixture"
    " unittest:TestCase unittest.mock:NonCallableMock doctest doctest:OutputChecker builtins math"
    " numpy numpy.testing pandas.testing autograder.testing"
)
_last_seen: dict[str, dict[str, Any]] = {}
_watches: list["MachineryWatch"] = []  # The current one, as an audit hook cannot be removed.


class MachineryWatch:
    """`own` maps the `co_filename`s of the student's code to the paths that they handed in."""

    def __init__(
        self,
        own: dict[str, str],
        suite: Collection[str],
        hidden_data: Collection[str],
        words: Collection[str],
    ) -> None:
        self._own, self._suite, self._hidden_data = own, suite, hidden_data
        # If the source names these, the host has already judged that use of frames.
        self._names_frames = "_getframe" in words or "currentframe" in words
        self._is_in_hook = False
        self.reached: dict[str, tuple[str, int]] = {}  # What the code did, with file and line.
        _watches[:] = [self]
        _add_audit_hook()

    def on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        what = self._opening(*arguments) if event == "open" else _EVENTS[event]
        if self._is_in_hook or not what:
            return
        self._is_in_hook = True
        try:
            frame: FrameType | None = sys._getframe(2)
            if frame and frame.f_code.co_name == "currentframe":
                frame = frame.f_back
            # Blame an `open` on the code that called the library. Other events count only if the
            # student's code raises them directly, as libraries do so too.
            while event == "open" and frame and not self._is_known(frame.f_code.co_filename):
                frame = frame.f_back
            is_judged_already = event == "sys._getframe" and self._names_frames
            if frame and frame.f_code.co_filename in self._own and not is_judged_already:
                place = self._own[frame.f_code.co_filename], frame.f_lineno
                self.reached.setdefault(what, place)
        finally:
            self._is_in_hook = False

    def _opening(self, path: Any, *_: Any) -> str:
        """What the code does by opening this path, if it is a file of the tests."""
        is_named = isinstance(path, str | bytes | os.PathLike)
        name = os.path.abspath(os.fsdecode(path)) if is_named else ""
        if name in self._hidden_data:  # Each by its name, as a test may hand the code its input.
            return f"opens the tests' {os.path.basename(name)}"
        return _EVENTS["open"] if name in self._suite else ""

    def _is_known(self, file: str) -> bool:
        return file in self._own or file in self._suite

    def check_for_patches(self) -> None:
        """Note each function of the student's that has replaced one of pytest's or Python's."""
        for module, owner, name, value in changed_names():
            code = value.__code__ if type(value) is FunctionType else None
            if code and code.co_filename in self._own and _can_sway_tests(module, name):
                where = self._own[code.co_filename], code.co_firstlineno
                self.reached.setdefault(f"replaces {owner}.{name}", where)


def changed_names() -> Iterator[tuple[str, str, str, Any]]:
    """The module, owner, name and value of each name that was set since the last call."""
    for place in _JUDGING.split():
        module, _, inner = place.partition(":")
        names = getattr(sys.modules.get(module), "__dict__", {})
        names = getattr(names.get(inner), "__dict__", {}) if inner else names
        before = _last_seen.get(place, {})
        if len(names) != len(before) or not all(map(operator.is_, names.values(), before.values())):
            now = _last_seen[place] = dict(names)
            new = (name for name in now if before.get(name) is not now[name])
            yield from ((module, inner or module, name, now[name]) for name in new)


def _can_sway_tests(module: str, name: str) -> bool:
    """Not every patch can: students replace `input` or `math.sqrt` to try out their code."""
    if module == "builtins":
        return name in globals()["__builtins__"] and name not in ("input", "print", "open")
    return module not in ("math", "numpy") or any(e in name for e in ("close", "equal", "abs"))


@cache
def _add_audit_hook() -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _EVENTS:
            _watches[0].on_event(event, arguments)

    sys.addaudithook(hook)
