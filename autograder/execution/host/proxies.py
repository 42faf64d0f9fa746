"""What a suite holds in place of a student's function, class or object.

Their own attributes start with an underscore, as any other name is one of the student's.
"""

import functools
import re
import sys
from collections import deque
from enum import Enum
from types import FunctionType
from typing import Any

from autograder.execution.host.active import active_code, has_active_student, is_guarded
from autograder.execution.host.calls import Call
from autograder.execution.host.failures import NeedsTogether
from autograder.execution.host.suite_patches import suite_patches
from autograder.execution.protocol.operations import ARITHMETIC, OPERATIONS

# Libraries ask any object for other special attributes, and the student has no say in those.
_DESCRIBING = {"__name__", "__qualname__", "__members__", "__annotations__", "__slots__"}
_OF_THE_CODE = {"__code__", "__mro__", "__abstractmethods__", "__defaults__", "__closure__"}
_PLAIN = (list, tuple, dict, set, frozenset, deque, str, int, float)
_LIBRARIES = {*sys.stdlib_module_names, "autograder", "numpy", "pandas"}
_HARMLESS = ("__new__", "__init__", "__repr__", "__getnewargs__", "_generate_next_value_")
_ASIDE = {"eq", "ne", "plain", "hash", "repr", "bool", "iter", "next", "take", "type", "isinstance"}
_ASIDE |= {"global", "patch", "unpatch", "exit", "member"}


class Proxy:
    def __init_subclass__(cls) -> None:
        type.__setattr__(cls, "__doc__", property(_docstring))

    def __getattr__(self, name: str) -> Any:
        if name == "pytestmark" or (name.startswith("_") and not self._forwards(name)):
            raise AttributeError(name)
        return self._attribute(name)

    def _forwards(self, name: str) -> bool:
        return has_active_student() and (name in _DESCRIBING or is_in_stubs(name))

    def _attribute(self, name: str) -> Any:
        if is_in_stubs(name):
            return Method(self, name)
        is_module = isinstance(self, Handle) and self._kind == "module"
        value = Operation("member" if is_module else "getattr")(self, name)
        if not isinstance(value, Handle):
            return value
        if isinstance(self, Name):  # It is `Day.MON` now, however it first came across.
            vars(value)["_maker"] = Call(Operation("getattr"), [self, name])
        return Method(self, name) if value._kind in ("function", "method") else value

    def __setattr__(self, name: str, value: Any) -> None:
        if isinstance(value, Method) and value._owner is self and value._name == name:
            Operation("unpatch")(self, name)  # This is how `monkeypatch` puts a method back.
        else:
            Operation("patch" if self._is_shared() else "setattr")(self, name, value)

    def __delattr__(self, name: str) -> None:
        Operation("unpatch" if self._is_shared() else "delattr")(self, name)

    def _is_shared(self) -> bool:
        """A class or a module. To delete what was put there brings back what it replaced."""
        return True

    def __mro_entries__(self, bases: object) -> Any:
        raise NeedsTogether("it makes a subclass of the student's class")

    def _shown(self) -> str:
        """For a message, without asking the student's process."""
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


def _docstring(proxy: Proxy) -> Any:
    return Operation("getattr")(proxy, "__doc__") if has_active_student() else None


def is_in_stubs(*methods: str) -> bool:
    return has_active_student() and not active_code().program.handout.methods.isdisjoint(methods)


@functools.lru_cache(maxsize=1024)
def _overridden(kind: type) -> str:
    """A method that a suite's subclass of plain data loses, as it crosses as its base type."""
    if kind.__module__.partition(".")[0] in _LIBRARIES or not issubclass(kind, _PLAIN):
        return ""
    is_given = active_code().program.handout.given_classes.get(kind.__name__) == kind.__module__
    if is_given and issubclass(kind, Enum | tuple):  # Both processes have the class.
        return ""
    own = (name for name, member in vars(kind).items() if isinstance(member, FunctionType))
    lost = (
        n for n in own if n not in _HARMLESS and (n == "__missing__" or hasattr(kind.__base__, n))
    )
    return next((f"{kind.__name__}.{name}" for name in lost), "")


