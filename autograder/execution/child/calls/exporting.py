"""Send the student's objects to the host as handles, and find what the host refers to."""

import json
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any, NoReturn

from autograder.execution.child.loading.given_modules import given_module, has_rebound_names
from autograder.execution.child.loading.methods import members_of, spellings_of
from autograder.execution.protocol.codec import Codec
from autograder.execution.protocol.object_table import ObjectTable
from autograder.execution.protocol.operations import OPERATIONS, PLAIN_TYPES, special_methods_of
from autograder.execution.protocol.plan import Plan
from autograder.execution.protocol.sharing import SharedContainers
from autograder.execution.protocol.wire import Message

# A suite may do more with these libraries' numbers and arrays than a handle supports.
_NUMBER_LIBRARIES = ("fractions", "decimal", "numpy", "pandas", "sympy")
CallBack = Callable[[int, tuple[Any, ...], dict[str, Any]], Any]  # Calls a function by its number.


class NoSuchMethod(Exception):
    """Its argument lists the members that the class does have."""


class Exporter:
    targets: dict[str, Any]  # Those of the current load.

    def __init__(self, plan: Plan, call_back: CallBack, refuse: Callable[[str], NoReturn]) -> None:
        self._plan, self._call_back = plan, call_back
        self._table = ObjectTable()
        self._descriptions: dict[type, str] = {}
        self._spellings: dict[tuple[type, str], list[str]] = {}  # By class and method.
        self._callback_attributes: list[dict[str, Any]] = []  # The `__dict__` of each callback.
        self.codec = Codec(
            plan["given"], self._module, self._export, self._adopt, refuse, SharedContainers(-1)
        )

    def find(self, reference: list[Any]) -> Any:
        """`reference` is `[None, operation]`, or a target or handle with perhaps a method."""
        owner, *method = reference
        if owner is None:
            return OPERATIONS[method[0]][0]
        value = self.targets[owner] if isinstance(owner, str) else self._table.own[owner]
        return self._method(value, method[0]) if method else value

    def _method(self, value: Any, name: str) -> Any:
        kind = value if isinstance(value, type) else type(value)
        if not self._spellings.get((kind, name)):
            self._spellings[kind, name] = spellings_of(name, kind, self._plan)
        if spellings := self._spellings[kind, name]:
            return getattr(value, spellings[0])
        may_have_it = name in getattr(value, "__dict__", ()) or hasattr(kind, "__getattr__")
        if may_have_it and callable(found := getattr(value, name, None)):
            return found
        raise NoSuchMethod(list(members_of(kind))[:200])

    def _export(self, value: Any) -> Message:
        kind = type(value)
        if (number := self._table.their_number(value)) is not None:
            return {"yours": number}
        targets = self.targets.items() if callable(value) else ()
        if target := next((name for name, each in targets if each is value), None):
            return {"target": target}
        if kind is type and (value in PLAIN_TYPES.values() or value.__module__ in self.codec.given):
            return {"class": [value.__module__, value.__name__]}
        if kind not in self._descriptions:
            package = str(kind.__module__).partition(".")[0]
            if hasattr(kind, "__float__") and package in _NUMBER_LIBRARIES:
                self.codec.refuse(kind.__name__)
            self._descriptions[kind] = self._describe(kind)
        hashed = None
        # The host needs the hash for a key or a set item.
        if '"__hash__"' in self._descriptions[kind]:
            with suppress(Exception):
                hashed = hash(value)
        return {"handle": [self._table.number(value), self._descriptions[kind], hashed]}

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
        """Turn a reference from the host into an object. A suite's function becomes a callback."""
        if tag == "callee":
            return self.find(content)
        if tag == "yours":
            return self._table.own[content]
        number, *details = content
        if number in self._table.mirrors:
            return self._table.mirrors[number]
        if tag == "named":
            return self._table.add_mirror(number, getattr(self._module(details[0]), details[1]))

        def function(*arguments: Any, **keywords: Any) -> Any:
            return self._call_back(number, arguments, keywords)

        function.__name__, function.__doc__ = details
        function.__qualname__ = function.__name__
        self._callback_attributes.append(vars(function))
        return self._table.add_mirror(number, function)

    def refuse_changed_copies(self) -> None:
        """Given modules and callbacks are copies here, so the suite would miss a change to one."""
        is_for_a_hint = self._plan["runs_together"]  # Then no verdict depends on this call.
        if not is_for_a_hint and (any(self._callback_attributes) or has_rebound_names()):
            self.codec.refuse("change to a test's function or a given module")

    def _module(self, name: str) -> ModuleType:
        return given_module(name, self._plan) or import_module(name)
