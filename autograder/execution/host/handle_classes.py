"""A class of handles for each class of the student's, with the special methods that it has."""

import json
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, get_args

from autograder.execution.host.active import active_code, has_active_student
from autograder.execution.host.proxies import (
    FunctionHandle,
    Handle,
    Method,
    Name,
    Operation,
    Proxy,
)
from autograder.execution.protocol.operations import ARITHMETIC, OPTIONAL_METHODS

MAX_ITERATED = 2000  # Each item is a round trip.
_STRANGER = ("no object equals this",)
_MEASURING = ("sub", "lt", "le", "gt", "ge")
_SHOWN_BY_KIND = ("generator", "map", "filter", "zip", "enumerate", "function")


def _forward(operation: str) -> Callable[..., Any]:
    return lambda self, *others: _operate(operation, self, *others)


def _reflected(operation: str) -> Callable[..., Any]:
    return lambda self, other: _operate(operation, other, self)


def _operate(operation: str, *values: Any) -> Any:
    is_measured = operation in _MEASURING and any(type(each) in (int, float) for each in values)
    if is_measured and any(map(_is_unasked_for, values)):
        # It would be told the expected number, and might claim to be close to any.
        active_code().refuse("an object of the student's stands for a number")
    return Operation(operation)(*values)


def _is_unasked_for(value: object) -> bool:
    """Whether it is of a class that no stub, given module or reference defines."""
    if not isinstance(value, Handle):
        return False
    program = active_code().program
    target = program.exercise.target_for(value._kind)
    name = re.escape(target.name if target else value._kind)
    return not re.search(rf"\bclass {name}\b", program.handout.code)


def is_instance(value: Any, kinds: Any) -> bool:
    """A suite's `isinstance`, which knows the classes of the object behind a handle."""
    if isinstance(value, kinds):
        return True
    if not isinstance(value, Handle) or isinstance(kinds, Proxy):
        return False
    if isinstance(kinds, type):
        return f"{kinds.__module__}.{kinds.__name__}" in value._family
    return any(is_instance(value, each) for each in get_args(kinds) or kinds)


def _next(handle: Handle) -> Any:
    taken = vars(handle)["_taken"] = vars(handle).get("_taken", 0) + 1
    if taken > MAX_ITERATED:
        active_code().refuse(f"a test takes more than {MAX_ITERATED:,} items from an iterator")
    return Operation("next")(handle)


def _equals(handle: Handle, other: object, operation: str = "eq") -> Any:
    """The student's own `==` decides, unless it calls everything equal."""
    is_eq = operation == "eq"
    if handle._session.codec.is_busy:  # A set or a dict is being filled, as it is over there.
        return (handle is other) == is_eq
    if isinstance(other, Handle):
        is_equal = bool(Operation(operation)(handle, other)) == is_eq
        if is_equal and handle is not other:
            is_equal = not any(_accepts(each, _STRANGER) for each in (handle, other))
        return is_equal == is_eq
    is_data = type(other).__module__ in ("builtins", "collections", *handle._session.codec.given)
    if not (is_data and _is_live(handle) and active_code().is_in_a_test):
        return NotImplemented
    if bool(Operation(operation)(handle, other)) == is_eq and not _accepts(handle, _unlike(other)):
        # Here the object would be told the expected value, and have the last word on it.
        active_code().refuse("an object of the student's claims to equal plain data")
    return not is_eq


def _accepts(handle: Handle, value: object) -> bool:
    try:
        return bool(Operation("eq")(handle, value))
    except Exception:
        return False


def _unlike(value: Any) -> Any:
    if type(value) in (int, float):
        return value * 2 + 7919 if value > 0 else 7919
    is_sequence = type(value) in (str, list, tuple)
    return value + (value[:1] or type(value)("?")) if is_sequence else _STRANGER


def _hash(handle: Handle) -> int:
    if handle._session.codec.is_busy or not _is_live(handle):
        return int(vars(handle).get("_hash") or 0)
    return int(Operation("hash")(handle))


def _repr(handle: Handle) -> str:
    if not _is_live(handle) or handle._kind in _SHOWN_BY_KIND:
        return handle._shown()
    vars(handle)["_text"] = text = str(Operation("repr")(handle))
    return text


def _is_live(handle: Handle) -> bool:
    return has_active_student() and not handle._session.stopped


_OWN_WAYS: dict[str, Callable[..., Any]] = {
    "next": _next,
    "eq": _equals,
    "ne": lambda handle, other: _equals(handle, other, "ne"),
    "hash": _hash,
    "repr": _repr,
}


@lru_cache(maxsize=512)
def handle_class(description: str, asked_for: frozenset[str]) -> type[Handle]:
    """A method of the stubs is always forwarded, so that its absence is the student's error."""
    name, family, special, methods = json.loads(description)
    has = {each for each in OPTIONAL_METHODS if f"__{each}__" in (*special, *asked_for)}
    has |= {"iter"} if "getitem" in has else set()
    has |= {"ne"} if "eq" in has else set()
    body: dict[str, Any] = {
        f"__{each}__": _OWN_WAYS.get(each) or _forward(each) for each in has - {"call"}
    }
    if has & {"len", "bool"}:
        body["__bool__"] = _forward("bool")
    if "__eq__" not in special:
        body.setdefault("__hash__", object.__hash__)
    body |= {"_kind": str(name)[:40], "_methods": frozenset(methods), "_family": frozenset(family)}
    base = FunctionHandle if "__call__" in special else Handle
    return type(body["_kind"].replace("\0", ""), (base,), body)


def _add_operators() -> None:
    methods = {name: _forward(name) for name in ("lt", "le", "gt", "ge", "neg", "pos", "invert")}
    for name in (*ARITHMETIC, "divmod"):
        methods |= {name: _forward(name), f"r{name}": _reflected(name)}
    methods |= {f"i{name}": _forward(f"i{name}") for name in ARITHMETIC}
    of_containers = ("len", "getitem", "setitem", "contains", "iter", "reversed")
    for kind, names in ((Name, of_containers), (Method, of_containers), (Handle, ("copy",))):
        for name, method in (methods | {name: _forward(name) for name in names}).items():
            setattr(kind, f"__{name}__", method)
    Handle.__deepcopy__ = lambda self, memo: Operation("deepcopy")(self)  # type: ignore[attr-defined]


_add_operators()
