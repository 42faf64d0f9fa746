"""The ways in which a call of the student's code can go wrong, as exceptions for the suites."""

import builtins
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from autograder.base.records import SourceFile
from autograder.execution.host.calls import Call
from autograder.execution.host.display import shorten
from autograder.execution.host.trouble import GraderTrouble, incidents
from autograder.source.pieces import Broken


class Place(NamedTuple):
    file: SourceFile
    line: int


class Error(NamedTuple):
    """An exception in the student's process. `place` is the innermost line of their own."""

    name: str
    base: str  # The nearest built-in type.
    text: str
    place: Place | None


class CannotCross(GraderTrouble):
    """Apart cannot judge this as plain pytest would. It is a question only if apart is demanded."""

    def __init__(self, why: str) -> None:
        cure = 'Take `runs = "apart"` out of the rubric, or mark this by hand'
        super().__init__("its tests cannot run apart from this code", cure, detail=why)


class Mismatch(AssertionError):
    def __init__(self, actual: Any, expected: Any, call: Call | None = None) -> None:
        self.actual, self.expected, self.call = actual, expected, call

    def __str__(self) -> str:
        subject = f"{self.call.text} returned" if self.call else "got"
        actual, expected = (shorten(each, guarded=False) for each in (self.actual, self.expected))
        return f"{subject} {actual}, expected {expected}"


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
    exception = _raised_type(error.base)(error.text)
    exception.error, exception.call, exception.subject = error, call, subject
    return exception


def mark_as_raised(exception: BaseException, failure: Raised) -> BaseException:
    """The suite meets the student's exception itself. If it lets that escape, this is the cause."""
    vars(exception)["__raised__"] = failure
    return exception


def as_raised(exception: BaseException) -> Raised | None:
    return exception if isinstance(exception, Raised) else vars(exception).get("__raised__")


@cache
def _raised_type(name: str) -> type[Raised]:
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
    doing: dict[str, Any] = field(default_factory=dict)  # Its own word on a test or a script.

    def __post_init__(self) -> None:
        if self.reason in ("time", "memory", "disk", "killed"):
            incidents.add(self.reason)

    @property
    def used_its_time(self) -> bool:
        return self.reason == "time" and not self.never_ends

    @property
    def is_endless(self) -> bool:
        return self.reason in ("time", "input")
