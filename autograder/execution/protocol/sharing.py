"""Lists and dicts that both processes hold. Each has a copy, and sends the other its changes."""

from dataclasses import dataclass
from operator import is_
from sys import getrefcount
from typing import Any


@dataclass(slots=True)
class Shared:
    value: Any
    kind: Any  # Its `Container`.
    content: Any = None  # Its parts, as the other side last saw them.
    weight: int = 0  # How many items it holds at any depth, with repeats counted each time.


def _references(link: Shared) -> int:
    return getrefcount(link.value)


_UNUSED = _references(Shared([], None))  # The count for a value that only its link refers to.


class SharedContainers:
    """One side gives out positive numbers and the other negative ones, so they never clash."""

    def __init__(self, sign: int) -> None:
        self.by_number: dict[int, Shared] = {}
        self.numbers: dict[int, int] = {}  # By the container's id.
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
        """Forget the containers that this side no longer uses. Most last only for one call."""
        dropped = []
        for number in list(self.by_number):
            if _references(self.by_number[number]) <= _UNUSED:
                self.drop(number)
                dropped.append(number)
        return dropped

    def changed(self) -> list[tuple[int, Shared, list[Any]]]:
        """The number, link and new parts of each container that this side has changed."""
        found = []
        for number, link in self.by_number.items():
            old, new = link.content, link.kind.parts(link.value)
            if len(old) != len(new) or not all(map(is_, old, new)):
                found.append((number, link, new))
        return found
