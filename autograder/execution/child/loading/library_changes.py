"""Undo the student's patches of modules and classes, so that a second load patches them afresh."""

import sys
from types import CodeType, ModuleType
from typing import Any


class LibraryChanges:
    def __init__(self) -> None:
        self._replaced: list[tuple[Any, str, Any]] = []  # Owner, attribute and former value.

    def execute(self, statement: CodeType, names: dict[str, Any]) -> None:
        """Like `exec`, but note what it replaces in the modules and classes that it names."""
        named = (each for each in map(names.get, statement.co_names) if each is not sys)
        before = [(e, {**vars(e)}) for e in named if issubclass(type(e), ModuleType | type)]
        exec(statement, names)
        for owner, old in before:
            now = vars(owner)
            self._replaced += [(owner, n, v) for n, v in old.items() if now.get(n, v) is not v]

    def toggle(self) -> None:
        """Undo the changes. The next call makes them again."""
        replaced, self._replaced = self._replaced, []
        for owner, name, value in reversed(replaced):
            self._replaced.append((owner, name, vars(owner).get(name)))
            setattr(owner, name, value)
