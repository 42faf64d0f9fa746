"""Capture all that a loop depends on. If that state repeats, the loop can never end."""

import builtins
import dis
import enum
import math
import sys
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from types import (
    BuiltinFunctionType,
    CodeType,
    FrameType,
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    MethodType,
)
from typing import Any, cast

MAX_VALUES = 5000
_ABSENT = object()
_SCALARS = {type(None), type(...), type(NotImplemented), bool, int, str, bytes, range}
_SEQUENCES = (list, tuple, deque, set, frozenset)
_PLAIN_TYPES = {
    *_SCALARS,
    *_SEQUENCES,
    *(float, complex, dict, defaultdict, OrderedDict, Counter, object, type, super, slice),
    *(enumerate, zip, map, filter, reversed, enum.Enum, enum.IntEnum),
}
_PLAIN_FUNCTIONS = frozenset(
    "abs all any bin callable chr divmod format hash hex isinstance issubclass iter len max"  # noqa: SIM905
    " min next oct ord pow print repr round sorted sum".split()
)
_FIELDS = {GetSetDescriptorType, MemberDescriptorType, type(namedtuple("Pair", "a").a)}  # type: ignore[attr-defined]
_STATELESS_MODULES = {"enum", "dataclasses", "reprlib", "collections"}
_IMMUTABLE_TYPE = 1 << 8  # The flag of a type that is written in C.
_IMPORT = dis.opmap["IMPORT_NAME"]


class HiddenState(Exception):
    """The loop uses an iterator, a file or the like, whose state may change without showing."""


def state_of(frame: FrameType, words: Iterable[str]) -> tuple[Any, ...]:
    """The values of these names and all that they refer to, including which are one object."""
    used = set(words)
    pending = [_look_up(word, frame.f_locals, frame.f_globals, frame.f_builtins) for word in words]
    numbers: dict[int, int] = {}
    state: list[Any] = []
    for value in pending:  # The list grows, and keeps each value alive so that no id is reused.
        state.append(numbers.setdefault(id(value), len(state)))
        if state[-1] == len(state) - 1:
            label, parts = _taken_apart(value, used)
            state.append((label, len(parts)))
            pending += parts
        if len(pending) > MAX_VALUES:
            raise HiddenState
    if "pop" in used and any(isinstance(value, set) for value in pending):
        raise HiddenState  # A set remembers where it last took an item.
    return tuple(state)


def _look_up(word: str, *scopes: Mapping[str, Any]) -> Any:
    for scope in scopes:
        if word in scope:
            return scope[word]
    return vars(builtins).get(word, _ABSENT)


def _taken_apart(value: Any, used: set[str]) -> tuple[Any, list[Any]]:
    """A label for the value itself, and the values inside it."""
    kind = type(value)
    if kind in _SCALARS:
        return (kind, value), []
    if kind in (float, complex):
        return repr(value), []
    if value is _ABSENT or value is math or kind in _FIELDS:
        return id(value), []
    if kind is BuiltinFunctionType:
        return value.__qualname__, _inside_builtin(value)
    if kind is FunctionType:
        return id(value.__code__), _inside_function(value, used)
    if kind in (MethodType, staticmethod, classmethod):
        return kind, [value.__func__, getattr(value, "__self__", None)]
    if kind is property:
        return kind, [value.fget, value.fset, value.fdel]
    if issubclass(kind, type):
        return id(value), _inside_class(value)
    return id(kind), [kind, *_inside_object(value)]


def _inside_builtin(function: Any) -> list[Any]:
    if function.__self__ is not builtins:
        if function.__self__ is None:
            raise HiddenState
        return [function.__self__]
    is_diverted = function.__name__ == "print" and getattr(sys.stdout, "name", "") != "<console>"
    if function.__name__ not in _PLAIN_FUNCTIONS or is_diverted:
        raise HiddenState
    return []


def _inside_function(function: FunctionType, used: set[str]) -> list[Any]:
    if function.__globals__.get("__name__") in _STATELESS_MODULES:
        return []
    words = list(_names_used(function.__code__))
    used.update(words)
    scopes = function.__globals__, cast(Any, function).__builtins__
    return [
        *(_look_up(word, *scopes) for word in words),
        *(cell.cell_contents for cell in function.__closure__ or ()),
        *(function.__defaults__, function.__kwdefaults__, vars(function)),
    ]


def _names_used(code: CodeType) -> Iterator[str]:
    if _IMPORT in code.co_code[::2]:
        raise HiddenState
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_used(constant)


def _inside_class(kind: type) -> list[Any]:
    is_built_in_error = issubclass(kind, BaseException) and kind.__module__ == "builtins"
    if kind in _PLAIN_TYPES or is_built_in_error or kind.__module__ == "enum":
        return []
    if kind.__flags__ & _IMMUTABLE_TYPE or type(kind) not in (type, enum.EnumMeta):
        raise HiddenState
    is_enum = issubclass(kind, enum.Enum)
    members = {
        name: member
        for name, member in vars(kind).items()
        if not (is_enum and name[0] == name[-1] == "_" and name[1] != "_")
        and (callable(member) or not (name.startswith("__") and name.endswith("__")))
        and name != "__annotate_func__"  # From Python 3.14 on. It only works out annotations.
    }
    return [kind.__bases__, members]


def _inside_object(value: Any) -> list[Any]:
    """Its items and attributes, read through the built-in base so that no student code runs."""
    kinds = type(value).__mro__
    built_in: Any = next(kind for kind in kinds if kind.__flags__ & _IMMUTABLE_TYPE)
    parts: list[Any] = []
    if built_in in _SEQUENCES:
        parts += islice(built_in.__iter__(value), MAX_VALUES)
    elif built_in in (dict, defaultdict, OrderedDict):
        parts += islice(chain.from_iterable(built_in.items(value)), MAX_VALUES)
    elif built_in is not object and not issubclass(type(value), enum.Enum):
        raise HiddenState
    for kind in kinds:
        for field in vars(kind).values():
            if type(field) in (GetSetDescriptorType, MemberDescriptorType) and kind is not object:
                try:
                    parts.append(None if field.__name__ == "__weakref__" else field.__get__(value))
                except AttributeError:
                    parts.append(_ABSENT)
    return parts
