"""Send the enums, named tuples and frozen dataclasses of given modules, which both sides have."""

import dataclasses
import json
from collections.abc import Callable
from enum import Enum
from functools import lru_cache
from types import ModuleType
from typing import Any

# A record's JSON goes inside other JSON. Swapping the two kinds of quotes saves escaping them.
# The table has all of ASCII, since `translate` is slow for a character that it lacks.
_OTHER_QUOTES = {code: code for code in range(128)} | str.maketrans("\"'", "'\"")
_to_json = json.JSONEncoder(separators=(",", ":")).encode


class GivenRecords:
    def __init__(self, find_module: Callable[[str], ModuleType | None]) -> None:
        self._find_module = find_module
        # The same few records are sent thousands of times, so each is converted only once.
        self._encoded: dict[tuple[Any, ...], Any] = {}
        self._decoded: dict[str, Any] = {}
        self.arrived: dict[int, Any] = {}  # The encoding of each decoded record, by its id.

    def encode(self, value: Any, encode: Callable[[Any], Any]) -> Any:
        """None if the value is not such a record."""
        kind, parts = type(value), _parts(value)
        if parts is None:
            return None
        key = (kind, *map(id, parts))
        if known := self._encoded.get(key):
            return known[0]
        if issubclass(kind, Enum):
            content = str(parts[0])
        else:
            content = _to_json(encode(parts)).translate(_OTHER_QUOTES)
        data = {"given": f"{kind.__module__}:{kind.__name__}:{content}"}
        if _is_immutable(tuple(parts)):
            self._encoded[key] = data, parts  # Keep the parts alive, or their ids could be reused.
        return data

    def decode(self, text: str, decode: Callable[[Any], Any]) -> Any:
        if text in self._decoded:
            return self._decoded[text]
        module, name, content = text.split(":", 2)
        record = self._rebuild(module, name, content, decode)
        if _is_immutable(record):
            self._decoded[text], self.arrived[id(record)] = record, {"given": text}
        return record

    def _rebuild(self, module: str, name: str, content: str, decode: Callable[[Any], Any]) -> Any:
        kind = getattr(self._find_module(module), name, None)
        if not isinstance(kind, type) or kind.__module__ != module:
            raise ValueError("not a class of a given module")
        if issubclass(kind, Enum):
            return kind[content]
        parts = decode(json.loads(content.translate(_OTHER_QUOTES)))
        if issubclass(kind, tuple):
            return tuple.__new__(kind, parts)
        record: Any = object.__new__(kind)
        names = _frozen_fields(record.__class__) or [e.name for e in dataclasses.fields(record)]
        for field, part in zip(names, parts, strict=True):
            object.__setattr__(record, field, part)
        return record


def _parts(value: Any) -> list[Any] | None:
    kind: Any = type(value)
    if issubclass(kind, Enum):
        return [value._name_]
    if issubclass(kind, tuple):
        return list(value)
    names = _frozen_fields(kind)
    return None if names is None else [getattr(value, name) for name in names]


@lru_cache(maxsize=256)
def _frozen_fields(kind: Any) -> tuple[str, ...] | None:
    is_frozen = hasattr(kind, "__dataclass_params__") and kind.__dataclass_params__.frozen
    return tuple(field.name for field in dataclasses.fields(kind)) if is_frozen else None


def _is_immutable(value: Any) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True
