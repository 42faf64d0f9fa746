"""Break a function on purpose, to see whether the student's tests notice."""

import copy
import functools
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum
from itertools import islice
from types import MemberDescriptorType
from typing import Any

from autograder.execution.child.loading.methods import members_of, spellings_of
from autograder.execution.protocol.plan import Plan
from autograder.execution.protocol.ways_to_break import (
    ALL_ALIKE,
    DO_NOTHING,
    LOSE_ITEM,
    NEVER_RAISE,
    NO_EFFECT,
    OTHER_CONTENT,
    OTHER_SHAPE,
    OTHER_STATE,
)


class Breaker:
    """Wraps the judged functions. It notes which ones a test calls directly, and can break one."""

    def __init__(self, plan: Plan) -> None:
        self._judged, self._plan = plan["judged"], plan
        self._depth = 0
        self.broken: tuple[str, ...] = ()  # A function, and the way in which it is broken.
        self.called: dict[str, list[str]] = {}  # Each function, and the ways that it can break.

    def wrap(self, target: str, value: Any) -> Any:
        if not isinstance(value, type):
            return self._wrap_function(target, value) if callable(value) else value
        methods = {name.partition(".")[2] for name in self._judged if name.startswith(f"{target}.")}
        members = members_of(value)
        for method in {"__init__", *methods}:
            for spelling in spellings_of(method, value, self._plan):
                if any(hasattr(members[spelling], mark) for mark in ("__code__", "cache_clear")):
                    wrapped = self._wrap_function(f"{target}.{method}", members[spelling])
                    setattr(value, spelling, wrapped)
        return value

    def _wrap_function(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        is_constructor = name.endswith(".__init__")

        @functools.wraps(function)
        def watched(*arguments: Any, **keywords: Any) -> Any:
            if self._depth:  # One judged function calls another, which is left as it is.
                return function(*arguments, **keywords)
            way = self.broken[1] if self.broken[:1] == (name,) else None
            if way == DO_NOTHING:
                return None
            self._depth += 1
            try:
                if way == NO_EFFECT:
                    with suppress(Exception):
                        arguments, keywords = copy.deepcopy((arguments, keywords))
                given = [*arguments, *keywords.values()]
                before = _fingerprint(given)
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
                self._note(name, OTHER_STATE)
                if way == OTHER_STATE:
                    _spoil_attributes(given[0], OTHER_CONTENT, 0)
                return result
            if callable(result):
                return self._wrap_function(name, result)
            has_changed = _fingerprint(given) != before
            self._note(name, *_ways_to_break(result, given, has_changed=has_changed))
            if way == LOSE_ITEM:
                for items in _sequences(given):
                    items.pop()
            return wrong(result, way) if way in (OTHER_CONTENT, OTHER_SHAPE, ALL_ALIKE) else result

        return watched

    def _note(self, name: str, *ways: str) -> None:
        if name in self._judged:
            known = self.called.setdefault(name, [])
            known += [way for way in ways if way not in known]


def _ways_to_break(result: Any, given: list[Any], *, has_changed: bool) -> Iterator[str]:
    yield from (DO_NOTHING,) if result is None else (OTHER_CONTENT, OTHER_SHAPE)
    if has_changed and result is not None:
        yield NO_EFFECT
    if (has_changed or result is None) and _sequences(given):
        yield LOSE_ITEM
    if isinstance(result, list | tuple | deque) and len(result) > 1:
        yield ALL_ALIKE


def _fingerprint(given: list[Any]) -> list[Any]:
    """The ids in the arguments, which show a change without running a student's `==`."""
    parts = _with_attributes(given)
    return [list(map(id, part)) if isinstance(part, list | deque) else id(part) for part in parts]


def _sequences(given: list[Any]) -> list[Any]:
    """The non-empty lists and deques among the arguments and their attributes."""
    found = {id(part): part for part in _with_attributes(given) if isinstance(part, list | deque)}
    return [items for items in found.values() if items]


def _with_attributes(values: list[Any]) -> list[Any]:
    return [*values, *(getattr(value, name) for value in values for name in _attributes(value))]


def wrong(value: Any, way: str | None, depth: int = 0) -> Any:
    """Another value of the same type. A truthy one stays truthy, so `assert f(x)` misses it."""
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
        if way == ALL_ALIKE:
            items = items[:1] * len(items)
        elif way == OTHER_CONTENT or depth:
            items = [wrong(item, way, depth + 1) for item in items] or [0]
        else:
            items = items[1:] or [*items, 0]
        is_record = hasattr(value, "_fields")
        return tuple.__new__(type(value), items) if is_record else type(value)(items)  # type: ignore[type-var]
    return _spoil_attributes(copy.copy(value), way, depth) if _attributes(value) else value


def _spoil_attributes(value: Any, way: str | None, depth: int) -> Any:
    for name in _attributes(value):
        object.__setattr__(value, name, wrong(getattr(value, name), way, depth + 1))
    return value


def _attributes(value: Any) -> list[str]:
    names = (*getattr(value, "__dict__", ()), *_slots(value.__class__))
    return [name for name in names if hasattr(value, name)]


@functools.cache
def _slots(kind: Any) -> list[str]:
    members = members_of(kind).items()
    return [name for name, member in members if isinstance(member, MemberDescriptorType)]
