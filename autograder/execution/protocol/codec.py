"""Turn values into plain data and back. A value that would arrive changed is refused."""

import dataclasses
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from types import FunctionType, ModuleType
from typing import Any, NoReturn

from autograder.execution.protocol import containers
from autograder.execution.protocol.containers import LIST, Container, container_for
from autograder.execution.protocol.given_records import GivenRecords
from autograder.execution.protocol.sharing import Shared, SharedContainers

MAX_ITEMS = 1_000_000  # In one message. Sending more would use up much of a call's time.
MAX_DEPTH = 120
_SCALARS = frozenset({type(None), bool, int, float, str})
_BIG = 2**1000  # JSON has a limit on digits.
_CONSTANTS = {"...": ..., "NotImplemented": NotImplemented}
# The containers met so far. `pack` numbers all of them. `encode` numbers only those that it meets
# twice, so that most lists of numbers are their own encoding, and batches are quick.
_Seen = dict[int, Any] | SharedContainers


@dataclasses.dataclass(slots=True)
class Codec:
    """`encode` and `decode` copy a value once. `pack` and `unpack` also send its later changes.

    Lists, numbers and text are sent as they are, and anything else as `{tag: content}`. A container
    may start with `{"as": 3}`, so that `{"same": 3}` can refer to it.
    """

    given: Collection[str]  # The given modules. Their enums and records are sent by value.
    import_given: Callable[[str], ModuleType]
    export: Callable[[Any], Mapping[str, Any]]  # Encodes whatever is not plain data.
    adopt: Callable[[str, Any], Any]  # Decodes what the other side's `export` made.
    refuse: Callable[[str], NoReturn]  # Is called with the name of what cannot be sent.
    links: SharedContainers = dataclasses.field(default_factory=lambda: SharedContainers(1))
    # The classes that the exercise asks for. Even if built on a list, their objects become handles.
    judged_classes: set[type] = dataclasses.field(default_factory=set)
    is_busy: bool = False  # It is in the middle of a message, so no other may be sent.
    _records: GivenRecords = dataclasses.field(init=False)
    _weight: int = 0  # The number of items in the message so far.

    def __post_init__(self) -> None:
        self._records = GivenRecords(lambda m: self.import_given(m) if m in self.given else None)

    def encode(self, value: Any) -> Any:
        if not self.is_busy:
            self._weight = 0
        return self._encode(value, 0, {})

    def decode(self, data: Any) -> Any:
        was_busy, self.is_busy = self.is_busy, True
        if not was_busy:
            self._weight = 0
        try:
            return self._decode(data, {})
        finally:
            self.is_busy = was_busy

    def pack(self, *values: Any) -> list[Any]:
        """Gives the changes to shared containers, the values, and the containers to forget."""
        links, count = self.links, self.links.count
        self.is_busy, self._weight = True, 0
        try:
            changed = links.changed() if links.by_number else ()
            changes = [[number, self._items(new, 0, links)] for number, _, new in changed]
            data = self._items(values, -1, links)
        except BaseException:
            links.drop_since(count)  # The other side will never receive these containers.
            raise
        finally:
            self.is_busy = False
        for _, link, new in changed:
            link.content = new
        return [changes, data, links.drop_unused() if links.by_number else []]

    def unpack(self, packed: Sequence[Any]) -> list[Any]:
        (changes, data, unused), links = packed, self.links
        self.is_busy, self._weight = True, 0
        try:
            for number, new in changes:
                link = links.by_number[number]
                link.kind.fill(link.value, self._decode_items(new, links))
                link.content = link.kind.parts(link.value)
            values = self._decode_items(data, links)
        finally:
            self.is_busy = False
        for number in unused:
            links.drop(number)
        return values

    def _encode(self, value: Any, depth: int, seen: _Seen) -> Any:
        kind: Any = type(value)
        if kind in _SCALARS:
            return value if kind is not int or -_BIG < value < _BIG else {"big": hex(value)}
        if data := self._records.arrived.get(id(value)):
            return data
        if type(seen) is dict:
            if id(value) in seen:
                _, items, number = seen[id(value)]
                if not _is_numbered(items):
                    items.insert(0, {"as": number})
                return {"same": number}
        elif isinstance(seen, SharedContainers) and id(value) in seen.numbers:
            return {"same": seen.numbers[id(value)]}
        if kind in self.judged_classes:
            return self.export(value)
        if depth > MAX_DEPTH:
            self.refuse("deeply nested value")
        if kind.__module__ in self.given and (data := self._records.encode(value, self.encode)):
            return data
        if value is ... or value is NotImplemented:
            return {"constant": "..." if value is ... else "NotImplemented"}
        if kind is range and not value[MAX_ITEMS:]:
            return {"range": self.encode([value.start, value.stop, value.step])}
        container = container_for(kind)
        if not (container or issubclass(kind, str | bytes | int | float)):
            return self.export(value)
        # A student's subclass with its own `==` is sent as its base type, so that `==` cannot lie.
        if _has_own_methods(kind) and (self.links.sign > 0 or "__eq__" not in vars(kind)):
            self.refuse(kind.__name__)
        if container:
            return self._container(value, container, depth, seen)
        if issubclass(kind, bytes):
            return {"bytes": bytes.hex(value)}
        if issubclass(kind, str):
            return str.__str__(value)
        return self.encode(int.__int__(value)) if issubclass(kind, int) else float.__float__(value)

    def _container(self, value: Any, container: Container, depth: int, seen: _Seen) -> Any:
        parts = container.parts(value)
        self._weight += len(parts)
        if self._weight > MAX_ITEMS:
            self.refuse("very large value")
        if not container.fill:  # A tuple is built from its parts, so nothing can refer to it first.
            return {container.name: self._items(parts, depth, seen)}
        items: list[Any] = []
        if isinstance(seen, SharedContainers):
            items.append({"as": seen.new(Shared(value, container, parts))})
        else:
            seen[id(value)] = value, items, len(seen)
        items.extend(self._items(parts, depth, seen))
        return items if container is LIST else {container.name: items}

    def _items(self, parts: Sequence[Any], depth: int, seen: _Seen) -> list[Any]:
        arrived = self._records.arrived
        return [
            part
            if type(part) is int and -_BIG < part < _BIG
            else (arrived and arrived.get(id(part))) or self._encode(part, depth + 1, seen)
            for part in parts
        ]

    def _decode(self, data: Any, seen: _Seen) -> Any:
        if type(data) is list:
            return self._decode_container(LIST, data, seen)
        if type(data) is not dict:
            return data
        ((tag, content),) = data.items()
        if tag == "given":
            return self._records.decode(content, self.decode)
        if tag in containers.BY_NAME:
            return self._decode_container(containers.BY_NAME[tag], content, seen)
        if tag == "same":
            link = seen.by_number[content] if isinstance(seen, SharedContainers) else seen[content]
            self._weight += link.weight
            if self._weight > MAX_ITEMS:  # Printing or hashing it would never end.
                raise OverflowError("the value is too large")
            return link.value
        if tag == "big":
            return int(content, 16)
        if tag == "range" and not (span := range(*self.decode(content)))[MAX_ITEMS:]:
            return span
        if tag == "bytes":
            return bytes.fromhex(content)
        if tag == "constant":
            return _CONSTANTS[content]
        return self.adopt(tag, content)

    def _decode_container(self, container: Container, items: list[Any], seen: _Seen) -> Any:
        if not container.fill:
            return container.make(self._decode_items(items, seen))
        if not _is_numbered(items):
            parts = self._decode_items(items, seen)
            if container is LIST:
                return parts
            container.fill(value := container.make(), parts)
            return value
        remember = seen.add if isinstance(seen, SharedContainers) else seen.__setitem__
        link, weight = Shared(container.make(), container), self._weight
        remember(items[0]["as"], link)  # Before it is filled, since it may contain itself.
        container.fill(link.value, self._decode_items(items[1:], seen))
        link.content, link.weight = container.parts(link.value), self._weight - weight
        return link.value

    def _decode_items(self, items: list[Any], seen: _Seen) -> list[Any]:
        self._weight += len(items)
        return [item if type(item) in _SCALARS else self._decode(item, seen) for item in items]


@lru_cache(maxsize=1024)
def _has_own_methods(kind: type) -> bool:
    """A subclass of a plain type is sent as that type, so it would lose these methods."""
    return any(
        (type(member) is property or type(member) is FunctionType and "annotate" not in name)
        and getattr(member, "__module__", "") != "collections"
        for base in kind.__mro__
        for name, member in vars(base).items()
    )


def _is_numbered(items: list[Any]) -> bool:
    return bool(items) and type(items[0]) is dict and "as" in items[0]
