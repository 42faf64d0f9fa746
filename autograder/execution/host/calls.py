"""Records of calls, from which the messages are written."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from autograder.execution.host.active import show_as_typed


@dataclass(slots=True, eq=False)
class Call:
    callee: Any  # A proxy, or under plain pytest the function's name.
    before: Sequence[Any]
    result: Any = None
    printed: str = ""
    changed: Sequence[Any] | None = None
    keywords: Mapping[str, Any] | None = None
    error_name: str = ""  # Of what it raised.
    # These three only for a call that failed a test.
    log: "Sequence[Call | Batch]" = field(default=(), repr=False)  # Of its load, up to itself.
    fakes: Mapping[str, Any] = field(default_factory=dict, repr=False)  # From `replaced`.
    steps: "Sequence[Call] | None" = field(default=None, repr=False)  # As a replay has found them.

    def earlier(self) -> Iterator["Call"]:
        """The calls before it, the latest first."""
        for entry in reversed(self.log):
            if isinstance(entry, Batch):
                own = (index for index, call in entry._calls.items() if call is self)
                yield from map(entry.call, reversed(range(next(own, len(entry.results)))))
            elif entry is not self:
                yield entry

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
    return show_as_typed(argument)


@dataclass
class CallTable:
    """Calls to make, and what each should give."""

    calls: list[tuple[Any, ...]]
    expected: list[Any]
    # By its first call, each batch as it crosses. Plain data is the same for every student.
    payloads: dict[int, dict[str, Any]] = field(default_factory=dict, repr=False)


@dataclass
class Batch:
    """What some calls of a table gave. Most are right, so a `Call` is made only on demand."""

    callee: Any
    first: tuple[Any, ...]  # The arguments that come before each call's own.
    arguments: list[tuple[Any, ...]]
    start: int = 0
    results: list[Any] = field(default_factory=list)
    has_changes: bool = False
    _calls: dict[int, Call] = field(default_factory=dict)

    def call(self, index: int) -> Call:
        if index not in self._calls:
            self._calls[index] = Call(self.callee, self.first + self.arguments[index])
        if index < len(self.results):
            self._calls[index].result = self.results[index]
        return self._calls[index]

    def holds(self, call: Call) -> bool:
        return call in self._calls.values()

    def calls(self) -> list[Call]:
        return [self.call(index) for index in range(len(self.results))]
