"""All that loaded code holds, to tell later whether it is still as a new load would be."""

import sys
from collections.abc import Collection, Iterable
from functools import partial
from gc import get_referents
from itertools import chain
from operator import is_
from types import (
    BuiltinFunctionType,
    CellType,
    FunctionType,
    GenericAlias,
    MethodType,
    ModuleType,
    UnionType,
)
from typing import Any

_MOST_VALUES = 5000
_UNCHANGING = {type(None), bool, int, float, str, bytes, range, GenericAlias, UnionType}
_CONTAINERS = {list, dict, tuple, frozenset, CellType, partial, MethodType}


class Snapshot:
    def __init__(self, roots: Iterable[Any], own: Collection[str], fixed: Iterable[Any]) -> None:
        """`own` names the modules that a load makes anew. What is `fixed` is not looked into."""
        self._own, self._objects = own, list[Any]()
        self._is_complete = self._find([*roots], set(map(id, fixed)))
        self._parts = [*map(_parts, self._objects)] if self._is_complete else []

    def holds(self, shared: Collection[int]) -> bool:
        """Whether nothing has changed. What is `shared` with the suite, by id, may do so unseen."""
        if not self._is_complete or any(id(each) in shared for each in self._objects):
            return False
        parts = [*map(_parts, self._objects)]
        has_same_sizes = [*map(len, parts)] == [*map(len, self._parts)]
        return has_same_sizes and all(map(is_, chain(*parts), chain(*self._parts)))

    def _find(self, pending: list[Any], seen: set[int]) -> bool:
        """False on anything that may have state of its own, such as an iterator or an instance."""
        for value in pending:
            if (kind := type(value)) in _UNCHANGING or id(value) in seen:
                continue
            seen.add(id(value))
            if kind is FunctionType:
                pending += value.__closure__, value.__defaults__, value.__kwdefaults__, vars(value)
                self._objects.append(value)
            elif kind in _CONTAINERS:
                pending += _parts(value)
                self._objects.append(value)
            elif kind is ModuleType:
                if value.__name__ in self._own:
                    seen.add(id(vars(value).get("__builtins__")))
                    pending.append(vars(value))
            elif kind is BuiltinFunctionType:
                pending.append(value.__self__)
            elif not self._is_from_a_library(value):
                return False
            if len(pending) > _MOST_VALUES:
                return False
        return True

    def _is_from_a_library(self, value: Any) -> bool:
        if not issubclass(type(value), type):
            return type(value).__module__ in ("typing", "__future__")
        home = sys.modules.get(value.__module__) if value.__module__ not in self._own else None
        return getattr(home, value.__name__, None) is value


def _parts(value: Any) -> list[Any]:
    return [*value, *value.values()] if type(value) is dict else get_referents(value)
