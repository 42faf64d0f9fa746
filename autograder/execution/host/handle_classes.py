"""A class of handles for each class of the student's, with the special methods that it has."""

import ast
import json
import re
import sys
from collections import deque
from collections.abc import Callable
from functools import lru_cache
from types import GeneratorType
from typing import Any

from autograder.execution.host.active import active_code, has_active_student
from autograder.execution.host.proxies import (
    FunctionHandle,
    Handle,
    Method,
    Name,
    Operation,
    Proxy,
    is_in_stubs,
)
from autograder.execution.protocol.operations import ARITHMETIC, OPTIONAL_METHODS

# An iterator is asked for one item at a time at first, and then for ever more, up to a limit.
ONE_BY_ONE, MAX_ITERATED = 1000, 1_000_000
_EQUALITY = ("__eq__", "__ne__", "__hash__")
_MEASURING = ("sub", "lt", "le", "gt", "ge")
_LAZY_TYPES = {kind.__name__: kind for kind in (GeneratorType, map, filter, zip, enumerate)}


def _forward(operation: str) -> Callable[..., Any]:
    return lambda self, *others: _operate(operation, self, *others)


def _reflected(operation: str) -> Callable[..., Any]:
    return lambda self, other: _operate(operation, other, self)


def _operate(operation: str, *values: Any) -> Any:
    """An object that is close to every number is no better than one that equals everything."""
    is_measured = operation in _MEASURING and any(type(each) in (int, float) for each in values)
    if is_measured and any(map(_is_unasked_for, values)):
        return NotImplemented
    return Operation(operation)(*values)


def _is_unasked_for(value: object) -> bool:
    """Whether it is of a class that no stub, given module or reference defines."""
    if not isinstance(value, Handle):
        return False
    program = active_code().program
    target = program.exercise.target_for(value._kind)
    name = re.escape(target.name if target else value._kind)
    return not re.search(rf"\bclass {name}\b", program.handout.code)


def _next(handle: Handle) -> Any:
    state = vars(handle)
    taken = state["_taken"] = state.get("_taken", 0) + 1
    if taken > MAX_ITERATED:
        raise AssertionError(f"{handle._label()} gave more than {MAX_ITERATED} items")
    if taken > ONE_BY_ONE and handle._kind.islower() and not state.get("_ahead"):
        state["_ahead"] = deque(Operation("take")(handle, taken))
    return state["_ahead"].popleft() if state.get("_ahead") else Operation("next")(handle)


def _equals(handle: Handle, other: object, operation: str = "eq") -> Any:
    """The student's own `==` is asked about their own objects, and not about plain data."""
    if handle._session.codec.is_busy:  # A set or a dict is being filled, as it is over there.
        return (handle is other) == (operation == "eq")
    if isinstance(other, Handle):
        return bool(Operation(operation)(handle, other))
    if isinstance(other, Proxy) or not _is_live(handle):
        return NotImplemented
    plain = Operation("plain")(handle)
    if plain is not NotImplemented and not isinstance(plain, Proxy):
        return bool(plain == other) == (operation == "eq")
    if is_in_stubs("__eq__") and (unlike := _unlike(other)) is not None:
        # The exercise asks for it, so it counts, if it can tell two values apart.
        is_equal = Operation("eq")(handle, other) is True and not Operation("eq")(handle, unlike)
        return is_equal == (operation == "eq")
    return NotImplemented


def _unlike(value: Any) -> Any:
    if type(value) in (int, float):
        return value * 2 + 7919 if value > 0 else 7919
    return value + value[:1] + type(value)("?") if type(value) in (str, list, tuple) else None


def _hash(handle: Handle) -> int:
    if handle._session.codec.is_busy or not _is_live(handle):
        return int(vars(handle).get("_hash") or 0)
    return int(Operation("hash")(handle))


def _repr(handle: Handle) -> str:
    if not _is_live(handle) or handle._kind in _LAZY_TYPES or handle._kind == "function":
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
def handle_class(
    description: str, asked_for: frozenset[str], given: frozenset[str]
) -> type[Handle]:
    """A method of the stubs is always forwarded, so that its absence is the student's error."""
    name, module, special, methods = json.loads(description)
    if "__eq__" in special and _exercise_does_without(name, *_EQUALITY):
        special = [each for each in special if each not in _EQUALITY]
    has = {each for each in OPTIONAL_METHODS if f"__{each}__" in (*special, *asked_for)}
    has |= {"iter"} if "getitem" in has else set()
    has |= {"ne"} if "eq" in has else set()
    body: dict[str, Any] = {
        f"__{each}__": _OWN_WAYS.get(each) or _forward(each) for each in has - {"call"}
    }
    if has & {"len", "bool"}:
        is_true = _exercise_does_without(name, "__len__", "__bool__")
        body["__bool__"] = (lambda _: True) if is_true else _forward("bool")
    if "__eq__" not in special:
        body.setdefault("__hash__", object.__hash__)
    body |= {"_kind": str(name)[:40], "_methods": frozenset(methods)}
    if module in given or (module == "builtins" and name in _LAZY_TYPES):
        body["__class__"] = property(lambda handle: _class_here(module, name) or type(handle))
    base = FunctionHandle if "__call__" in special else Handle
    return type(body["_kind"].replace("\0", ""), (base,), body)


def _exercise_does_without(kind: object, *methods: str) -> bool:
    """Whether the reference has this class, and neither it nor a stub can have these methods.

    The suite then relies on Python's default, so a student who adds one changes no verdict.
    """
    program = active_code().program
    target = program.exercise.target_for(str(kind))
    statements = program.handout.reference_statements
    classes = {each.name: each for each in statements if isinstance(each, ast.ClassDef)}
    family = [target.name if target else str(kind)]
    for name in family:  # It grows on the way.
        node = classes.get(name)
        if not node or node.decorator_list or any(each in ast.dump(node) for each in methods):
            return False
        family += {*map(ast.unparse, node.bases)} - {"object", "ABC", "abc.ABC", *family}
    return not is_in_stubs(*methods)


def _class_here(module: str, name: str) -> type | None:
    """For `isinstance`, where the suite knows the real class too."""
    kind = _LAZY_TYPES[name] if module == "builtins" else vars(sys.modules[module]).get(name)
    return kind if isinstance(kind, type) else None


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
