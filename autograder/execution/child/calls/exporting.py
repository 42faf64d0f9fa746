"""How what is not plain data leaves the student's process, and how the suite's functions enter."""

import builtins
import json
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any, NoReturn

from autograder.execution.child.calls.lookup import Lookup
from autograder.execution.child.loading.given_modules import given_module
from autograder.execution.child.loading.methods import members_of
from autograder.execution.protocol.codec import Codec
from autograder.execution.protocol.exception_values import (
    ExceptionValues,
    attributes_of,
    is_exception,
)
from autograder.execution.protocol.object_table import ObjectTable
from autograder.execution.protocol.operations import PLAIN_TYPES, special_methods_of
from autograder.execution.protocol.plan import Plan
from autograder.execution.protocol.sharing import Links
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
        self._exceptions = ExceptionValues(self.table, self._library_class)
        self._descriptions: dict[type, str] = {}
        self._exporting: set[int] = set()
        self.codec = Codec(
            plan["given"], self._module, self._export, self._adopt, refuse, Links(-1)
        )

    def _export(self, value: Any) -> Message:
        kind = type(value)
        if (number := self.table.their_number(value)) is not None:
            return {"yours": number}
        if is_exception(value):
            return self._export_exception(value)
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

    def _export_exception(self, error: Any) -> Message:
        if isinstance(error, type):
            return self._exceptions.export_class(error)
        if id(error) in self._exporting:
            return {"constant": "..."}  # It holds itself.
        self._exporting.add(id(error))
        try:
            content = self.codec.encode([error.args, attributes_of(error)])
        finally:
            self._exporting.remove(id(error))
        return self._exceptions.export(error, content)

    def _adopt(self, tag: str, content: Any) -> Any:
        if tag == "callee":
            return self.lookup.find(content)
        if tag == "yours":
            return self.table.own[content]
        if tag.startswith("exception"):
            return self._exceptions.adopt(tag, content, self.codec.decode)
        number, *details = content
        if number in self.table.mirrors:
            return self.table.mirrors[number]
        if tag == "named":
            return self.table.add_mirror(number, getattr(self._module(details[0]), details[1]))

        def function(*arguments: Any, **keywords: Any) -> Any:
            return self._call_back(number, arguments, keywords)

        function.__name__, function.__doc__ = details
        function.__qualname__ = function.__name__
        return self.table.add_mirror(number, function)

    def _module(self, name: str) -> ModuleType:
        return given_module(name, self._plan) or import_module(name)

    def _library_class(self, module: str, name: str) -> type | None:
        if module in self.codec.given or module.partition(".")[0] in sys.stdlib_module_names:
            self._module(module)
        kind = getattr(sys.modules.get(module, builtins), "__dict__", {}).get(name)
        return kind if isinstance(kind, type) else None
