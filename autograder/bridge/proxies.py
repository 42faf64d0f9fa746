"""What a suite holds in place of a student's function, class or object.

Their own attributes start with an underscore, as any other name means a student's method.
"""

import functools
import re
from itertools import groupby
from typing import Any

from autograder.bridge.active import active_student, is_guarded
from autograder.bridge.calls import Call


class Proxy:
    def __getattr__(self, name: str) -> "Method":
        if name.startswith("_") or name == "pytestmark":
            raise AttributeError(name)
        return Method(self, name)

    def _reference(self) -> list[Any]:
        """How the student's process finds it."""
        raise NotImplementedError

    def _function(self) -> str:
        """The function or class that it comes from."""
        raise NotImplementedError


class Callable(Proxy):
    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return active_student().call(self, arguments, keywords)


class Name(Callable):
    """A target, whoever the student is."""

    def __init__(self, target: str) -> None:
        self._target = target

    def _reference(self) -> list[Any]:
        active_student().require(self._target)
        return [self._target]

    def _function(self) -> str:
        return self._target

    def __str__(self) -> str:
        return active_student().program.spelling(self._target)

    def __repr__(self) -> str:
        return self._target


class Method(Callable):
    def __init__(self, owner: Proxy, name: str) -> None:
        self._owner, self._name = owner, name

    def _reference(self) -> list[Any]:
        return [*self._owner._reference(), self._name]

    def _function(self) -> str:
        return f"{self._owner._function()}.{self._name}"

    def __str__(self) -> str:
        return f"{self._owner}.{self._name}"


class Handle(Proxy):
    """An object that stays in the student's process."""

    def __init__(self, number: int, kind: str, maker: Call | None, visit: object) -> None:
        self._number, self._kind, self._maker, self._visit = number, kind, maker, visit
        self._history: list[Call] = []  # The calls that may have changed it.

    def _reference(self) -> list[Any]:
        active_student().require_visit(self._visit)
        return [self._number]

    def _function(self) -> str:
        maker = self._maker.callee if self._maker else None
        return maker._function() if isinstance(maker, Proxy) else self._kind

    def __str__(self) -> str:
        if self._maker and not self._history:
            return self._maker.text
        return self._variable()

    def _variable(self) -> str:
        """A name for it in a message: `account` for a `BankAccount`."""
        is_new = self._maker and isinstance(self._maker.callee, Name)
        return re.split(r"_|(?<=[a-z])(?=[A-Z])", self._function())[-1].lower() if is_new else "it"

    def __repr__(self) -> str:
        is_safe = not is_guarded() or self._kind in ("map", "filter", "generator")
        return f"<{self._kind} object>" if is_safe else "<an object>"


class FunctionHandle(Handle, Callable):
    def _function(self) -> str:
        return f"{super()._function()}(...)"

    def __repr__(self) -> str:
        return "<a function>"


def target_of(function: Any) -> str:
    if not isinstance(function, Name):
        raise LookupError("This check needs a name imported from a stub module, under `grade`.")
    return function._target


def remote_part(function: Any) -> tuple[Callable, tuple[Any, ...]] | None:
    """The student's function behind `function`, and the arguments that it has already."""
    if isinstance(function, functools.partial) and isinstance(function.func, Callable):
        return function.func, function.args
    return (function, ()) if isinstance(function, Callable) else None


def note_in_history(call: Call) -> None:
    owner = call.callee._owner if isinstance(call.callee, Method) else None
    if isinstance(owner, Handle) and (call.result is None or isinstance(call.result, Handle)):
        owner._history.append(call)


def lead_up(call: Call) -> str:
    """What had been done to the object before this call of its method, or nothing."""
    owner = call.callee._owner if isinstance(call.callee, Method) else None
    if not isinstance(owner, Handle) or not owner._history or owner._maker is None:
        return ""
    earlier = next((i for i, each in enumerate(owner._history) if each is call), None)
    texts = (each.text for each in owner._history[:earlier])
    runs = [(text, len(list(repeats))) for text, repeats in groupby(texts)]
    steps = [text if count == 1 else f"{text} {count} times" for text, count in runs]
    if len(steps) > 5:
        steps = [*steps[:2], f"{len(steps) - 4} more steps", *steps[-2:]]
    return f"After {', '.join([f'{owner} = {owner._maker.text}', *steps])}: "
