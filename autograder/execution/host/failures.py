"""The ways in which a call of the student's code can go wrong, as exceptions for the suites."""

import builtins
from dataclasses import dataclass
from functools import cache
from typing import Any

from autograder.base.records import SourceFile
from autograder.execution.host.calls import Call
from autograder.source.pieces import Broken


@dataclass(frozen=True, slots=True)
class Place:
    file: SourceFile
    line: int


@dataclass(frozen=True, slots=True)
class Error:
    """An exception in the student's process. `place` is the innermost line of their own."""

    name: str
    base: str  # The nearest built-in type.
    text: str
    place: Place | None
    own_kind: str = ""  # Its key in `own_exceptions`, if it has one.


# By loose name, the exception classes of the stubs and the given modules, as the suites know them.
own_exceptions: dict[str, type[Exception]] = {}


class Mismatch(AssertionError):
    def __init__(self, actual: Any, expected: Any, call: Call | None = None) -> None:
        self.actual, self.expected, self.call = actual, expected, call

    def __str__(self) -> str:
        subject = f"{self.call.text} returned" if self.call else "got"
        return f"{subject} {self.actual!r}, expected {self.expected!r}"


class ChangedArgument(AssertionError):
    def __init__(self, call: Call) -> None:
        super().__init__("the call changed its argument")
        self.call = call


class Raised(Exception):
    """`call` is None if it happened while the student's code was defining `subject`."""

    error: Error
    call: Call | None
    subject: str


def raised(error: Error, call: Call | None, subject: str = "") -> Raised:
    """An exception that is also of the student's built-in type, so that `pytest.raises` works."""
    exception = _raised_type(error.base, error.own_kind)(error.text)
    exception.error, exception.call, exception.subject = error, call, subject
    return exception


@cache
def _raised_type(name: str, own_kind: str) -> type[Raised]:
    if own_kind:
        return type(name, (Raised, own_exceptions[own_kind]), {"__init__": Exception.__init__})
    base = getattr(builtins, name, None)
    if not (isinstance(base, type) and issubclass(base, Exception)) or "Group" in name:
        return Raised
    if issubclass(base, UnicodeError | StopIteration):  # Special to construct, or to raise.
        base = ValueError if issubclass(base, ValueError) else RuntimeError
    return type(name, (Raised, base), {})


@dataclass(eq=False)
class Missing(Exception):
    """A function, class or method that is not there. `nearby` are the names that are."""

    name: str
    nearby: tuple[str, ...] = ()
    broken: tuple[SourceFile, Broken] | None = None


@dataclass(eq=False)
class Stopped(BaseException):
    """The process ended. `reason` is time, input, memory, size, disk, killed or crash."""

    reason: str
    status: int = 0
    place: Place | None = None
    call: Call | None = None
    subject: str = ""
    step: int | str | None = None  # The statement or test last announced.
    index: int | None = None  # The call of a batch, where that is known.
    in_loop: bool = False  # `place` is the first line of the loop that did not end.
    never_ends: bool = False  # That loop's whole state repeated, so it was stopped early.

    @property
    def used_its_time(self) -> bool:
        return self.reason == "time" and not self.never_ends

    @property
    def is_endless(self) -> bool:
        return self.reason in ("time", "input")
