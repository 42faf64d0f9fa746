"""Send the suite's functions to a student's process, and receive handles for its objects."""

import importlib
import inspect
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

from autograder.execution.host.calls import Call
from autograder.execution.host.handle_classes import handle_class
from autograder.execution.host.proxies import Name, Proxy
from autograder.execution.protocol.codec import Codec
from autograder.execution.protocol.object_table import ObjectTable
from autograder.execution.protocol.operations import PLAIN_TYPES, SPECIAL_METHODS
from autograder.execution.protocol.wire import Message
from autograder.source.definitions import module_name
from autograder.source.program import Program

# Both processes have these modules, so their functions are sent by name and need no callback.
_SHARED_MODULES = ("builtins", "collections", "math", "_operator")


class RemoteObjects:
    def __init__(
        self, session: object, program: Program, refuse: Callable[[str], NoReturn]
    ) -> None:
        self._session, self._exercise = session, program.exercise
        self._given = frozenset(module_name(file) for file in program.exercise.given)
        self._asked_for = frozenset(program.handout.methods & SPECIAL_METHODS)
        self._table = ObjectTable()
        self.codec = Codec(
            self._given,
            importlib.import_module,
            self._export,
            self._adopt,
            lambda what: refuse(f"a test hands a {what} to the student's code"),
        )
        self.callbacks: dict[int, Callable[..., Any]] = {}  # The suite's functions, by number.
        self.references_sent = 0
        self.current_call: Call | None = None  # Each new handle remembers the call that made it.

    def _export(self, value: Any) -> Message:
        self.references_sent += 1
        if issubclass(type(value), Proxy):
            return {"callee": value._reference()}
        if (number := self._table.their_number(value)) is not None:
            return {"yours": number}
        module, name = getattr(value, "__module__", ""), getattr(value, "__name__", "function")
        is_shared = module in _SHARED_MODULES or module in self._given
        if is_shared and getattr(sys.modules[module], name, None) is value:
            return {"named": [self._table.number(value), module, name]}
        if not (inspect.isroutine(value) or type(value) is partial) or _has_attributes(value):
            self.codec.refuse(type(value).__name__)
        self.callbacks[number := self._table.number(value)] = value
        return {"function": [number, name, value.__doc__]}

    def _adopt(self, tag: str, content: Any) -> Any:
        if tag == "yours":
            return self._table.own[content]
        if tag == "target":
            return Name(self._exercise.targets[content].name)
        if tag == "class":
            module, name = content
            kind = vars(sys.modules[module])[name] if module in self._given else PLAIN_TYPES[name]
            if not isinstance(kind, type) or kind.__module__ != module:
                raise ValueError("not a class of that module")
            return kind
        number, description, hashed = content
        if number not in self._table.mirrors:
            kind = handle_class(description, self._asked_for)
            self._table.add_mirror(number, kind(int(number), self.current_call, self._session))
        vars(handle := self._table.mirrors[number])["_hash"] = hashed
        return handle


def _has_attributes(function: object) -> bool:
    return any(not name.startswith("__") for name in getattr(function, "__dict__", ()))
