"""Exceptions cross with their type, arguments and attributes.

A class that only one side has gets a mirror on the other: a class of the same name and bases.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from autograder.execution.protocol.object_table import ObjectTable

# What built-in exceptions keep outside their `__dict__`.
_FIELDS = ("errno", "strerror", "filename", "filename2", "code", "value", "name", "__cause__")
_TEXT = "__text__"


def is_exception(value: Any) -> bool:
    """An exception or an exception class."""
    return issubclass(value if issubclass(type(value), type) else type(value), BaseException)


def attributes_of(error: BaseException) -> dict[str, Any]:
    base: Any = _built_in_base(type(error))
    fields = {name: getattr(base, name).__get__(error) for name in _FIELDS if hasattr(base, name)}
    return {name: value for name, value in fields.items() if value is not None} | vars(error)


class ExceptionValues:
    """`find` gives the class that this side has for a module and a name, if any."""

    def __init__(
        self,
        table: ObjectTable,
        find: Callable[[str, str], type | None],
        make_class: Callable[[str, tuple[type, ...], dict[str, Any]], type] = type,
    ) -> None:
        self._table, self._find, self._make_class = table, find, make_class

    def export_class(self, kind: type) -> dict[str, Any]:
        if (number := self._table.their_number(kind)) is not None:
            return {"yours": number}
        bases = [self.export_class(base) for base in kind.__bases__ if is_exception(base)]
        names = [str(kind.__module__), kind.__name__]
        return {"exception class": [self._table.number(kind), *names, bases]}

    def export(self, error: BaseException, content: Any) -> dict[str, Any]:
        """`content` is its arguments and its attributes, encoded."""
        text = ""
        with suppress(Exception):
            text = str(error)[:100_000]
        kind = self.export_class(type(error))
        return {"exception": [self._table.number(error), kind, text, content]}

    def adopt(self, tag: str, content: Any, decode: Callable[[Any], Any]) -> Any:
        if tag == "exception class":
            return self._class(decode, *content)
        number, kind, text, parts = content
        if number in self._table.mirrors:
            return self._table.mirrors[number]
        kind, (arguments, attributes) = decode(kind), decode(parts)
        error = _instance(kind, tuple(arguments))
        if self._table.their_number(kind) is not None:
            vars(error)[_TEXT] = str(text)
        for name, value in dict(attributes).items():
            if not str.startswith(name, "__") or name in ("__cause__", "__notes__"):
                with suppress(AttributeError, TypeError):
                    object.__setattr__(error, name, value)
        return self._table.add_mirror(number, error)

    def _class(
        self, decode: Callable[[Any], Any], number: int, module: str, name: str, bases: Any
    ) -> Any:
        if known := self._table.mirrors.get(number) or self._find(module, name):
            return known
        body = {"__module__": str(module)[:60], "__str__": _text, "__repr__": _written}
        own_bases = tuple(dict.fromkeys(filter(is_exception, map(decode, bases)))) or (Exception,)
        try:
            kind = self._make_class(str(name)[:60], own_bases, body)
        except TypeError:  # The bases, as this side has them, do not go together.
            kind = self._make_class(str(name)[:60], own_bases[:1], body)
        return self._table.add_mirror(number, kind)


def _built_in_base(kind: type) -> type:
    is_built_in = (
        base.__module__ == "builtins" and not base.__flags__ & 512 for base in kind.mro()
    )
    return next(base for base, is_so in zip(kind.mro(), is_built_in, strict=True) if is_so)


def _instance(kind: Any, arguments: tuple[Any, ...]) -> BaseException:
    """Only Python's own constructors are run: any other might do anything with the arguments."""
    if not issubclass(kind, BaseException):
        raise TypeError("not a class of exceptions")
    base: Any = _built_in_base(kind)
    error: BaseException = base.__new__(kind, *arguments)
    with suppress(TypeError):
        base.__init__(error, *arguments)
    error.args = arguments
    return error


def _text(error: BaseException) -> str:
    return str(vars(error).get(_TEXT, ""))


def _written(error: BaseException) -> str:
    return f"{type(error).__name__}({', '.join(map(repr, error.args))})"
