"""Number the objects that stay in their own process, so that the other can refer to them."""

from typing import Any


class ObjectTable:
    def __init__(self) -> None:
        self.own: dict[int, Any] = {}
        self.mirrors: dict[Any, Any] = {}  # The local proxy for each object of the other process.
        self._own_numbers: dict[int, int] = {}
        self._their_numbers: dict[int, int] = {}

    def number(self, value: Any) -> int:
        number = self._own_numbers.setdefault(id(value), len(self.own))
        self.own[number] = value
        return number

    def add_mirror(self, number: int, mirror: Any) -> Any:
        self.mirrors[number] = mirror
        self._their_numbers[id(mirror)] = int(number)
        return mirror

    def their_number(self, mirror: Any) -> int | None:
        return self._their_numbers.get(id(mirror))
