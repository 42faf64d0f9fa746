"""Read a failed assertion of `unittest` as the same record that a plain `assert` gives."""

import re
import traceback
from collections.abc import Sequence
from typing import Any

from autograder.execution.host.active import is_guarded
from autograder.execution.host.calls import Call
from autograder.execution.host.failures import Mismatch
from autograder.execution.host.proxies import lead_up

_OF_TWO = re.compile(r"assert(Is|(Almost|Count|Dict|List|MultiLine|Sequence|Set|Tuple)?Equals?)")
_OF_ONE = {"assertTrue": True, "assertFalse": False, "assertIsNone": None}


def from_unittest(error: BaseException, recent: Sequence[Call]) -> BaseException:
    """`recent` are the test's last calls. Any other error is given back as it is."""
    frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
    inside = [frame for frame in frames if frame.f_globals.get("__name__") == "unittest.case"]
    checks = [f for f in inside if f.f_code.co_name.startswith(("assert", "__exit__"))]
    if type(error) is not AssertionError or not checks:
        return error
    code, known = checks[0].f_code, checks[0].f_locals
    values = [known.get(name) for name in code.co_varnames[1:3]]
    if _OF_TWO.fullmatch(code.co_name) and not (code.co_name == "assertIs" and _are_alike(*values)):
        return _mismatch(values, recent)
    if code.co_name in _OF_ONE and recent and recent[-1].result is values[0]:
        return Mismatch(values[0], _OF_ONE[code.co_name], recent[-1])
    if unraised := re.match(r"(\w+) not raised", str(error)):
        return AssertionError(f"DID NOT RAISE {unraised[1]}")
    if is_guarded():  # Its text quotes whole values.
        return AssertionError()
    after = f"{lead_up(recent[-1]) or 'After '}{recent[-1].text}: " if recent else ""
    return AssertionError(f"{after}{error}")


def _are_alike(one: Any, other: Any) -> bool:
    return type(one) is type(other) and type(one) in (list, dict, set) and one == other


def _mismatch(values: list[Any], recent: Sequence[Call]) -> Mismatch:
    """`unittest` does not say which value is the student's, but one is a call's result."""
    for actual, expected in (values, values[::-1]):
        calls = reversed(recent) if actual is not None else list(recent)[-1:]
        if call := next((each for each in calls if each.result is actual), None):
            return Mismatch(actual, expected, call)
    return Mismatch(*values)
