"""Records of calls, from which the messages are written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from autograder.bridge.active import show


@dataclass(slots=True)
class Call:
    callee: Any  # A proxy, or under plain pytest the function's name.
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
        arguments = [*map(_written, self.before), *named]
        if hasattr(type(self.callee), "_written"):
            return str(self.callee._written(arguments))
        callee = self.callee._label() if _is_proxy(self.callee) else self.callee
        return f"{callee}({', '.join(arguments)})"


def _is_proxy(value: Any) -> bool:
    return hasattr(type(value), "_label")


def _written(argument: Any) -> str:
    if _is_proxy(argument):
        return str(argument._label())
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
