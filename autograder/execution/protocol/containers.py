"""Take Python's containers apart and fill them, without running any method of a subclass."""

from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from collections.abc import Callable
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

MUTABLE = (list, deque, set, dict)


class Container(NamedTuple):
    name: str
    parts: Callable[[Any], list[Any]]
    make: Callable[..., Any]  # Takes the parts, or no argument if the container has a `fill`.
    fill: Callable[[Any, list[Any]], object] | None = None  # None if it is immutable.


def _pairs(mapping: Any, base: Any = dict) -> list[Any]:
    return list(chain.from_iterable(base.items(mapping)))


def _fill_dict(mapping: Any, parts: list[Any], base: Any = dict) -> None:
    base.clear(mapping)
    for key, value in zip(parts[::2], parts[1::2], strict=True):
        base.__setitem__(mapping, key, value)


def _fill_defaultdict(mapping: Any, parts: list[Any]) -> None:
    mapping.default_factory = parts[0]
    _fill_dict(mapping, parts[1:])


@lru_cache(maxsize=256)
def _named_tuple(name: str, fields: str) -> Any:
    return namedtuple(name, fields, rename=True)  # noqa: PYI024 - the fields come at run time.


LIST = Container("list", list.copy, list, list.__init__)
_NAMED_TUPLE = Container(
    "namedtuple",
    lambda value: [type(value).__name__, " ".join(value._fields), *tuple.__iter__(value)],
    lambda parts: _named_tuple(*parts[:2])(*parts[2:]),
)
_BY_TYPE: dict[type, Container] = {
    list: LIST,
    tuple: Container("tuple", lambda value: [*tuple.__iter__(value)], tuple),
    frozenset: Container("frozenset", lambda value: [*frozenset.__iter__(value)], frozenset),
    set: Container("set", lambda value: [*set.__iter__(value)], set, set.__init__),
    deque: Container(
        "deque",
        lambda value: [value.maxlen, *deque.__iter__(value)],
        deque,
        lambda value, parts: deque.__init__(value, parts[1:], parts[0]),
    ),
    dict: Container("dict", _pairs, dict, _fill_dict),
    Counter: Container("Counter", _pairs, Counter, _fill_dict),
    OrderedDict: Container(
        "OrderedDict",
        lambda value: _pairs(value, OrderedDict),
        OrderedDict,
        lambda value, parts: _fill_dict(value, parts, OrderedDict),
    ),
    defaultdict: Container(
        "defaultdict",
        lambda value: [value.default_factory, *_pairs(value)],
        defaultdict,
        _fill_defaultdict,
    ),
}
BY_NAME = {each.name: each for each in (*_BY_TYPE.values(), _NAMED_TUPLE)}


@lru_cache(maxsize=1024)
def container_for(kind: type) -> Container | None:
    if issubclass(kind, tuple) and hasattr(kind, "_fields") and kind.__name__.isidentifier():
        return _NAMED_TUPLE
    return next((_BY_TYPE[base] for base in kind.__mro__ if base in _BY_TYPE), None)


def copied(value: Any, levels: int = 4) -> Any:
    """Copy a value deeply enough for a message. Only built-in containers are copied."""
    kind = type(value)
    if not levels:
        return value
    if kind is dict:
        return {key: copied(item, levels - 1) for key, item in value.items()}
    if kind in (list, tuple, deque):
        return kind([copied(item, levels - 1) for item in value])
    return value.copy() if kind in _BY_TYPE else value
