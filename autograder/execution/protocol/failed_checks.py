"""Work out from a failed test's exception which call it is about, and which values differed."""

import re
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from types import FrameType
from typing import Any

from autograder.execution.protocol.failed_line import FailedLine

_OF_TWO = re.compile(r"assert(Is|(Almost|Count|Dict|List|MultiLine|Sequence|Set|Tuple)?Equals?)")
_OF_ONE = {"assertTrue": True, "assertFalse": False, "assertIsNone": None}
_UNRAISED = re.compile(r"DID NOT RAISE.*?(\w{1,40})\W*$|(\w{1,40}) not raised")
_SAYING_NOTHING = ("False is not true", "True is not false")
_LIBRARIES = ("unittest", "_pytest", "numpy", "pandas")
_Blame = tuple[Any, tuple[Any, Any]]  # A call, with the student's value and the expected one.
_SHARED = (type(None), bool, int)  # Equal values of these are one object, so `is` proves little.


@dataclass(slots=True)
class FailedCheck:
    call: Any = None  # The call that it is about, or else the last one.
    compared: tuple[Any, Any] | None = None  # The student's value, and the expected one.
    unraised: str = ""  # The name of an exception that the test expected, but did not get.
    words: str = ""  # The author's own message, which replaces the grader's.
    advice: str = ""  # A message of the author's that is added to the grader's.
    detail: str = ""  # The message of a library, or of Python.


class Unequal(AssertionError):
    def __init__(self, actual: Any, expected: Any) -> None:
        self.actual, self.expected, self.args = actual, expected, ()


def expect(actual: Any, expected: Any, words: Callable[[], object] | None = None) -> None:
    """`assert a == b, words` is rewritten to call this, so that a failure keeps both values."""
    if not actual == expected:  # noqa: SIM201 - `==` is what the suite wrote.
        if words is None:
            raise Unequal(actual, expected)
        error = AssertionError(words())
        error.__context__ = Unequal(actual, expected)
        raise error


def read_failed_check(error: BaseException, calls: Sequence[Any]) -> FailedCheck:
    """`calls` are the test's calls of the student's code, oldest first."""
    steps = [*traceback.walk_tb(error.__traceback__)]
    frames = [frame for frame, _ in steps]
    own = [step for step in steps if _package(step[0]) not in (*_LIBRARIES, "autograder")]
    line = FailedLine(*(own or steps)[-1])
    failed = FailedCheck(calls[-1] if calls else None)
    text, name, compared = "", type(error).__name__, _kept_values(error)
    with suppress(ValueError):  # It may hold a number that is too long to write out.
        text = "" if compared else str(error).strip()
    if not compared and (check := _unittest_check(error, frames)):
        advice = check.f_locals.get("msg")
        if compared := _given_to(check, calls):
            text, failed.advice = "", advice if isinstance(advice, str) else ""
    elif not compared and (compared := _kept_values(error.__context__)):  # It has a message.
        error = error.__context__ or error
    if type(error) is AssertionError and calls and not compared:
        last = calls[-1]
        compared = next(((last.result, wanted) for wanted in line.wanted_of(last.name)), None)
    if compared:
        known = vars(error).get("call")
        blame = (known, compared) if known else _behind(compared, calls, line)
        failed.call, failed.compared = blame
    if unraised := _UNRAISED.match(text):
        failed.unraised = unraised[1] or unraised[2]
    elif name not in ("AssertionError", "Failed") and text:
        failed.detail = f"{name}: {text}"
    elif name == "Failed" or _has_the_authors_message(frames):
        failed.words = text
    elif text not in _SAYING_NOTHING:
        failed.detail = text
    return failed


def _has_the_authors_message(frames: Sequence[FrameType]) -> bool:
    """Whether the test raised the error itself, or by `self.fail`, and not inside a library."""
    if checks := _of_unittest(frames[-1:]):
        is_check = any(each.f_code.co_name.startswith("assert") for each in _of_unittest(frames))
        return checks[0].f_code.co_name == "fail" and not is_check
    return _package(frames[-1]) not in _LIBRARIES


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _kept_values(error: BaseException | None) -> tuple[Any, Any] | None:
    """The two values that a rewritten `assert a == b`, or `check_all`, stored in its error."""
    known = vars(error) if isinstance(error, AssertionError) else {}
    return (known["actual"], known["expected"]) if {"actual", "expected"} <= known.keys() else None


def _of_unittest(frames: Sequence[FrameType]) -> list[FrameType]:
    return [frame for frame in frames if frame.f_globals.get("__name__") == "unittest.case"]


def _unittest_check(error: BaseException, frames: Sequence[FrameType]) -> FrameType | None:
    """The frame of the `assert...` method that the test called."""
    checks = (each for each in _of_unittest(frames) if each.f_code.co_name.startswith("assert"))
    return next(checks, None) if type(error) is AssertionError else None


def _given_to(check: FrameType, calls: Sequence[Any]) -> tuple[Any, Any] | None:
    """The two values that a unittest check compared. `assertTrue` must be about the last call."""
    name, parameters = check.f_code.co_name, check.f_code.co_varnames
    one, other, *_ = (*map(check.f_locals.get, parameters[1:3]), None, None)
    if name in _OF_ONE:
        return (one, _OF_ONE[name]) if calls and one is calls[-1].result else None
    is_copy = type(one) is type(other) and isinstance(one, list | dict | set) and one == other
    is_about_values = _OF_TWO.fullmatch(name) and not (name == "assertIs" and is_copy)
    return (one, other) if is_about_values else None


def _behind(values: tuple[Any, Any], calls: Sequence[Any], line: FailedLine) -> _Blame:
    """The call to blame, and the two values with the student's first. A test may swap them."""
    side = line.students_side
    one, other = values[::-1] if side else values
    if line.is_kept_from_earlier(side or 0, {call.name for call in calls}):
        # Several calls may have returned this very `True`, and then none can be named.
        if makers := [call for call in calls if call.result is one and not call.error_name]:
            return makers[0] if len(makers) == 1 else None, (one, other)
    elif (call := _maker_of(one, calls)) is not None:
        return call, (one, other)
    if wrong := _first_wrong_item(one, other, calls) or _first_wrong_item(other, one, calls):
        return wrong
    maker = _maker_of(other, calls) if side is None else None
    if maker and type(other).__module__ == "builtins" and (other is not None or one):
        return maker, (other, one)
    earlier = [each for each in calls if each is not maker or other is None]
    return earlier[-1] if earlier else None, (one, other)


def _maker_of(value: Any, calls: Sequence[Any]) -> Any:
    """The call that returned this very value. A number may also come from `len(f(x))`, say."""
    for call in reversed(calls):
        if call.result is value and not call.error_name:
            return call
        if value is None or (type(value) in _SHARED and type(call.result) is not type(value)):
            break
    return None


def _first_wrong_item(actual: Any, expected: Any, calls: Sequence[Any]) -> _Blame | None:
    """In `[f(1), f(2)] == [a, b]` the last call may be right, and must not get the blame."""
    if type(actual) is type(expected) in (list, tuple) and len(actual) == len(expected):
        rows = [*zip(reversed(calls), actual[::-1], expected[::-1], strict=False)][::-1]
        if all(call.result is item for call, item, _ in rows):
            with suppress(Exception):  # The student's `!=` may raise, or no kept call be wrong.
                return next((call, (a, b)) for call, a, b in rows if a != b)
    return None
