"""Broken versions of a function: a wrong value of the right type on every call."""

import copy
import functools
from collections import deque
from collections.abc import Callable, Collection, Iterator
from enum import Enum
from itertools import islice
from typing import Any

from autograder.bridge.plan import Plan
from autograder.runner.methods import members_of, spellings_of

# Two ways to be wrong, so that `total <= 21` and `len(deck) == 52` are both honest tests.
OTHER_CONTENT, OTHER_SHAPE = "content", "shape"
# For a function that returns nothing, and for a constructor that should refuse its arguments.
DO_NOTHING, NEVER_RAISE = "nothing", "silent"


class Saboteur:
    """Wraps the judged functions, notes which ones a test calls itself, and breaks one."""

    def __init__(self, judged: Collection[str], plan: Plan) -> None:
        self._judged, self._plan = judged, plan
        self._depth = 0
        self.broken: tuple[str, ...] = ()  # A function, and the way in which it is broken.
        self.called: dict[str, list[str]] = {}  # Each function, and the ways that it can break.

    def adopt(self, target: str, value: Any) -> Any:
        if not isinstance(value, type):
            return self._wrap(target, value) if callable(value) else value
        methods = {name.partition(".")[2] for name in self._judged if name.startswith(f"{target}.")}
        members = members_of(value)
        for method in {"__init__", *methods}:
            for spelling in spellings_of(method, value, self._plan):
                if hasattr(members[spelling], "__code__"):
                    setattr(value, spelling, self._wrap(f"{target}.{method}", members[spelling]))
        return value

    def _wrap(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        is_constructor = name.endswith(".__init__")

        @functools.wraps(function)
        def watched(*arguments: Any, **keywords: Any) -> Any:
            if self._depth:
                return function(*arguments, **keywords)
            way = self.broken[1] if self.broken[:1] == (name,) else None
            if way == DO_NOTHING:
                return None
            self._depth += 1
            try:
                result = function(*arguments, **keywords)
                if isinstance(result, Iterator):
                    result = iter(list(islice(result, 10_000)))
            except Exception:
                self._note(name, NEVER_RAISE)
                if way is None:
                    raise
                return None if is_constructor else 0
            finally:
                self._depth -= 1
            if is_constructor:
                return result
            if callable(result):
                return self._wrap(name, result)
            self._note(name, *((DO_NOTHING,) if result is None else (OTHER_CONTENT, OTHER_SHAPE)))
            return wrong(result, way) if way in (OTHER_CONTENT, OTHER_SHAPE) else result

        return watched

    def _note(self, name: str, *ways: str) -> None:
        if name in self._judged:
            known = self.called.setdefault(name, [])
            known += [way for way in ways if way not in known]


def wrong(value: Any, way: str | None, depth: int = 0) -> Any:
    """Another value of the same type. What is true stays true, so `assert f(x)` is no test."""
    if depth > 4:
        return value
    if isinstance(value, Enum):
        members = list(type(value))
        return members[members.index(value) - 1]
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return abs(value) + 1000 if way == OTHER_CONTENT else -abs(value) - 1000
    if isinstance(value, str):
        return f"{value}?" if way == OTHER_CONTENT else "?" * (1 + (len(value) == 1))
    if isinstance(value, dict):
        return {key: wrong(item, way, depth + 1) for key, item in value.items()} or {0: 0}
    if isinstance(value, Iterator):
        return iter(wrong(list(value), way, depth))
    if isinstance(value, list | tuple | deque | set | frozenset):
        items = list(value)
        if way == OTHER_CONTENT or depth:
            items = [wrong(item, way, depth + 1) for item in items] or [0]
        else:
            items = items[1:] or [*items, 0]
        is_record = hasattr(value, "_fields")
        return tuple.__new__(type(value), items) if is_record else type(value)(items)  # type: ignore[type-var]
    return _wrong_object(value, way, depth)


def _wrong_object(value: Any, way: str | None, depth: int) -> Any:
    slots = [name for name, member in members_of(type(value)).items() if _is_slot(member)]
    names = [name for name in [*getattr(value, "__dict__", ()), *slots] if hasattr(value, name)]
    if not names:
        return value
    other = copy.copy(value)
    for name in names:
        object.__setattr__(other, name, wrong(getattr(value, name), way, depth + 1))
    return other


def _is_slot(member: object) -> bool:
    return type(member).__name__ == "member_descriptor"
