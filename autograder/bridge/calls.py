"""Records of calls, from which the messages are written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from autograder.bridge.active import show


@dataclass(slots=True)
class Call:
    callee: object  # Its `str` is how the student would write it.
    before: Sequence[Any]
    result: Any = None
    printed: str = ""
    changed: Sequence[Any] | None = None
    keywords: Mapping[str, Any] | None = None

    @property
    def arguments(self) -> Sequence[Any]:
        """As the call left them."""
        return self.before if self.changed is None else self.changed

    @property
    def text(self) -> str:
        named = (f"{name}={_written(value)}" for name, value in (self.keywords or {}).items())
        return f"{self.callee}({', '.join([*map(_written, self.before), *named])})"


def _written(argument: Any) -> str:
    if type(argument).__module__ == "autograder.bridge.proxies":
        return str(argument)
    if callable(argument):
        name = getattr(argument, "__name__", "<lambda>")
        return "<a function>" if name == "<lambda>" else name
    return show(argument)


@dataclass
class Table:
    """Calls to make in one batch, and what each should give."""

    calls: list[tuple[Any, ...]]
    expected: list[Any]
    encoded: list[Any] | None = field(default=None, repr=False)  # Kept for the next student.
