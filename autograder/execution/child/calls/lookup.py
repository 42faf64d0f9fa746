"""Find what a suite refers to among the student's definitions."""

from typing import Any

from autograder.execution.child.loading.loader import Loader
from autograder.execution.child.loading.methods import members_of, spellings_of
from autograder.execution.protocol.object_table import ObjectTable
from autograder.execution.protocol.operations import OPERATIONS
from autograder.execution.protocol.plan import Plan


class NoSuchMethod(Exception):
    pass


class Lookup:
    def __init__(self, plan: Plan, loader: Loader, table: ObjectTable) -> None:
        self._plan, self._loader, self._table = plan, loader, table
        self._methods: dict[tuple[type, str], list[str]] = {}

    def find(self, reference: list[Any]) -> Any:
        """An operation, a target or an object's number; and perhaps the name of its method."""
        owner, *method = reference
        if owner is None:
            return OPERATIONS[method[0]][0]
        value = self._loader.values[owner] if isinstance(owner, str) else self._table.own[owner]
        if not method:
            return value
        kind = value if isinstance(value, type) else type(value)
        if spellings := self._spellings(kind, method[0]):
            return getattr(value, spellings[0])
        is_its_own = method[0] in getattr(value, "__dict__", ()) or hasattr(kind, "__getattr__")
        if is_its_own and callable(found := getattr(value, method[0], None)):
            return found
        raise NoSuchMethod(list(members_of(kind))[:200])

    def _spellings(self, kind: type, method: str) -> list[str]:
        if not self._methods.get((kind, method)):
            self._methods[kind, method] = spellings_of(method, kind, self._plan)
        return self._methods[kind, method]
