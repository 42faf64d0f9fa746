"""Find what a suite refers to among the student's definitions."""

from types import ModuleType
from typing import Any

from autograder.execution.child.calls.patching import Patches, student_modules
from autograder.execution.child.loading.loader import Loader
from autograder.execution.child.loading.methods import members_of, spellings_of
from autograder.execution.protocol.object_table import ObjectTable
from autograder.execution.protocol.operations import OPERATIONS
from autograder.execution.protocol.plan import Plan
from autograder.exercise.model import loose


class NoSuchMethod(Exception):
    pass


class Lookup:
    def __init__(self, plan: Plan, loader: Loader, table: ObjectTable, patches: Patches) -> None:
        self._plan, self._loader, self._table, self._patches = plan, loader, table, patches
        self._methods: dict[tuple[type, str], list[str]] = {}
        self.operations: dict[str, Any] = {
            "patch": self._patch,
            "unpatch": self._unpatch,
            "global": self._global,
        }

    def find(self, reference: list[Any]) -> Any:
        """A target, a `module.name` or an object's number; and perhaps the name of its method."""
        owner, *method = reference
        if owner is None:
            return self.operations.get(method[0]) or OPERATIONS[method[0]][0]
        if not isinstance(owner, str):
            value = self._table.own[owner]
        elif "." in owner:
            module, name = owner.split(".")
            value = self._patches.original((module, name), self._global(module, name))
        else:
            value = self._loader.values[owner]
        if not method:
            return value
        kind = value if isinstance(value, type) else type(value)
        if spellings := self.spellings(kind, method[0]):
            return getattr(value, spellings[0])
        is_its_own = method[0] in getattr(value, "__dict__", ()) or hasattr(kind, "__getattr__")
        if is_its_own and callable(found := getattr(value, method[0], None)):
            return found
        raise NoSuchMethod(list(members_of(kind))[:200])

    def spellings(self, kind: type, method: str) -> list[str]:
        if not self._methods.get((kind, method)):
            self._methods[kind, method] = spellings_of(method, kind, self._plan)
        return self._methods[kind, method]

    def _places(self, module: str, name: str) -> list[tuple[ModuleType, str]]:
        """Where the student has a name, in whichever file and spelling. The best comes first."""
        targets = self._plan["targets"]
        spellings = [name, *(each for each in targets if targets[each] == name != each)]
        modules = sorted(student_modules(), key=lambda each: loose(each.__name__) != loose(module))
        places = [(each, word) for each in modules for word in spellings if word in vars(each)]
        if places and loose(places[0][0].__name__) == loose(module):
            return [place for place in places if place[0] is places[0][0]]
        return places

    def _global(self, module: str, name: str) -> Any:
        for owner, spelling in self._places(module, name):
            value = vars(owner)[spelling]
            target = self._loader.values.get(name)
            # Trying it out with `total = total(...)` costs nothing.
            return target if callable(target) and not callable(value) else value
        if name in self._loader.values:
            return self._loader.values[name]
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    def _patch(self, owner: Any, name: str, value: Any) -> None:
        """`owner` is a class or an object, or the name of a stub's module."""
        if isinstance(owner, str):
            places: Any = self._places(owner, name) or [(m, name) for m in student_modules()]
        else:
            kind = owner if isinstance(owner, type) else type(owner)
            places = [(owner, each) for each in self.spellings(kind, name)[:1] or [name]]
        self._patches.put(_key(owner, name), places, value)

    def _unpatch(self, owner: Any, name: str) -> None:
        if not self._patches.take_back(_key(owner, name)) and name in getattr(
            owner, "__dict__", ()
        ):
            delattr(owner, name)


def _key(owner: Any, name: str) -> tuple[Any, str]:
    return owner if isinstance(owner, str) else id(owner), name
