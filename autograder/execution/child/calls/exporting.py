"""How what is not plain data leaves the student's process, and how the suite's functions enter."""

import json
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any, NoReturn

from autograder.execution.child.calls.lookup import Lookup
from autograder.execution.child.loading.given_modules import given_module, has_rebound_names
from autograder.execution.child.loading.methods import members_of
from autograder.execution.protocol.codec import Codec
from autograder.execution.protocol.object_table import ObjectTable
from autograder.execution.protocol.operations import PLAIN_TYPES, special_methods_of
from autograder.execution.protocol.plan import Plan
from autograder.execution.protocol.sharing import SharedContainers
from autograder.execution.protocol.wire import Message

# A handle cannot do all that a suite may ask of their numbers and arrays.
_OF_NUMBERS = ("fractions", "decimal", "numpy", "pandas", "sympy")
CallBack = Callable[[int, tuple[Any, ...], dict[str, Any]], Any]  # A function's number, arguments.


class Exporter:
    lookup: Lookup
    targets: dict[str, Any]

    def __init__(self, plan: Plan, call_back: CallBack, refuse: Callable[[str], NoReturn]) -> None:
        self._plan, self._call_back = plan, call_back
        self.table = ObjectTable()
        self._descriptions: dict[type, str] = {}
        self._functions: list[dict[str, Any]] = []  # The attributes of each of the suite's.
        self.codec = Codec(
            plan["given"], self._module, self._export, self._adopt, refuse, SharedContainers(-1)
        )

    def _export(self, value: Any) -> Message:
        kind = type(value)
        if (number := self.table.their_number(value)) is not None:
            return {"yours": number}
        if callable(value):
            if target := next((name for name, v in self.targets.items() if v is value), None):
                return {"target": target}
            if kind is type and (
                value in PLAIN_TYPES.values() or value.__module__ in self.codec.given
            ):
                return {"class": [value.__module__, value.__name__]}
        if kind not in self._descriptions:
            if hasattr(kind, "__float__") and kind.__module__.partition(".")[0] in _OF_NUMBERS:
                self.codec.refuse(kind.__name__)
            self._descriptions[kind] = self._describe(kind)
        hashed = None
        if '"__hash__"' in self._descriptions[kind]:  # It may be a key, or in a set.
            with suppress(Exception):
                hashed = hash(value)
        return {"handle": [self.table.number(value), self._descriptions[kind], hashed]}

    def _describe(self, kind: type) -> str:
        members = members_of(kind)
        methods = [
            name
            for name, member in members.items()
            if not name.startswith("__") and type(member).__name__ == "function"
        ]
        family = [f"{base.__module__}.{base.__name__}" for base in kind.__mro__]
        return json.dumps([kind.__name__, family, special_methods_of(kind), methods[:100]])

    def _adopt(self, tag: str, content: Any) -> Any:
        if tag == "callee":
            return self.lookup.find(content)
        if tag == "yours":
            return self.table.own[content]
        number, *details = content
        if number in self.table.mirrors:
            return self.table.mirrors[number]
        if tag == "named":
            return self.table.add_mirror(number, getattr(self._module(details[0]), details[1]))

        def function(*arguments: Any, **keywords: Any) -> Any:
            return self._call_back(number, arguments, keywords)

        function.__name__, function.__doc__ = details
        function.__qualname__ = function.__name__
        self._functions.append(vars(function))
        return self.table.add_mirror(number, function)

    def refuse_changed_copies(self) -> None:
        """The suite has its own copy of each given module and function, and would see no change."""
        if any(self._functions) or has_rebound_names():
            self.codec.refuse("change to a test's function or a given module")

    def _module(self, name: str) -> ModuleType:
        return given_module(name, self._plan) or import_module(name)