class Callable(Proxy):
    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        for method in filter(None, map(_overridden, map(type, (*arguments, *keywords.values())))):
            suite_patches().on_unreachable(method)
        return active_code().call(self, arguments, keywords)

    def __instancecheck__(self, value: object) -> bool:
        return isinstance(value, Proxy) and Operation("isinstance")(value, self) is True

    def __subclasscheck__(self, kind: object) -> bool:
        return isinstance(kind, Proxy) and Operation("issubclass")(kind, self) is True


class Name(Callable):
    """A target or, with its `module`, any other top-level name; whoever the student is."""

    _target: str
    _module: str

    def __new__(cls, target: str, module: str = "") -> "Name":
        return _one_name(target, module)

    def _reference(self) -> list[Any]:
        if self._module:
            return [f"{self._module}.{self._target}"]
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
        """A constant of the stubs is compared by its value."""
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
def _one_name(target: str, module: str) -> Name:
    """So that `is` holds between what the suite imported and what the student returns."""
    name = object.__new__(Name)
    vars(name).update(_target=target, _module=module)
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
        return f"{self._owner._label()}.{self._name}"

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

    def _is_aside(self) -> bool:
        """Whether it only looks at a result, so that a message names the call before it."""
        return self._name in _ASIDE

    def _written(self, arguments: list[str]) -> str:
        bare = [argument.strip("'") for argument in arguments]
        form = OPERATIONS[self._name][1] if self._name in OPERATIONS else "{bare[1]}"
        return form.format(*arguments, "", bare=[*bare, ""])


class Handle(Proxy):
    """An object that stays in the student's process. `handle_classes.py` adds special methods."""

    _kind: str  # The name of its class.
    _methods: frozenset[str]
    _number: int
    _maker: Call | None
    _session: Any
    _history: list[Call]  # The calls that may have changed it.
    _text: str = ""  # Its own `repr`, if the suite has asked for that.

    def __init__(self, number: int, maker: Call | None, session: object) -> None:
        vars(self).update(_number=number, _maker=maker, _session=session, _history=[])

    def _reference(self) -> list[Any]:
        active_code().require_session(self._session)
        return [self._number]

    def _forwards(self, name: str) -> bool:
        is_private = not name.startswith(("__", "_pytest", "_fixture", "_mock", "_is_coroutine"))
        return (is_private and has_active_student()) or super()._forwards(name)

    def _attribute(self, name: str) -> Any:
        if name in self._methods:
            return Method(self, name)
        if not is_in_stubs(name):
            return super()._attribute(name)
        try:  # It may be a method in another spelling, or an attribute in this class.
            value = Operation("getattr")(self, name)
        except AttributeError:
            return Method(self, name)
        return Method(self, name) if callable(value) else value

    def _is_shared(self) -> bool:
        return self._kind in ("module", "type", "ABCMeta")

    def _function(self) -> str:
        maker = self._maker.callee if self._maker else None
        if isinstance(maker, Operation) and self._maker and maker._name == "global":
            return str(self._maker.before[1])
        return maker._function() if isinstance(maker, Proxy) else self._kind

    def __str__(self) -> str:
        return str(Operation("str")(self))

    def _label(self) -> str:
        if not self._maker or self._history:
            return self._variable()
        callee = self._maker.callee
        is_formula = isinstance(callee, Operation) and callee._name in ARITHMETIC
        return f"({self._maker.text})" if is_formula else self._maker.text

    def _variable(self) -> str:
        """A name for it in a message: `account` for a `BankAccount`."""
        is_new = self._maker and isinstance(self._maker.callee, Name)
        return re.split(r"_|(?<=[a-z])(?=[A-Z])", self._function())[-1].lower() if is_new else "it"

    def _shown(self) -> str:
        if is_guarded() and not is_lazy(self):
            return "<an object>"
        return self._text or f"<{self._kind} object>"

    def __repr__(self) -> str:
        return self._shown()


class FunctionHandle(Handle, Callable):
    def _function(self) -> str:
        return f"{super()._function()}(...)"

    def _shown(self) -> str:
        return "<a function>"


def attribute_of(owner: Any, name: str) -> Any:
    """`owner.name`, also where a proxy has an attribute of that name itself."""
    if not isinstance(owner, Proxy):
        return getattr(owner, name)
    if name in _OF_THE_CODE:
        raise NeedsTogether(f"it reads {name}")
    return owner._attribute(name)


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
