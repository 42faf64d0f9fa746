"""The ways in which a call of the student's code can go wrong, as exceptions for the suites."""

import builtins
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from autograder.base.records import SourceFile
from autograder.execution.host.calls import Call
from autograder.execution.host.display import shorten
from autograder.execution.host.trouble import GraderTrouble, incidents
from autograder.execution.protocol.wire import Message
from autograder.source.pieces import Broken


class Place(NamedTuple):
    file: SourceFile
    line: int


class Error(NamedTuple):
    """An exception in the student's process. `place` is the innermost line of the student's."""

    name: str
    base: str  # The nearest built-in type.
    text: str
    place: Place | None
    classes: tuple[type, ...] = ()  # Its classes that are built in or from a given module.
    whole_text: str = ""  # For `pytest.raises(match=...)`. `text` is cut short for messages.


def place_in(frames: list[Any], files: Collection[SourceFile]) -> Place | None:
    """The innermost of the frames that is a line of one of these files."""
    for path, line in reversed(frames):
        for file in files:
            if file.path == path and type(line) is int and 0 < line <= file.text.count("\n") + 1:
                return Place(file, line)
    return None


def read_error(described: Message, place: Place | None, given: Collection[str] = ()) -> Error:
    """`given` names the exercise's given modules."""
    name, base, text = (str(described[key]) for key in ("name", "base", "text"))
    base = base if isinstance(getattr(builtins, base, None), type) else "Exception"
    classes = tuple(_known_classes(described["kinds"][:100], given))
    return Error(name.replace("\0", "")[:60], base, text[:300], place, classes, text)


def _known_classes(names: list[str], given: Collection[str]) -> Iterator[type]:
    """Leaves out classes such as `KeyboardInterrupt`, which would end the grader's own run."""
    for module, _, name in (each.rpartition(".") for each in names):
        if module in ("builtins", *given) and not name.endswith("ExceptionGroup"):
            kind = getattr(sys.modules.get(module), name, None)
            if isinstance(kind, type) and issubclass(kind, Exception | SystemExit):
                yield kind


class CannotCross(GraderTrouble):
    """A test needs something that cannot be sent between the two processes.

    The judge then runs the suites together. It reaches the instructor only with `runs = "apart"`.
    """

    def __init__(self, why: str) -> None:
        cure = 'Take `runs = "apart"` out of the rubric, or mark this by hand'
        super().__init__("its tests cannot run apart from this code", cure, detail=why)


class Mismatch(AssertionError):
    def __init__(self, actual: Any, expected: Any, call: Call | None = None) -> None:
        self.actual, self.expected, self.call = actual, expected, call

    def __str__(self) -> str:
        subject = f"{self.call.text} returned" if self.call else "got"
        actual, expected = (shorten(each) for each in (self.actual, self.expected))
        return f"{subject} {actual}, expected {expected}"


class ChangedArgument(AssertionError):
    def __init__(self, call: Call) -> None:
        super().__init__("the call changed its argument")
        self.call = call


class Raised(BaseException):
    """The student's exception. `call` is None if it was raised while `subject` was defined."""

    error: Error
    call: Call | None
    subject: str

    def __str__(self) -> str:
        return self.error.whole_text


def raised(error: Error, call: Call | None, subject: str = "") -> Raised:
    """Build an exception that also has the original's classes, so that `pytest.raises` works."""
    kind = _raised_class(error.name, error.classes)
    exception = kind.__new__(kind)  # Never run a constructor on data from a student's process.
    exception.error, exception.call, exception.subject = error, call, subject
    return exception


@lru_cache(maxsize=256)
def _raised_class(name: str, classes: tuple[type, ...]) -> type[Raised]:
    return type(name, (*classes, Raised), {"__str__": Raised.__str__})


@dataclass(eq=False)
class Missing(Exception):
    """A function, class or method that the student lacks. `nearby` are the names that they have."""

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
    step: int | str | None = None  # The top-level statement or the test that was running.
    index: int | None = None  # Which call of a batch was running, if known.
    in_loop: bool = False  # `place` is the first line of the loop that did not end.
    never_ends: bool = False  # That loop's whole state repeated, so it was stopped early.
    doing: dict[str, Any] = field(default_factory=dict)  # Its last report on a test or a script.

    def __post_init__(self) -> None:
        if self.reason in ("time", "memory", "disk", "killed"):
            incidents.add(self.reason)

    @property
    def used_its_time(self) -> bool:
        return self.reason == "time" and not self.never_ends

    @property
    def is_endless(self) -> bool:
        return self.reason in ("time", "input")


def read_stop(reason: str, report: Message, files: Collection[SourceFile]) -> Stopped:
    """Read what a process says about why, and where, it stopped the student's code."""
    if reason not in ("time", "input", "memory", "size", "killed"):
        raise ValueError("unknown reason for a stop")
    return Stopped(
        reason,
        place=place_in(report.get("frames", []), files),
        index=report.get("index"),
        in_loop="in_loop" in report,
        never_ends="never_ends" in report,
        doing=dict(report.get("doing", {})),
    )
