"""Streams that lead to a function and not to a file: for the console, scripts and pipes."""

import io
from collections.abc import Callable
from typing import Any


class Writer(io.RawIOBase):
    name = "<console>"

    def __init__(self, take: Callable[[bytes], object]) -> None:
        self._take = take

    def close(self) -> None:
        """Stay open: a student's own wrapper of `sys.stdout.buffer` closes it when it is freed."""

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._take(data)
        return len(data)


class Reader(io.RawIOBase):
    name = "<stdin>"

    def __init__(self, give: Callable[[int], bytes]) -> None:
        self._give = give  # It is told how many bytes it may return.

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._give(len(buffer))
        buffer[: len(data)] = data
        return len(data)
