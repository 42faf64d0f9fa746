"""Values as plain data. What would not be the same on the other side is refused."""

import dataclasses
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from operator import is_
from types import FunctionType, ModuleType
from typing import Any, NoReturn

from autograder.execution.protocol import containers
from autograder.execution.protocol.containers import LIST, Container, container_for
from autograder.execution.protocol.given_records import GivenRecords
from autograder.execution.protocol.sharing import Shared, SharedContainers

MAX_ITEMS = 1_000_000  # In one message. More would take much of a call's time to cross.
MAX_DEPTH = 120
_SCALARS = frozenset({type(None), bool, int, float, str})
_BIG = 2**1000  # JSON has a limit on digits.
_CONSTANTS = {"...": ..., "NotImplemented": NotImplemented}
# The containers met so far: of one copy, by id or number, or else all that the two sides share.
_Seen = dict[int, Any] | SharedContainers


@dataclasses.dataclass(slots=True)
class Codec:
    """`encode` and `decode` make a copy. `pack` and `unpack` keep it in step with the original."""

    given: Collection[str]  # The modules whose enums and records cross by value.
    import_given: Callable[[str], ModuleType]
    export: Callable[[Any], Mapping[str, Any]]  # For all that is not plain data.
    adopt: Callable[[str, Any], Any]
    refuse: Callable[[str], NoReturn]  # Hears what cannot cross.
    links: SharedContainers = dataclasses.field(default_factory=lambda: SharedContainers(1))
    # The classes that an exercise asks for. They keep their methods even if built on a list.
    judged_classes: set[type] = dataclasses.field(default_factory=set)
    is_busy: bool = False  # In the middle of a message, when nothing can be asked.
    _records: GivenRecords = dataclasses.field(init=False)
    _weight: int = 0

    def __post_init__(self) -> None:
        self._records = GivenRecords(lambda m: self.import_given(m) if m in self.given else None)

    def encode(self, value: Any) -> Any:
        self._weight *= self.is_busy
        return self._encode(value, 0, {})

    def decode(self, data: Any) -> Any:
        was_busy, self.is_busy = self.is_busy, True
        self._weight *= was_busy
        try:
            return self._decode(data, {})
        finally:
            self.is_busy = was_busy

    def pack(self, *values: Any) -> list[Any]:
        """Values, after the changes to all that crossed before, and what is no longer in use."""
        links, count = self.links, self.links.count
        if not (values or links.by_number):
            return [[], [], []]
        self.is_busy, self._weight = True, 0
        try:
            changed = links.changed(_news) if links.by_number else ()
            changes = [[number, self._items(new, 0, links)] for number, _, new in changed]
            data = self._items(values, -1, links)
        except BaseException:
            links.drop_since(count)  # The other side will never hear of them.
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
            values = self._decode_items(data, links) if data else []
        finally:
            self.is_busy = False
        for number in unused:
            links.drop(number)
        return values

    def changed(self, arguments: list[Any], before: list[Any], *, has_objects: bool) -> Any:
        """A copy of some arguments, encoded, if it no longer is what it was when it crossed."""
        now = self.encode(arguments)
        if now == before or (has_objects and _without_objects(now) == _without_objects(before)):
            return None
        return now

    def _encode(self, value: Any, depth: int, seen: _Seen) -> Any:
        kind: Any = type(value)
        if kind in _SCALARS:
            return value if kind is not int or -_BIG < value < _BIG else {"big": hex(value)}
        if data := self._records.arrived.get(id(value)):
            return data
        if type(seen) is dict:
            if id(value) in seen:  # Only now does it need a number.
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
        if _has_own_methods(kind) and (self.links.sign > 0 or "__eq__" not in vars(kind)):
            self.refuse(kind.__name__)  # A student's own `==` for plain data is just left behind.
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
        # One that cannot be filled later exists over there only once its parts do.
        inner = None if container.fill else self._items(parts, depth, seen)
        items: list[Any] = []
        if isinstance(seen, SharedContainers):
            items += [{"as": seen.new(Shared(value, container, parts))}] if container.fill else []
        elif id(value) not in seen:
            seen[id(value)] = value, items, len(seen)
        items.extend(self._items(parts, depth, seen) if inner is None else inner)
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
            if self._weight > MAX_ITEMS:  # To print or hash it would never end.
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
        if not _is_numbered(items):
            parts = self._decode_items(items, seen)
            if container is LIST or not container.fill:
                return parts if container is LIST else container.make(parts)
            container.fill(value := container.make(), parts)
            return value
        remember = seen.add if isinstance(seen, SharedContainers) else seen.__setitem__
        link, weight = Shared(None, container), self._weight
        if container.fill:
            link.value = container.make()
            remember(items[0]["as"], link)
            container.fill(link.value, self._decode_items(items[1:], seen))
            link.content = container.parts(link.value)
        else:
            link.value = container.make(self._decode_items(items[1:], seen))
            remember(items[0]["as"], link)
        link.weight = self._weight - weight
        return link.value

    def _decode_items(self, items: list[Any], seen: _Seen) -> list[Any]:
        self._weight += len(items)
        return [item if type(item) in _SCALARS else self._decode(item, seen) for item in items]


def _news(link: Shared) -> list[Any] | None:
    old, new = link.content, link.kind.parts(link.value)
    return None if len(old) == len(new) and all(map(is_, old, new)) else new


@lru_cache(maxsize=1024)
def _has_own_methods(kind: type) -> bool:
    """A subclass of plain data crosses as its base type, which lacks them."""
    return any(
        (type(member) is property or type(member) is FunctionType and "annotate" not in name)
        and getattr(member, "__module__", "") != "collections"
        for base in kind.__mro__
        for name, member in vars(base).items()
    )


def _without_objects(data: Any) -> Any:
    """Each side has its own way to refer to an object, so those cannot be compared."""
    if type(data) is list:
        return [_without_objects(item) for item in data]
    if type(data) is not dict:
        return data
    ((tag, content),) = data.items()
    is_plain = tag in containers.BY_NAME or tag in ("given", "big", "bytes", "range")
    return {tag: _without_objects(content)} if is_plain else ...


def _is_numbered(items: list[Any]) -> bool:
    return bool(items) and type(items[0]) is dict and "as" in items[0]
