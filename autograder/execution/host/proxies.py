"""What a suite holds in place of a student's function, class or object.

A proxy's own attributes start with an underscore. Any other name is sent to the student's object.
"""

import functools
import re
from dataclasses import replace
from typing import Any

from autograder.execution.host.active import active_code, has_active_student, reference_stands_in
from autograder.execution.host.calls import Call
from autograder.execution.host.quoting import quotable
from autograder.execution.protocol.operations import ARITHMETIC, OPERATIONS

_ONLY_LOOKING = {"eq", "ne", "hash", "repr", "bool", "iter", "next", "isinstance"}
_DEEPEST = 10  # How many nested objects a message writes out, as in `Node(1, Node(2, ...))`.
_being_written: list["Handle"] = []


class Proxy:
    def __getattr__(self, name: str) -> Any:
        if name == "pytestmark" or (name.startswith("_") and not self._forwards(name)):
            raise AttributeError(name)
        return self._attribute(name)

    def _forwards(self, name: str) -> bool:
        """Libraries probe objects for names with underscores. Most of those are not forwarded."""
        return has_active_student() and (name == "__name__" or is_in_stubs(name))

    def _attribute(self, name: str) -> Any:
        if is_in_stubs(name):
            return Method(self, name)
        value = Operation("getattr")(self, name)
        if not isinstance(value, Handle):
            return value
        if isinstance(self, Name):  # From now on, messages call it `Day.MON`.
            vars(value)["_maker"] = Call(Operation("getattr"), [self, name])
        return Method(self, name) if value._kind in ("function", "method") else value

    def __setattr__(self, name: str, value: Any) -> None:
        if not isinstance(self, Handle):  # The change would be lost when the code is loaded again.
            active_code().refuse("a test changes the student's class or function")
        Operation("setattr")(self, name, value)

    def _shown(self) -> str:
        """Its value as text for a message, without asking the student's process."""
        return self._label()

    def _label(self) -> str:
        """The code that the student would type to get it."""
        raise NotImplementedError

    def _reference(self) -> list[Any]:
        """What the student's process needs to look it up."""
        raise NotImplementedError

    def _function(self) -> str:
        """The name of the function or class that it comes from."""
        raise NotImplementedError


def is_in_stubs(*methods: str) -> bool:
    return has_active_student() and not active_code().program.handout.methods.isdisjoint(methods)


class Callable(Proxy):
    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return active_code().call(self, arguments, keywords)

    def __instancecheck__(self, value: object) -> bool:
        return isinstance(value, Proxy) and Operation("isinstance")(value, self) is True

    def __subclasscheck__(self, kind: object) -> bool:
        return isinstance(kind, Proxy) and Operation("issubclass")(kind, self) is True


class Name(Callable):
    """A name from the stubs, such as `total`. It means the definition of the active student."""

    _target: str

    def __new__(cls, target: str) -> "Name":
        return _one_name(target)

    def _reference(self) -> list[Any]:
        active_code().require(self._target)
        return [self._target]

    def _forwards(self, name: str) -> bool:
        return name == "__name__" or super()._forwards(name)

    def _attribute(self, name: str) -> Any:
        if name == "__name__" and not has_active_student():
            return self._target
        return super()._attribute(name)

    def _function(self) -> str:
        return self._target

    def _label(self) -> str:
        return active_code().program.spelling(self._target)

    def _shown(self) -> str:
        return self._target

    def __eq__(self, other: object) -> bool:
        """In a `when`, the name may be a constant, which is compared by its value."""
        if isinstance(other, Name) or not has_active_student():
            return self is other
        value = Operation("value")(self)
        return value is other if isinstance(value, Callable) else bool(value == other)

    __hash__ = object.__hash__

    def __bool__(self) -> bool:
        return True

    def __copy__(self, *_: object) -> "Name":
        return self

    __deepcopy__ = __copy__

    def __str__(self) -> str:
        return self._label()

    def __repr__(self) -> str:
        return self._target


@functools.cache
def _one_name(target: str) -> Name:
    """One proxy per name, so that `is` works if the student's code returns that function."""
    name = object.__new__(Name)
    vars(name).update(_target=target)
    return name


class Method(Callable):
    _owner: Proxy
    _name: str

    def __init__(self, owner: Proxy, name: str) -> None:
        vars(self).update(_owner=owner, _name=name)

    def _reference(self) -> list[Any]:
        return [*self._owner._reference(), self._name]

    def _function(self) -> str:
        return f"{self._owner._function()}.{self._name}"

    def _label(self) -> str:
        program, owner = active_code().program, self._owner
        kind = program.exercise.target_for(owner._kind) if isinstance(owner, Handle) else None
        own = program.method(kind.name, self._name) if kind else None
        return f"{owner._label()}.{own.name if own else self._name}"

    def __bool__(self) -> bool:
        raise TypeError(f"{self._name} is a method: call it")

    def __str__(self) -> str:
        return self._label()


