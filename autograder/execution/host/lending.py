"""The suite's own functions and objects, as far as the student's code may use them.

It runs in the trusted process on the student's word, so it may call what it was given and use
public attributes. It never reaches a frame, a module, or the records that a mock keeps.
"""

import inspect
import os
import sys
from collections.abc import Callable, Collection
from pathlib import Path
from types import CodeType, FrameType, FunctionType, ModuleType, TracebackType
from typing import Any

from autograder.execution.protocol.exception_values import (
    ExceptionValues,
    attributes_of,
    is_exception,
)
from autograder.execution.protocol.object_table import ObjectTable
from autograder.execution.protocol.operations import SPECIAL_METHODS, special_methods_of
from autograder.execution.protocol.wire import Message

_ATTRIBUTES: dict[str, Any] = {
    "__getattr__": getattr,
    "__setattr__": setattr,
    "__delattr__": delattr,
}
# The objects of the last three reach files, memory or code in ways that `file_guard` cannot see.
_MACHINERY = ("_pytest", "pluggy", "autograder", "sqlite3", "ctypes", "pandas")


class Lender:
    def __init__(
        self,
        table: ObjectTable,
        exceptions: ExceptionValues,
        encode: Callable[[Any], Any],
        given: Collection[str],
    ) -> None:
        self._table, self._exceptions, self._encode, self._given = table, exceptions, encode, given
        self._lent: set[int] = set()

    def export(self, value: Any) -> Message:
        kind = type(value)
        if is_exception(value):
            return self._export_exception(value)
        if name := library_name(value, self._given):
            return {"named": [self._table.number(value), *name]}  # It runs over there.
        if not _is_mock(value) and hasattr(kind, "__fspath__"):
            return dict(self._encode(Path(os.fsdecode(value))))
        if kind in (FrameType, CodeType, TracebackType) or _is_machinery(value):
            return {"unseen": f"a {kind.__name__}"}
        self._lent.add(number := self._table.number(value))
        if kind is FunctionType:
            return {"function": [number, value.__name__, value.__doc__]}
        return {"object": [number, kind.__module__, kind.__name__, special_methods_of(kind)]}

    def use(self, number: int, method: str, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        if number not in self._lent:
            raise TypeError("this object stays with the suite")
        value = self._table.own[number]
        if method in _ATTRIBUTES:
            if not _is_open(value, arguments[0], is_read=method == "__getattr__"):
                raise AttributeError(
                    f"{type(value).__name__!r} object has no attribute {arguments[0]!r}"
                )
            return _ATTRIBUTES[method](value, *arguments)
        if method not in SPECIAL_METHODS:
            raise TypeError(f"{method} stays with the suite")
        if method != "__call__":
            return _special_method(value, method)(*arguments)
        if keywords and type(value) is FunctionType and not _takes(value, arguments, keywords):
            return value(*arguments, *keywords.values())  # The student cannot know its names.
        return value(*arguments, **keywords)

    def _export_exception(self, error: Any) -> Message:
        if isinstance(error, type):
            return self._exceptions.export_class(error)
        attributes = {} if _is_machinery(error) else attributes_of(error)
        public = {name: value for name, value in attributes.items() if not name.startswith("_")}
        return self._exceptions.export(error, self._encode([error.args, public]))


def library_name(value: Any, given: Collection[str]) -> tuple[str, str] | None:
    """The module and the path under which both processes know a module, class or function."""
    if type(value) is ModuleType:
        return (value.__name__, "") if is_library(value.__name__, given) else None
    if not callable(value) or _is_mock(value):
        return None
    module = getattr(getattr(value, "__objclass__", value), "__module__", None)
    if not (isinstance(module, str) and is_library(module, given)):
        return None
    for path in (getattr(value, "__qualname__", ""), getattr(value, "__name__", "")):
        found: Any = sys.modules[module]
        for name in path.split("."):
            found = getattr(found, name, None)
        if found is value:
            return module, path
    return None


def is_library(module: str, given: Collection[str]) -> bool:
    package, file = module.partition(".")[0], getattr(sys.modules.get(module), "__dict__", {})
    is_installed = package in sys.stdlib_module_names or package in ("numpy", "pandas")
    return bool(file) and (is_installed or module in given)


def _is_machinery(value: Any) -> bool:
    """A module of the suite counts too: it holds the expected answers."""
    packages = {str(base.__module__).partition(".")[0] for base in type(value).__mro__}
    return type(value) is ModuleType or not packages.isdisjoint(_MACHINERY)


def _is_mock(value: Any) -> bool:
    return any(base.__name__ == "NonCallableMock" for base in type(value).__mro__)


def _is_open(value: Any, name: Any, *, is_read: bool) -> bool:
    if type(name) is not str:
        return False
    if name.startswith("_"):
        return is_read and name in ("__name__", "__qualname__", "__doc__")
    if _is_mock(value):
        is_its_own = hasattr(sys.modules["unittest.mock"].NonCallableMock, name)
        return not is_its_own and name != "method_calls"
    return name != "mro" and (is_read or not isinstance(value, type))


def _special_method(value: Any, name: str) -> Any:
    """As Python finds it: on the class."""
    member = next(vars(base)[name] for base in type(value).__mro__ if name in vars(base))
    bind = getattr(type(member), "__get__", None)
    return bind(member, value, type(value)) if bind else member


def _takes(function: Any, arguments: list[Any], keywords: dict[str, Any]) -> bool:
    try:
        inspect.signature(function).bind(*arguments, **keywords)
    except TypeError:
        return False
    return True
