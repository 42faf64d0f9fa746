"""Values as plain data. A subclass crosses as its base type, so it cannot bring its own `==`."""

import dataclasses
import numbers
from collections.abc import Callable, Collection, Mapping, Sequence
from operator import is_
from types import ModuleType
from typing import Any

from autograder.execution.protocol import containers, library_values
from autograder.execution.protocol.containers import LIST, Container, container_for
from autograder.execution.protocol.given_records import GivenRecords
from autograder.execution.protocol.library_values import OPTIONAL_LIBRARIES, LibraryValue
from autograder.execution.protocol.sharing import Link, Links

MAX_ITEMS = 20_000_000  # In one value, counting what it holds twice as often as it holds it.
MAX_DEPTH = 120
_SCALARS = frozenset({type(None), bool, int, float, str})
_BIG = 2**1000  # JSON has a limit on digits.
_CONSTANTS = {"...": ..., "NotImplemented": NotImplemented}
# The containers met so far: of one copy, by id or number, or else all that the two sides share.
_Seen = dict[int, Any] | Links


@dataclasses.dataclass(slots=True)
class Codec:
    """`encode` and `decode` make a copy. `pack` and `unpack` keep it in step with the original."""

    given: Collection[str]  # The modules whose enums and records cross by value.
    import_given: Callable[[str], ModuleType]
    export: Callable[[Any], Mapping[str, Any]]  # For all that is not plain data.
    adopt: Callable[[str, Any], Any]
    libraries: Collection[str] = ()  # Those of the optional ones that the exercise names.
    links: Links = dataclasses.field(default_factory=lambda: Links(1))
    # The classes that an exercise asks for. They keep their methods even if built on a list.
    judged_classes: set[type] = dataclasses.field(default_factory=set)
    is_busy: bool = False  # In the middle of a message, when nothing can be asked.
    _records: GivenRecords = dataclasses.field(init=False)
    _weight: int = 0

    def __post_init__(self) -> None:
        self._records = GivenRecords(lambda m: self.import_given(m) if m in self.given else None)

    def encode(self, value: Any) -> Any:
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
        self.is_busy = True
        try:
            changed, changes = links.changed(self._news) if links.by_number else (), []
            for number, link, new in changed:
                is_container = type(link.kind) is Container
                changes.append([number, self._items(new, 0, links) if is_container else new])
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
                if type(link.kind) is Container:
                    assert link.kind.fill
                    link.kind.fill(link.value, self._decode_items(new, links))
                else:
                    link.kind.refill(link.value, self.decode(new))
                link.content = self._content(link)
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

    def plain(self, value: Any, depth: int = 0, seen: _Seen | None = None) -> Any:
        """Encode what a value holds, whatever its class. None if it is not plain data."""
        kind: Any = type(value)
        if container := container_for(kind):
            return self._container(value, container, depth, {} if seen is None else seen)
        if issubclass(kind, str):
            return str.__str__(value)
        if issubclass(kind, bytes):
            return {"bytes": bytes.hex(value)}
        if kind is range and not value[MAX_ITEMS:]:
            return {"range": self.encode([value.start, value.stop, value.step])}
        if (known := library_values.library_value_for(kind)) and self._crosses(known):
            data = [known.type_name, self.encode(list(known.parts(value)))]
            if known.refill and isinstance(seen, Links):
                return {"value": [*data, seen.new(Link(value, known, {"value": data}))]}
            return {"value": data}
        if kind.__module__ == "numpy" and getattr(value, "shape", None) == ():
            item = value.item()
            return self.encode(float(item) if type(item) is kind else item)
        if not (hasattr(kind, "__float__") or hasattr(kind, "__int__")):
            return None  # Asking `numbers` about a new class is slow.
        if issubclass(kind, numbers.Integral):
            return self.encode(int(value))
        if issubclass(kind, numbers.Real) or (known and known.library == "decimal"):
            return float(value)
        return None

    def _crosses(self, kind: LibraryValue) -> bool:
        return kind.library in self.libraries or kind.library not in OPTIONAL_LIBRARIES

    def _content(self, link: Link) -> Any:
        is_container = type(link.kind) is Container
        return link.kind.parts(link.value) if is_container else self.encode(link.value)

    def _news(self, link: Link) -> Any:
        old, new = link.content, self._content(link)
        if type(new) is list:
            return None if len(old) == len(new) and all(map(is_, old, new)) else new
        return None if old == new else new

    def _encode(self, value: Any, depth: int, seen: _Seen) -> Any:
        kind = type(value)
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
        elif isinstance(seen, Links) and id(value) in seen.numbers:
            return {"same": seen.numbers[id(value)]}
        if kind in self.judged_classes:
            return self.export(value)
        if depth > MAX_DEPTH:
            return {"unseen": "a deeply nested value"}
        if kind.__module__ in self.given and (data := self._records.encode(value, self.encode)):
            return data
        if value is ... or value is NotImplemented:
            return {"constant": "..." if value is ... else "NotImplemented"}
        data = self.plain(value, depth, seen)
        return self.export(value) if data is None else data

    def _container(self, value: Any, container: Container, depth: int, seen: _Seen) -> Any:
        parts = container.parts(value)
        if len(parts) > MAX_ITEMS // 4:
            return {"unseen": f"a {container.name} of {len(value)} items"}
        # One that cannot be filled later exists over there only once its parts do.
        inner = None if container.fill else self._items(parts, depth, seen)
        items: list[Any] = []
        if isinstance(seen, Links):
            link = Link(value, container, parts if container.fill else None)
            items.append({"as": seen.new(link)})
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
            link = seen.by_number[content] if isinstance(seen, Links) else seen[content]
            self._weight += link.weight
            if self._weight > MAX_ITEMS:  # To print or hash it would never end.
                raise OverflowError("the value is too large")
            return link.value
        if tag == "value" and self._crosses(known := library_values.BY_NAME[content[0]]):
            value = known.made_of(self.decode(content[1]))
            if content[2:] and known.refill and isinstance(seen, Links):
                seen.add(content[2], Link(value, known, self.encode(value)))
            return value
        if tag == "big":
            return int(content, 16)
        if tag == "range" and not (span := range(*self.decode(content)))[MAX_ITEMS:]:
            return span
        if tag == "bytes":
            return bytes.fromhex(content)
        if tag == "constant":
            return _CONSTANTS[content]
        if tag == "unseen":
            return Unseen(str(content)[:40])
        return self.adopt(tag, content)

    def _decode_container(self, container: Container, items: list[Any], seen: _Seen) -> Any:
        if not _is_numbered(items):
            parts = self._decode_items(items, seen)
            if container is LIST or not container.fill:
                return parts if container is LIST else container.make(parts)
            container.fill(value := container.make(), parts)
            return value
        remember = seen.add if isinstance(seen, Links) else seen.__setitem__
        link, weight = Link(None, container), self._weight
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


def _without_objects(data: Any) -> Any:
    """Each side has its own way to refer to an object, so those cannot be compared."""
    if type(data) is list:
        return [_without_objects(item) for item in data]
    if type(data) is not dict:
        return data
    ((tag, content),) = data.items()
    is_plain = tag in containers.BY_NAME or tag in ("given", "value", "big", "bytes", "range")
    return {tag: _without_objects(content)} if is_plain else ...


def _is_numbered(items: list[Any]) -> bool:
    return bool(items) and type(items[0]) is dict and "as" in items[0]


@dataclasses.dataclass(frozen=True, eq=False)
class Unseen:
    """A value too large to cross. It equals nothing."""

    description: str

    def __repr__(self) -> str:
        return f"<{self.description}>"
