"""What the student's code holds in place of a function or an object of the suite."""

from collections.abc import Callable
from functools import cache
from typing import Any

Ask = Callable[[int, str, tuple[Any, ...], dict[str, Any]], Any]  # Object, method, arguments.


def suite_function(ask: Ask, number: int, name: str, doc: str | None) -> Callable[..., Any]:
    """A real function, so that it becomes a method when it is put in a class."""

    def function(*arguments: Any, **keywords: Any) -> Any:
        return ask(number, "__call__", arguments, keywords)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = doc
    return function


def suite_object(ask: Ask, number: int, name: str, methods: list[str], kind: type | None) -> Any:
    """`kind` is its real class, if this process has it too."""
    mirror: Any = object.__new__(_class_for(name, tuple(methods), kind))
    object.__setattr__(mirror, "__suite__", lambda *question: ask(number, *question))
    return mirror


@cache
def _class_for(name: str, methods: tuple[str, ...], kind: type | None) -> type:
    forwarded = (*methods, "__getattr__", "__setattr__", "__delattr__")
    body: dict[str, Any] = {method: _forward(method) for method in forwarded}
    if kind:
        body["__class__"] = property(lambda _: kind)  # For `isinstance`.
    return type(name, (), {**body, "__slots__": ("__suite__", "__weakref__")})


def _forward(method: str) -> Callable[..., Any]:
    def forward(self: Any, /, *arguments: Any, **keywords: Any) -> Any:
        return object.__getattribute__(self, "__suite__")(method, arguments, keywords)

    return forward
