"""What a suite holds in place of a student's function, class or object.

Their own attributes start with an underscore, as any other name is one of the student's.
"""

import functools
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from autograder.execution.host.active import active_student, has_active_student, is_guarded
from autograder.execution.host.calls import Call
from autograder.execution.protocol.operations import OPERATIONS

MAX_ITERATED = 1000


class Proxy:
    def __getattr__(self, name: str) -> Any:
        is_special = name.startswith("__") and has_active_student() and _is_in_stubs(name)
        if (name.startswith("_") and not is_special) or name == "pytestmark":
            raise AttributeError(name)
        if not has_active_student() or _is_in_stubs(name):
            return Method(self, name)
        value = Operation("getattr")(self, name)
        return Method(self, name) if isinstance(value, FunctionHandle) else value

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_"):
            object.__setattr__(self, name, value)
        else:
            Operation("setattr")(self, name, value)

    def __iter__(self) -> Iterator[Any]:
        iterator = Operation("iter")(self)
        for _ in range(MAX_ITERATED):
            if not (items := Operation("take")(iterator)):
                return
            yield items[0]
        raise AssertionError(f"{self._label()} gave more than {MAX_ITERATED} items")

    def __next__(self) -> Any:
        return next(iter(Operation("take")(self)))

    def __bool__(self) -> bool:
        return not _is_in_stubs("__bool__", "__len__") or Operation("bool")(self) is True

    def __str__(self) -> str:
        return self._label()

    def _label(self) -> str:
        """How the student would write it."""
        raise NotImplementedError

    def _reference(self) -> list[Any]:
        """How the student's process finds it."""
        raise NotImplementedError

    def _function(self) -> str:
        """The function or class that it comes from."""
        raise NotImplementedError


def _is_in_stubs(*methods: str) -> bool:
    return has_active_student() and not active_student().program.handout.methods.isdisjoint(methods)


def _forward(operation: str) -> Any:
    return lambda self, *others: Operation(operation)(self, *others)


for _name in ("len", "getitem", "setitem", "contains", "add", "sub", "mul", "lt", "le", "gt", "ge"):
    setattr(Proxy, f"__{_name}__", _forward(_name))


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

    def _label(self) -> str:
        return active_student().program.spelling(self._target)

    def __instancecheck__(self, value: object) -> bool:
        return isinstance(value, Handle) and Operation("isinstance")(value, self) is True

    def __eq__(self, other: object) -> bool:
        """A constant of the stubs is compared by its value."""
        is_constant = has_active_student() and not isinstance(other, Name)
        return bool(Operation("value")(self) == other) if is_constant else self is other

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return self._target


class Method(Callable):
    def __init__(self, owner: Proxy, name: str) -> None:
        self._owner, self._name = owner, name

    def _reference(self) -> list[Any]:
        return [*self._owner._reference(), self._name]

    def _function(self) -> str:
        return f"{self._owner._function()}.{self._name}"

    def _label(self) -> str:
        return f"{self._owner._label()}.{self._name}"

    def __bool__(self) -> bool:
        raise TypeError(f"{self._name} is a method: call it")


class Operation(Callable):
    """Python's own syntax, such as `a + b`, carried out in the student's process."""

    def __init__(self, name: str) -> None:
        self._name = name

    def _reference(self) -> list[Any]:
        return [None, self._name]

    def _function(self) -> str:
        return ""

    def _label(self) -> str:
        return self._name

    def _written(self, arguments: list[str]) -> str:
        bare = [argument.strip("'") for argument in arguments]
        return OPERATIONS[self._name][1].format(*arguments, bare=bare)


class Handle(Proxy):
    """An object that stays in the student's process."""

    def __init__(self, number: int, kind: str, maker: Call | None, session: object) -> None:
        self._number, self._kind, self._maker, self._session = number, kind, maker, session
        self._history: list[Call] = []  # The calls that may have changed it.

    def _reference(self) -> list[Any]:
        active_student().require_session(self._session)
        return [self._number]

    def _function(self) -> str:
        maker = self._maker.callee if self._maker else None
        return maker._function() if isinstance(maker, Proxy) else self._kind

    def __eq__(self, other: object) -> bool:
        """The student's own `==` counts only where the exercise asks for one."""
        if isinstance(other, Handle) and _is_in_stubs("__eq__"):
            return Operation("eq")(self, other) is True
        return self is other

    __hash__ = object.__hash__

    def __str__(self) -> str:
        return str(Operation("str")(self))

    def _label(self) -> str:
        if self._maker and not self._history:
            return self._maker.text
        return self._variable()

    def _variable(self) -> str:
        """A name for it in a message: `account` for a `BankAccount`."""
        is_new = self._maker and isinstance(self._maker.callee, Name)
        return re.split(r"_|(?<=[a-z])(?=[A-Z])", self._function())[-1].lower() if is_new else "it"

    def __repr__(self) -> str:
        return f"<{self._kind} object>" if not is_guarded() or is_lazy(self) else "<an object>"


class FunctionHandle(Handle, Callable):
    def _function(self) -> str:
        return f"{super()._function()}(...)"

    def __repr__(self) -> str:
        return "<a function>"


def is_lazy(value: object) -> bool:
    return isinstance(value, Handle) and value._kind in ("map", "filter", "generator")


def function_called(call: Call) -> str:
    return call.callee._function() if isinstance(call.callee, Proxy) else ""


def target_of(function: Any) -> str:
    if not isinstance(function, Name):
        raise LookupError("This check needs a name imported from a stub module, under `grade`.")
    return function._target


def remote_part(function: Any) -> tuple[Callable, tuple[Any, ...]] | None:
    """The student's function behind `function`, and the arguments that it has already."""
    if isinstance(function, functools.partial) and isinstance(function.func, Callable):
        return function.func, function.args
    return (function, ()) if isinstance(function, Callable) else None


def _owner_of(call: Call) -> object:
    if isinstance(call.callee, Operation):
        return call.before[0]
    return call.callee._owner if isinstance(call.callee, Method) else None


def note_in_history(call: Call) -> None:
    owner = _owner_of(call)
    if isinstance(owner, Handle) and (call.result is None or type(call.result) is Handle):
        owner._history.append(call)


def lead_up(call: Call) -> str:
    """What had been done to the object before this call of its method, or nothing."""
    owner = _owner_of(call)
    if not isinstance(owner, Handle) or not owner._history or owner._maker is None:
        return ""
    earlier = next((i for i, each in enumerate(owner._history) if each is call), None)
    texts = (each.text for each in owner._history[:earlier])
    runs = [(text, len(list(repeats))) for text, repeats in groupby(texts)]
    steps = [text if count == 1 else f"{text} {count} times" for text, count in runs]
    if len(steps) > 5:
        steps = [*steps[:2], f"{len(steps) - 4} more steps", *steps[-2:]]
    return f"After {', '.join([f'{owner._label()} = {owner._maker.text}', *steps])}: "
