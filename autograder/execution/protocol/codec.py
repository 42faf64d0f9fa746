"""Values as plain data. A subclass crosses as its base type, so it cannot bring its own `==`."""

import dataclasses
import json
import numbers
from collections import deque
from collections.abc import Callable, Collection, Mapping, Sequence
from enum import Enum
from functools import cache
from types import ModuleType
from typing import Any

MAX_ITEMS = 100_000
MAX_DEPTH = 30
MUTABLE = (list, deque, set, dict)
_CONTAINERS: dict[str, Any] = {
    kind.__name__: kind for kind in (list, tuple, deque, set, frozenset, dict)
}
_SCALARS = frozenset({type(None), bool, int, float, str})


@dataclasses.dataclass(frozen=True, slots=True)
class Codec:
    given: Collection[str]  # The modules whose enums and records cross by value.
    import_given: Callable[[str], ModuleType]
    export: Callable[[Any], Mapping[str, Any]]  # For all that is not plain data.
    adopt: Callable[[str, Any], Any]
    # The classes that an exercise asks for. They keep their methods even if built on a list.
    judged_classes: set[type] = dataclasses.field(default_factory=set)
    # The same few records cross thousands of times, so each is converted once.
    _encoded: dict[tuple[Any, ...], Any] = dataclasses.field(default_factory=dict)
    _decoded: dict[str, Any] = dataclasses.field(default_factory=dict)

    def encode(self, value: Any, depth: int = 0) -> Any:
        kind = type(value)
        if kind is int:
            return value if value.bit_length() < 1000 else {"big": hex(value)}
        if kind in _SCALARS:
            return value[:MAX_ITEMS] if kind is str else value
        if kind in self.judged_classes:
            return self.export(value)
        if depth > MAX_DEPTH:
            return {"unseen": "a deeply nested value"}
        if kind.__module__ in self.given and (parts := _parts(value)) is not None:
            return self._encode_record(kind, parts, depth)
        for name, base in _CONTAINERS.items():
            if issubclass(kind, base):
                if base.__len__(value) > MAX_ITEMS:
                    return {"unseen": f"a {name} of {base.__len__(value)} items"}
                source = map(list, dict.items(value)) if base is dict else base.__iter__(value)
                items = [self.encode(item, depth + 1) for item in source]
                return items if base is list else {name: items}
        if kind is range:
            return {"range": [value.start, value.stop, value.step]}
        if issubclass(kind, str):
            return self.encode(str.__str__(value))
        if issubclass(kind, bytes | bytearray):
            return {"bytes": value[:MAX_ITEMS].hex()}
        if issubclass(kind, numbers.Integral):
            return self.encode(int(value))
        if issubclass(kind, numbers.Real) or kind.__module__ == "decimal":
            return float(value)
        if kind.__module__ == "numpy" and getattr(value, "shape", None) == ():
            return self.encode(value.item())
        return self.export(value)

    def decode(self, data: Any) -> Any:
        if type(data) is list:
            return [item if type(item) in _SCALARS else self.decode(item) for item in data]
        if type(data) is not dict:
            return data
        ((tag, content),) = data.items()
        if tag in _CONTAINERS:
            return _CONTAINERS[tag](self.decode(content))
        if tag == "big":
            return int(content, 16)
        if tag == "range" and len(span := range(*content)) <= MAX_ITEMS:
            return span
        if tag == "bytes":
            return bytes.fromhex(content)
        if tag == "unseen":
            return Unseen(str(content)[:40])
        if tag == "given":
            return self._decode_record(content)
        return self.adopt(tag, content)

    def changes(self, arguments: Sequence[Any], before: Sequence[Any]) -> dict[str, Any]:
        """By position, each container that no longer is what it was when it crossed."""
        after = (
            (index, self.encode(argument))
            for index, argument in enumerate(arguments)
            if type(argument) in MUTABLE
        )
        return {str(index): data for index, data in after if data != before[index]}

    def apply(self, changes: Mapping[str, Any], arguments: Sequence[Any]) -> None:
        for index, data in changes.items():
            if type(argument := arguments[int(index)]) in MUTABLE:
                refill(argument, self.decode(data))

    def _encode_record(self, kind: type, parts: list[Any], depth: int) -> Any:
        key = (kind, *map(id, parts))
        if key in self._encoded:
            return self._encoded[key][0]
        fields = [kind.__module__, kind.__name__, self.encode(parts, depth + 1)]
        data = {"given": json.dumps(fields)}
        if _is_immutable(tuple(parts)):
            self._encoded[key] = data, parts  # The parts are kept, so that their ids stay theirs.
        return data

    def _decode_record(self, text: str) -> Any:
        if text in self._decoded:
            return self._decoded[text]
        record = self._rebuild(*json.loads(text))
        if _is_immutable(record):
            self._decoded[text] = record
        return record

    def _rebuild(self, module: str, name: str, parts: Any) -> Any:
        kind = getattr(self.import_given(module), name) if module in self.given else None
        if not isinstance(kind, type) or kind.__module__ != module:
            raise ValueError("not a class of a given module")
        if issubclass(kind, Enum):
            return kind[parts[0]]
        if issubclass(kind, tuple):
            return tuple.__new__(kind, self.decode(parts))
        record: Any = object.__new__(kind)
        for field, part in zip(dataclasses.fields(record), self.decode(parts), strict=True):
            object.__setattr__(record, field.name, part)
        return record


@dataclasses.dataclass(frozen=True, eq=False)
class Unseen:
    """A value too large to cross. It equals nothing."""

    description: str

    def __repr__(self) -> str:
        return f"<{self.description}>"


def _parts(value: Any) -> list[Any] | None:
    if isinstance(value, Enum):
        return [value._name_]
    if isinstance(value, tuple):
        return list(value)
    names = _frozen_fields(value.__class__)
    return None if names is None else [getattr(value, name) for name in names]


@cache
def _frozen_fields(kind: Any) -> tuple[str, ...] | None:
    is_frozen = hasattr(kind, "__dataclass_params__") and kind.__dataclass_params__.frozen
    return tuple(field.name for field in dataclasses.fields(kind)) if is_frozen else None


def _is_immutable(value: Any) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True


def refill(container: Any, content: Any) -> None:
    """Give a mutable container the content that its copy has across the boundary."""
    container.clear()
    (container.update if isinstance(container, set | dict) else container.extend)(content)
