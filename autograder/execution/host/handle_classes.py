"""Give a handle the special methods, such as `__len__`, that the student's object has."""

import io
import json
import re
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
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
from autograder.execution.protocol.operations import ARITHMETIC, OPTIONAL_METHODS, REFUSED_METHODS

MAX_ITERATED = 2000  # Each item is a round trip.
_UNEQUAL_VALUE = ("no object equals this",)
_MEASURING = ("sub", "lt", "le", "gt", "ge")
_SHOWN_BY_KIND = ("generator", "map", "filter", "zip", "enumerate", "function")


def _forward(operation: str) -> Callable[..., Any]:
    return lambda self, *others: _operate(operation, self, *others)


def _reflected(operation: str) -> Callable[..., Any]:
    return lambda self, other: _operate(operation, other, self)


def _refused(name: str) -> Callable[..., Any]:
    return lambda *_: active_code().refuse(f"a test uses the method __{name}__ of an object")


def _operate(operation: str, *values: Any) -> Any:
    is_measured = operation in _MEASURING and any(type(each) in (int, float) for each in values)
    if is_measured and any(map(_is_of_an_unknown_class, values)):
        # The object would see the expected number, and could claim to be close to it.
        active_code().refuse("the code returned an object where a test expects a number")
    return Operation(operation)(*values)


def _is_of_an_unknown_class(value: object) -> bool:
    """Whether it is of a class that no stub, given module or reference defines."""
    if not isinstance(value, Handle):
        return False
    program = active_code().program
    target = program.exercise.target_for(value._kind)
    name = re.escape(target.name if target else value._kind)
    return not re.search(rf"\bclass {name}\b", program.handout.code)


def is_instance(value: Any, kinds: Any) -> bool:
    """Replaces `isinstance` in a suite, so that it sees the class of the object behind a handle."""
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
    """`==` or `!=`. The student's own method decides, unless it says that everything is equal."""
    is_eq = operation == "eq"
    if handle._session.codec.is_busy:  # A set or dict is being decoded: nothing can be asked now.
        return (handle is other) == is_eq
    if isinstance(other, Handle):
        is_equal = bool(Operation(operation)(handle, other)) == is_eq
        are_twins = is_equal and handle is not other
        if are_twins and any(_says_equal(each, _UNEQUAL_VALUE) for each in (handle, other)):
            # It may still be right among its own class.
            active_code().refuse("the student's `==` is true for values of other types")
        return is_equal == is_eq
    is_data = type(other).__module__ in ("builtins", "collections", *handle._session.codec.given)
    if not (is_data and _is_live(handle) and active_code().is_in_a_test):
        return NotImplemented
    is_equal = bool(Operation(operation)(handle, other)) == is_eq
    if is_equal and not _says_equal(handle, _different_from(other)):
        # The object has seen the expected value, so its answer cannot be trusted.
        active_code().refuse("one of the student's objects says that it equals a plain value")
    return not is_eq


def _says_equal(handle: Handle, value: object) -> bool:
    """The test does not make this comparison, so it must not see what that prints or raises."""
    with suppress(Exception, SystemExit), redirect_stdout(io.StringIO()):
        return bool(Operation("eq")(handle, value))
    return False


def _different_from(value: Any) -> Any:
    """A value that is not equal to this one, and of the same type where that is easy."""
    if type(value) in (int, float):
        return value * 2 + 7919 if value > 0 else 7919
    is_sequence = type(value) in (str, list, tuple)
    return value + (value[:1] or type(value)("?")) if is_sequence else _UNEQUAL_VALUE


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


_NOT_SIMPLY_FORWARDED: dict[str, Callable[..., Any]] = {
    "next": _next,
    "eq": _equals,
    "ne": lambda handle, other: _equals(handle, other, "ne"),
    "hash": _hash,
    "repr": _repr,
}


@lru_cache(maxsize=512)
def handle_class(description: str, asked_for: frozenset[str]) -> type[Handle]:
    """`asked_for` are the stubs' methods. They are forwarded even if the student lacks them."""
    name, family, special, methods = json.loads(description)
    has = {each.strip("_") for each in (*special, *asked_for)}
    if "getitem" in has:
        has.add("iter")
    if "eq" in has:
        has.add("ne")
    body: dict[str, Any] = {f"__{each}__": _refused(each) for each in has & REFUSED_METHODS}
    for each in has & OPTIONAL_METHODS:
        body[f"__{each}__"] = _NOT_SIMPLY_FORWARDED.get(each) or _forward(each)
    if has & {"len", "bool"}:
        body["__bool__"] = _forward("bool")
    if "__eq__" not in special:
        body.setdefault("__hash__", object.__hash__)
    body |= {"_kind": str(name)[:40], "_methods": frozenset(methods), "_family": frozenset(family)}
    base = FunctionHandle if "__call__" in special else Handle
    return type(body["_kind"].replace("\0", ""), (base,), body)


def _add_operators() -> None:
    """A `Name` or `Method` gets them too: in a `when`, it may stand for a constant."""
    methods = {name: _forward(name) for name in ("lt", "le", "gt", "ge", "neg", "pos", "invert")}
    for name in (*ARITHMETIC, "divmod"):
        methods |= {name: _forward(name), f"r{name}": _reflected(name)}
    of_containers = ("len", "getitem", "setitem", "contains", "iter", "reversed")
    for kind, names in ((Name, of_containers), (Method, of_containers), (Handle, ("copy",))):
        for name, method in (methods | {name: _forward(name) for name in names}).items():
            setattr(kind, f"__{name}__", method)
    Handle.__deepcopy__ = lambda self, memo: Operation("deepcopy")(self)  # type: ignore[attr-defined]


_add_operators()