class Operation(Callable):
    """Python's own syntax, such as `a + b`, carried out in the student's process."""

    _name: str

    def __init__(self, name: str) -> None:
        vars(self)["_name"] = name

    def _reference(self) -> list[Any]:
        return [None, self._name]

    def _function(self) -> str:
        return ""

    def _label(self) -> str:
        return self._name

    def _only_looks(self) -> bool:
        """Whether it only inspects a result. A failure is then blamed on the call before it."""
        return self._name in _ONLY_LOOKING

    def _written(self, arguments: list[str]) -> str:
        bare = [argument.strip("'") for argument in arguments]
        form = OPERATIONS[self._name][1] if self._name in OPERATIONS else "{bare[1]}"
        return form.format(*arguments, "", bare=[*bare, ""])


class Handle(Proxy):
    """An object that stays in the student's process. `handle_classes.py` adds special methods."""

    _kind: str  # The name of its class.
    _methods: frozenset[str]
    _family: frozenset[str] = frozenset()  # Its class and the bases, as `module.Name`.
    _number: int
    _maker: Call | None  # The call that returned it.
    _session: Any
    _name_given = ""  # Its variable in a message that uses it more than once.
    _text: str = ""  # Its own `repr`, if the suite has asked for that.

    def __init__(self, number: int, maker: Call | None, session: object) -> None:
        vars(self).update(_number=number, _maker=maker, _session=session)

    def _reference(self) -> list[Any]:
        if self._session.stopped:  # The object is gone with its process.
            raise replace(self._session.stopped)
        return [self._number]

    def _forwards(self, name: str) -> bool:
        is_private = not name.startswith(("__", "_pytest", "_fixture", "_mock", "_is_coroutine"))
        return (is_private and has_active_student()) or super()._forwards(name)

    def _attribute(self, name: str) -> Any:
        if name in self._methods:
            return Method(self, name)
        if not is_in_stubs(name):
            return super()._attribute(name)
        try:  # The student may spell the method differently, or have made it a plain attribute.
            value = Operation("getattr")(self, name)
        except AttributeError:
            return Method(self, name)
        return Method(self, name) if callable(value) else value

    def _function(self) -> str:
        maker = self._maker.callee if self._maker else None
        return maker._function() if isinstance(maker, Proxy) else self._kind

    def __str__(self) -> str:
        return str(Operation("str")(self))

    def _label(self) -> str:
        if self._name_given or not self._maker:
            return self._name_given or self._variable()
        callee = self._maker.callee
        is_formula = isinstance(callee, Operation) and callee._name in ARITHMETIC
        _being_written.append(self)
        try:
            text = self._maker.text if len(_being_written) < _DEEPEST else "..."
        finally:
            _being_written.pop()
        return f"({text})" if is_formula else text

    def _variable(self) -> str:
        """A name for it in a message: `account` for a `BankAccount`."""
        is_new = self._maker and isinstance(self._maker.callee, Name)
        return re.split(r"_|(?<=[a-z])(?=[A-Z])", self._function())[-1].lower() if is_new else "it"

    def _shown(self) -> str:
        is_iterator = self._kind in ("map", "filter", "generator")
        if reference_stands_in() and not is_iterator:
            return quotable(self._text) or "<an object>"
        return self._text or f"<{self._kind} object>"

    def __repr__(self) -> str:
        return self._shown()


class FunctionHandle(Handle, Callable):
    def _function(self) -> str:
        return f"{super()._function()}(...)"

    def _variable(self) -> str:
        return "f"

    def _shown(self) -> str:
        return "<a function>"


def function_called(call: Call) -> str:
    return call.callee._function() if isinstance(call.callee, Proxy) else ""


def target_of(function: Any) -> str:
    if not isinstance(function, Name):
        raise LookupError("This check needs a name imported from a stub module, under `grade`.")
    return function._target


def remote_part(function: Any) -> tuple[Callable, tuple[Any, ...]] | None:
    """The proxy behind `function`, and its fixed arguments if it is a `functools.partial`."""
    if isinstance(function, functools.partial) and isinstance(function.func, Callable):
        return function.func, function.args
    return (function, ()) if isinstance(function, Callable) else None
