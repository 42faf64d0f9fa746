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
    CodeType,
    FunctionType,
    GenericAlias,
    MethodType,
    ModuleType,
    UnionType,
)
from typing import Any

_MOST_VALUES = 5000
_UNCHANGING = {type(None), bool, int, float, str, bytes, range, CodeType, GenericAlias, UnionType}
_SIZED = {str, bytes, list, dict, tuple, frozenset}
# The collector sees all that these hold, but for a dictionary's texts among its keys.
_HOLDERS = {list, dict, tuple, frozenset, CellType, partial, MethodType, BuiltinFunctionType}


class Snapshot:
    def __init__(self, roots: list[Any], own: Collection[str], fixed: Iterable[Any]) -> None:
        """`own` names the modules that a load makes anew. What is `fixed` is not looked into."""
        self._own, self._holders = own, list[Any]()
        self.is_complete = self._find(roots, set(map(id, fixed)))
        self._changeable = [each for each in self._holders if type(each) in (list, dict)]
        self._sizes, self._parts = self._look() if self.is_complete else ([], [])

    def holds(self, shared: Collection[int]) -> bool:
        """Whether nothing has changed. What is `shared` with the suite, by id, may do so unseen."""
        if not self.is_complete or (shared and any(id(e) in shared for e in self._changeable)):
            return False
        sizes, parts = self._look()
        return sizes == self._sizes and all(map(is_, parts, self._parts))

    def _look(self) -> tuple[list[int], list[Any]]:
        parts = [*get_referents(*self._holders), *chain(*self._changeable)]
        return [len(parts), *map(len, self._changeable)], parts

    def _find(self, values: list[Any], seen: set[int]) -> bool:
        """False on anything that may have state of its own, such as an iterator or an instance."""
        while values:
            holders = []
            for value in values:
                if (kind := type(value)) in _SIZED and len(value) > _MOST_VALUES:
                    return False  # To look into it, or to keep it, would take the student's memory.
                if kind in _UNCHANGING or id(value) in seen:
                    continue
                seen.add(id(value))
                if kind is FunctionType:  # Its module counts only if it is one of the roots.
                    seen.update((id(value.__globals__), id(value.__builtins__)))
                    vars(value)  # The first look makes it, which would count as a change.
                elif kind not in _HOLDERS:
                    if kind is ModuleType or self._is_from_a_library(value):
                        continue
                    return False
                holders.append(value)
            self._holders += holders
            if len(values := get_referents(*holders)) + len(seen) > _MOST_VALUES:
                return False
        return True

    def _is_from_a_library(self, value: Any) -> bool:
        if not issubclass(type(value), type):
            return type(value).__module__ in ("typing", "__future__")
        home = sys.modules.get(value.__module__) if value.__module__ not in self._own else None
        return getattr(home, value.__name__, None) is value
