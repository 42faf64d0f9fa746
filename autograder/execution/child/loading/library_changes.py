"""What a load replaces in libraries and classes, so that a second load does not wrap it twice."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType, ModuleType
from typing import Any


class LibraryChanges:
    def __init__(self) -> None:
        self._others: list[tuple[Any, str, Any]] = []  # An owner, a name and its other value.

    @contextmanager
    def noted(self, statement: CodeType, names: dict[str, Any]) -> Iterator[None]:
        owners = (each for each in map(names.get, statement.co_names) if each is not sys)
        before = [(e, {**vars(e)}) for e in owners if issubclass(type(e), ModuleType | type)]
        yield
        for owner, old in before:
            now = vars(owner)
            self._others += [(owner, n, v) for n, v in old.items() if now.get(n, v) is not v]

    def swap(self) -> None:
        """Take them back or, the next time, make them again."""
        others, self._others = self._others, []
        for owner, name, value in reversed(others):
            self._others.append((owner, name, vars(owner).get(name)))
            setattr(owner, name, value)
