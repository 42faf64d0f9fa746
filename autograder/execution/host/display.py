"""Write values as short text for a message."""

import reprlib
from collections import deque
from dataclasses import fields, is_dataclass
from enum import Enum
from typing import Any

MAX_LENGTH = 240
MAX_LENGTH_WITH_STAND_INS = 80


class _Short(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel = 3
        self.maxlist = self.maxtuple = self.maxdeque = self.maxset = 14
        self.maxstring = self.maxother = 200

    def repr1(self, x: Any, level: int) -> str:
        if hasattr(type(x), "_shown"):  # A proxy's `repr` would run the student's code.
            return str(x._shown())[: self.maxother]
        if isinstance(x, dict) and type(x) is not dict:
            return self.repr_dict(x, level)
        if isinstance(x, tuple) and hasattr(x, "_fields") and x.__module__.startswith("autograder"):
            return self.repr_tuple(x, level)
        return super().repr1(x, level)

    def repr_int(self, x: int, level: int) -> str:
        return repr(x) if abs(x) < 10**40 else "<a huge number>"


class _Typed(_Short):
    def repr1(self, x: Any, level: int) -> str:
        if hasattr(type(x), "_label"):
            return str(x._label())
        if isinstance(x, Enum):
            return f"{type(x).__name__}.{x.name}"
        if is_dataclass(x) and not repr(x).startswith(f"{type(x).__name__}("):
            parts = (self.repr1(getattr(x, each.name), level) for each in fields(x) if each.init)
            return f"{type(x).__name__}({', '.join(parts)})"
        return super().repr1(x, level)


_short, _typed = _Short().repr, _Typed().repr


def as_typed(value: Any) -> str:
    """Code that builds the value. Empty if its `repr` is such code, or the code is too long."""
    text = _typed(value)
    return text if len(text) <= MAX_LENGTH and text != _short(value) else ""


def shorten(value: Any, *, hides_long_text: bool = False) -> str:
    """Pass `hides_long_text` in a run with stand-ins, where a long text may hold the reference."""
    text = _short(value)
    limit = MAX_LENGTH_WITH_STAND_INS if hides_long_text else MAX_LENGTH
    if hides_long_text and len(text) > limit and ("'" in text or '"' in text):
        return f"<a long {type(value).__name__}>"
    return text if len(text) <= limit else f"{text[: limit - 3]}..."


def kind_of(value: Any) -> str:
    """Such as `a list`. In a run with stand-ins, a message says no more about a strange value."""
    if isinstance(value, bool) or value is None:
        return repr(value)
    if isinstance(value, int | float):
        return "a number"
    for base in (str, bytes, list, tuple, deque, set, dict):
        if isinstance(value, base):
            return "a string" if base is str else f"a {base.__name__}"
    return "an object"
