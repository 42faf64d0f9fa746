"""Records of calls of the student's code. Failure messages are written from them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from autograder.execution.host.active import show_as_typed


@dataclass(slots=True, eq=False)
class Call:
    callee: Any  # A proxy, or under plain pytest the function's name.
    before: Sequence[Any]  # The arguments, as they were before the call.
    result: Any = None
    printed: str = ""
    changed: Sequence[Any] | None = None  # The arguments afterwards, if the call changed them.
    keywords: Mapping[str, Any] | None = None
    error_name: str = ""  # The name of the exception that it raised.
    # The rest is set only for a call that failed a test: all calls since the code was loaded,
    # the fakes of `replaced`, and the earlier calls that a replay needed to repeat the failure.
    log: "Sequence[Call | Batch]" = field(default=(), repr=False)
    fakes: Mapping[str, Any] = field(default_factory=dict, repr=False)
    steps: "Sequence[Call] | None" = field(default=None, repr=False)

    def earlier(self) -> Iterator["Call"]:
        """The calls before it, the latest first."""
        for entry in reversed(self.log):
            if isinstance(entry, Batch):
                own = (index for index, call in entry._calls.items() if call is self)
                yield from map(entry.call, reversed(range(next(own, len(entry.results)))))
            elif entry is not self:
                yield entry

    @property
    def name(self) -> str:
        """The function or method, without its owner."""
        name = self.callee._function() if _is_proxy(self.callee) else self.callee
        return str(name).rpartition(".")[2]

    @property
    def arguments(self) -> Sequence[Any]:
        """The arguments as they were after the call."""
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
    """Calls to make, and what each should return."""

    calls: list[tuple[Any, ...]]
    expected: list[Any]
    # The encoded arguments of each batch, by the index of its first call.
    payloads: dict[int, dict[str, Any]] = field(default_factory=dict, repr=False)


@dataclass
class Batch:
    """The results of some calls of a table. Most are right, so `Call` records are made lazily."""

    callee: Any
    first: tuple[Any, ...]  # The arguments that come before each call's own.
    arguments: list[tuple[Any, ...]]
    start: int = 0  # The index of its first call in the table.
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
