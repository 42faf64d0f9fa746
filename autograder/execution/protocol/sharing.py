"""The containers that both processes hold. Each has a copy, and tells the other of its changes."""

from collections.abc import Callable
from dataclasses import dataclass
from sys import getrefcount
from typing import Any


@dataclass(slots=True)
class Shared:
    value: Any
    kind: Any  # How it is taken apart, and filled.
    content: Any = None  # As the other side knows it.
    weight: int = 0  # Its number of items, were nothing in it shared.


def _references(link: Shared) -> int:
    return getrefcount(link.value)


_UNUSED = _references(Shared([], None))


class SharedContainers:
    """`sign` keeps the numbers that one side gives out apart from the other's."""

    def __init__(self, sign: int) -> None:
        self.by_number: dict[int, Shared] = {}
        self.numbers: dict[int, int] = {}  # By id.
        self.sign = sign
        self.count = 0

    def new(self, link: Shared) -> int:
        self.count += 1
        self.add(self.count * self.sign, link)
        return self.count * self.sign

    def add(self, number: int, link: Shared) -> None:
        self.drop(number)
        self.by_number[number] = link
        self.numbers[id(link.value)] = number

    def drop(self, number: int) -> None:
        link = self.by_number.pop(number, None)
        if link and self.numbers.get(id(link.value)) == number:
            del self.numbers[id(link.value)]

    def drop_since(self, count: int) -> None:
        for each in range(count + 1, self.count + 1):
            self.drop(each * self.sign)

    def drop_unused(self) -> list[int]:
        """What one side has let go of needs no more watching, so most links last one call."""
        dropped = []
        for number in list(self.by_number):
            if _references(self.by_number[number]) <= _UNUSED:
                self.drop(number)
                dropped.append(number)
        return dropped

    def changed(self, news: Callable[[Shared], Any]) -> list[tuple[int, Shared, Any]]:
        links = self.by_number.items()
        return [(n, link, content) for n, link in links if (content := news(link)) is not None]
