"""Copy and describe the values of a logged call, for the host's message."""

import re
from collections import Counter, OrderedDict, defaultdict, deque
from contextlib import suppress
from enum import Enum
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any, NoReturn

from autograder.execution.child.loading import given_modules
from autograder.execution.child.unpatched_builtins import use_unpatched_builtins
from autograder.execution.protocol.codec import Codec
from autograder.execution.protocol.wire import Message

use_unpatched_builtins(globals())

MAX_ITEMS = 1000
MAX_CHARACTERS = 5000
_MAX_WRITTEN_ITEMS = 100_000
_COPIED = (list, dict, set, deque, bytearray, Counter, defaultdict, OrderedDict)
_ARRAYS = ("ndarray", "DataFrame", "Series")
_SCALARS = (str, bytes, int, float, bool, type(None))


def _not_plain(*_: object) -> NoReturn:
    raise TypeError


_codec = Codec(given_modules.loaded, _not_plain, _not_plain, _not_plain, _not_plain)


def copied(value: Any, depth: int = 2) -> Any:
    """A copy of an argument, as the call may change it. A large one would be too slow to copy."""
    kind = type(value)
    if kind not in _COPIED and not (kind.__name__ in _ARRAYS and hasattr(value, "size")):
        return value
    if (len(value) if kind in _COPIED else value.size) > MAX_ITEMS:
        return value
    if depth > 1 and kind is list and value and type(value[0]) in _COPIED:
        return [copied(each, 1) for each in value[:50]] + value[50:]
    if depth > 1 and kind is dict and len(value) < 50:
        return {key: copied(each, 1) for key, each in value.items()}
    return value.copy()


def described_value(value: Any, *, may_run_code: bool = True) -> Message:
    """A value's text and type, and if it is plain data, the value itself.

    After a time-out, run no `__repr__` of the student's: it may be what hangs.
    """
    is_data = is_plain(value)
    text = _text_of(value, may_run_code=may_run_code or is_data)
    described = {"text": text[:MAX_CHARACTERS], "kind": type(value).__name__}
    if is_data and len(text) < MAX_CHARACTERS:
        with suppress(BaseException):  # The test may have patched a built-in to fail.
            described["data"] = _codec.encode(value)
    return described


def _text_of(value: Any, *, may_run_code: bool) -> str:
    kind: Any = type(value)
    with suppress(Exception):
        if kind in (FunctionType, MethodType, BuiltinFunctionType) or issubclass(kind, type):
            is_nameless = value.__name__ == "<lambda>" or kind is MethodType
            return "<a function>" if is_nameless else str(value.__name__)
        if issubclass(kind, Enum):
            return f"{kind.__name__}.{value.name}"
        if kind in (list, tuple, set, dict) and len(value) > _MAX_WRITTEN_ITEMS:
            return f"<a {kind.__name__} of {len(value)} items>"
        if kind.__repr__ is not object.__repr__ and may_run_code:
            return re.sub(r"(?<=Mock)(.*?) id='\d+'", r"\1", repr(value)[:MAX_CHARACTERS])
    return f"<{kind.__name__} object>"


def is_plain(value: Any, depth: int = 6) -> bool:
    """Whether it is small, and made only of built-in values and those of the given modules."""
    kind = type(value)
    if kind not in (*_COPIED, tuple):
        return kind in _SCALARS or kind.__module__ in given_modules.loaded
    parts = value.items() if isinstance(value, dict) else value
    is_small = depth > 0 and len(value) <= MAX_ITEMS
    return is_small and all(is_plain(each, depth - 1) for each in parts)
