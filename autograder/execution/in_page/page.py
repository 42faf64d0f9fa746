"""What Python can ask of the page. `delivery/browser/static/worker.js` supplies it."""

from collections.abc import Awaitable
from typing import Protocol


class Page(Protocol):
    def tell(self, json_message: str) -> None: ...

    def next_line(self) -> Awaitable[object]:
        """What the student types next in the console."""

    def ring_in(self, seconds: float, signal: int) -> None: ...

    def guard_stack(self) -> None:
        """From here on, too deep a recursion raises RecursionError, also through C code."""
