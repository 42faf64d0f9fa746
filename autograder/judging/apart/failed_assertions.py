"""Read a failed assertion of `unittest`, or of another library, as that of a plain `assert`."""

import re
import traceback
from collections.abc import Sequence
from contextlib import suppress
from types import FrameType
from typing import Any

from autograder.execution.host.active import is_guarded
from autograder.execution.host.calls import Call
from autograder.execution.host.display import MAX_GUARDED_LENGTH
from autograder.execution.host.failures import Mismatch
from autograder.execution.host.object_history import lead_up
from autograder.execution.host.proxies import Name
from autograder.execution.plain_tests import pytest_outcome
from autograder.execution.protocol.unittest_checks import compared_by_unittest, failed_check
from autograder.judging.failure_record import check_named

_LIBRARIES = ("unittest", "_pytest", "numpy", "pandas")


def explained(error: BaseException, recent: Sequence[Call], test: str) -> BaseException:
    """`recent` are the test's last calls. Any other error is given back as it is."""
    if type(error) is Mismatch and not error.call:
        return _first_wrong_item(error.actual, error.expected, recent) or error
    if type(error) not in (AssertionError, pytest_outcome("fail")):
        return error
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    if is_guarded() and _may_quote_the_reference(str(error), frames):
        return error.__context__ if type(error.__context__) is Mismatch else AssertionError()
    if type(error) is not AssertionError:
        return error
    if values := compared_by_unittest(error, recent[-1].result if recent else ...):
        return _mismatch(values, recent)
    if failed_check(error) and (unraised := re.match(r"(\w+) not raised", str(error))):
        return AssertionError(f"DID NOT RAISE {unraised[1]}")
    text = str(error).strip()
    is_the_library_s = bool(frames) and _module_of(frames[-1]).partition(".")[0] in _LIBRARIES
    if is_the_library_s and (is_guarded() or text in ("False is not true", "True is not false")):
        text = ""  # It says nothing, or quotes whole values.
    if not recent or (text and not is_the_library_s):
        return error if text else AssertionError()
    call = recent[-1]
    if text:
        return AssertionError(f"{lead_up(call) or 'After '}{call.text}: {text}")
    if call.error_name:  # The test expected that, but it objects to the details.
        text = f"{call.text} raised {call.error_name}, which fails {check_named(test)}"
    return AssertionError(text) if text else AssertionError()


def _may_quote_the_reference(text: str, frames: Sequence[FrameType]) -> bool:
    """A suite's own long message, with values in it that did not go through `show`."""
    frame = next(each for each in reversed(frames) if _module_of(each) != "_pytest.outcomes")
    if _module_of(frame).partition(".")[0] in (*_LIBRARIES, "autograder"):
        return False
    is_vetted = "show" in frame.f_globals or text in frame.f_code.co_consts
    return len(text) > MAX_GUARDED_LENGTH and not is_vetted


def _module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _mismatch(values: tuple[Any, Any], recent: Sequence[Call]) -> Mismatch:
    """`unittest` does not say which value is the student's, but one is a call's result."""
    for actual, expected in (values, values[::-1]):
        calls = reversed(recent) if actual is not None else list(recent)[-1:]
        if call := next((each for each in calls if each.result is actual), None):
            return Mismatch(actual, expected, call)
        if wrong := _first_wrong_item(actual, expected, recent):
            return wrong
    return Mismatch(*values)


def _first_wrong_item(actual: Any, expected: Any, recent: Sequence[Call]) -> Mismatch | None:
    """In `[f(1), f(2)] == [a, b]` the last call may be right, and must not get the blame."""
    if type(actual) is type(expected) in (list, tuple) and len(actual) == len(expected):
        rows = [*zip(reversed(recent), actual[::-1], expected[::-1], strict=False)][::-1]
        if all(isinstance(call.callee, Name) and call.result is item for call, item, _ in rows):
            with suppress(Exception):  # The student's own `!=` may fail.
                return next(Mismatch(a, b, call) for call, a, b in rows if a != b)
    return None
