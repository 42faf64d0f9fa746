"""Read from a failed assertion of `unittest` the two values that it compared."""

import re
import traceback
from types import FrameType
from typing import Any

_OF_TWO = re.compile(r"assert(Is|(Almost|Count|Dict|List|MultiLine|Sequence|Set|Tuple)?Equals?)")
_OF_ONE = {"assertTrue": True, "assertFalse": False, "assertIsNone": None}


def failed_check(error: BaseException) -> FrameType | None:
    """The frame of the `assert...` method that the test called."""
    frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
    inside = (frame for frame in frames if frame.f_globals.get("__name__") == "unittest.case")
    checks = (f for f in inside if f.f_code.co_name.startswith(("assert", "__exit__")))
    return next(checks, None) if type(error) is AssertionError else None


def compared_by_unittest(error: BaseException, result: Any = ...) -> tuple[Any, Any] | None:
    """`assertTrue` and its like count only if they were given `result`, that of the last call."""
    if not (check := failed_check(error)):
        return None
    name, parameters = check.f_code.co_name, check.f_code.co_varnames
    one, other, *_ = (*map(check.f_locals.get, parameters[1:3]), None, None)
    if name in _OF_ONE:
        return (one, _OF_ONE[name]) if one is result else None
    is_copy = type(one) is type(other) and isinstance(one, list | dict | set) and one == other
    return (
        (one, other) if _OF_TWO.fullmatch(name) and not (name == "assertIs" and is_copy) else None
    )
