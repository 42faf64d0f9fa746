"""How what is not plain data leaves the student's process, and how the suite's objects enter."""

import builtins
import json
import sys
from collections import ChainMap, UserDict, UserList, UserString, abc
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from importlib import import_module
from types import MappingProxyType, ModuleType, TracebackType
from typing import Any

from autograder.execution.child.calls.lookup import Lookup
from autograder.execution.child.calls.suite_objects import Ask, suite_function, suite_object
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

# Not plain data, but equal to it.
_LIKE_PLAIN: tuple[tuple[Any, Callable[[Any], Any]], ...] = (
    (abc.KeysView | abc.ItemsView, set),
    (UserDict | ChainMap | MappingProxyType, dict),
    (UserList, list),
    (UserString, str),
)


class Exporter:
    lookup: Lookup
    targets: dict[str, Any]

    def __init__(self, plan: Plan, ask: Ask) -> None:
        self._plan, self._ask = plan, ask
        self.table = ObjectTable()
        self._exceptions = ExceptionValues(self.table, self._library_class)
        self._descriptions: dict[type, str] = {}
        self._exporting: set[int] = set()
        self.codec = Codec(plan["given"], self._module, self._export, self._adopt, links=Links(-1))

    def as_plain_data(self, value: Any) -> Any:
        """What an object holds, if it is built on plain data. It has no say in that."""
        for kind, convert in _LIKE_PLAIN:
            if isinstance(value, kind):
                return convert(value)
        data = self.codec.plain(value)
        return NotImplemented if data is None else self.codec.decode(data)

    def _export(self, value: Any) -> Message:
        kind = type(value)
        if (number := self.table.their_number(value)) is not None:
            return {"yours": number}
        if is_exception(value):
            return self._export_exception(value)
        if kind is TracebackType:
            return {"unseen": "a traceback"}
        if callable(value):
            if target := next((name for name, v in self.targets.items() if v is value), None):
                return {"target": target}
            if kind is type and (
                value in PLAIN_TYPES.values() or value.__module__ in self.codec.given
            ):
                return {"class": [value.__module__, value.__name__]}
        if kind not in self._descriptions:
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
        return json.dumps([kind.__name__, kind.__module__, special_methods_of(kind), methods[:100]])

    def _export_exception(self, error: Any) -> Message:
        if isinstance(error, type):
            return self._exceptions.export_class(error)
        if id(error) in self._exporting:
            return {"unseen": "the exception itself"}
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
            module, path = details
            mirror: Any = reduce(getattr, filter(None, path.split(".")), self._module(module))
        elif tag == "function":
            mirror = suite_function(self._ask, number, *details)
        else:
            module, name, methods = details
            kind = self._library_class(module, name) if module in self.codec.given else None
            mirror = suite_object(self._ask, number, name, methods, kind)
        return self.table.add_mirror(number, mirror)

    def _module(self, name: str) -> ModuleType:
        return given_module(name, self._plan) or import_module(name)

    def _library_class(self, module: str, name: str) -> type | None:
        if module in self.codec.given or module.partition(".")[0] in sys.stdlib_module_names:
            self._module(module)
        kind = getattr(sys.modules.get(module, builtins), "__dict__", {}).get(name)
        return kind if isinstance(kind, type) else None
