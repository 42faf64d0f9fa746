"""Put a failure into one sentence for a beginner."""

import re
import signal
from dataclasses import dataclass, replace
from typing import Any

import pytest

from autograder.base.records import Finding, Outcome
from autograder.execution.host.active import is_guarded, show
from autograder.execution.host.calls import Call
from autograder.execution.host.display import kind_of, shorten
from autograder.execution.host.failures import (
    ChangedArgument,
    Error,
    Mismatch,
    Missing,
    Place,
    Raised,
    Stopped,
)
from autograder.execution.host.proxies import Proxy, function_called, lead_up
from autograder.judging.structure import RuleBroken
from autograder.source.program import Program

MAX_MESSAGE = 700
_ENDINGS = {
    "time": "did not finish in time",
    "input": "kept asking for input",
    "memory": "used too much memory",
    "size": "gave a result that is far too large",
    "disk": "wrote too much to disk",
    "killed": "was killed",
}


@dataclass(frozen=True, slots=True)
class Failure:
    outcome: Outcome
    message: str
    cause: BaseException | None = None
    call: Call | None = None
    finding: Finding | None = None

    def is_same_as(self, other: "Failure") -> bool:
        """Whether the same call went wrong in the same way."""
        return self._facts() == other._facts()

    def _facts(self) -> tuple[Any, ...]:
        cause, call = self.cause, self.call
        error = (cause.error.base, cause.error.place) if isinstance(cause, Raised) else None
        if call is None:
            return (error or self.message,)
        if type(cause) is AssertionError and str(cause):
            return (self.message,)
        return type(cause), error, call.text, shorten(call.result, guarded=False)


def explain(cause: BaseException, test: str, last: Call | None, program: Program) -> Failure:
    """`test` is the name of the failed test, and `last` the call that it made last."""
    match cause:
        case Raised():
            return _raised(cause, program)
        case Stopped():
            subject = _told(cause.call) if cause.call else cause.subject or "Your code"
            message = f"{subject} {ending(cause)}{where(cause.place)}"
            outcome = Outcome.TIMED_OUT if cause.is_endless else Outcome.CRASHED
            finding = finding_at(cause.place, "It was stopped here.")
            return Failure(outcome, message, cause, cause.call, finding)
        case Missing():
            return _missing(cause, program)
        case RuleBroken():
            site = program.found[cause.target].site
            finding = finding_at(Place(site.file, site.line), str(cause), cause.advice)
            return Failure(Outcome.FAILED, str(cause), cause, None, finding)
    call = getattr(cause, "call", None) or last
    # An address would make the feedback differ from run to run.
    message = re.sub(r"(?<=\w) at 0x[0-9a-fA-F]+", "", _wrong_value(cause, test, call))
    return Failure(Outcome.FAILED, message[:MAX_MESSAGE], cause, call)


def ending(stopped: Stopped) -> str:
    if stopped.reason in _ENDINGS:
        return _ENDINGS[stopped.reason]
    if stopped.status == -signal.SIGSEGV:
        return "crashed Python with a segmentation fault"
    return "crashed Python" if stopped.status < 0 else "ended the program instead of returning"


def error_text(error: Error) -> str:
    """Where the reference stands in, an exception's own words might carry it out."""
    if is_guarded():
        return error.base
    return f"{error.name}: {error.text}" if error.text else error.name


def finding_at(place: Place | None, message: str, advice: str = "") -> Finding | None:
    if place is None:
        return None
    return Finding(message, place.file.path, place.line, place.file.place(place.line), advice)


def _told(call: Call) -> str:
    return lead_up(call) + call.text


def where(place: Place | None) -> str:
    return f" ({place.file.place(place.line)})" if place else ""


def _raised(cause: Raised, program: Program) -> Failure:
    error, call = cause.error, cause.call
    found = program.found.get(function_called(call)) if call else None
    if found and error.place is None:  # As when it has the wrong number of parameters.
        error = replace(error, place=Place(found.site.file, found.site.line))
    if error.base == "NotImplementedError":
        subject = call.callee._label() if call else cause.subject
        if call and lead_up(call):
            subject = subject.rpartition(".")[2]
        message = f"{subject} is not written yet{where(error.place)}"
        return Failure(Outcome.NOT_STARTED, message, cause, call)
    subject = _told(call) if call else f"Defining {cause.subject}"
    message = f"{subject} raised {error_text(error)}{where(error.place)}"
    return Failure(
        Outcome.CRASHED, message, cause, call, finding_at(error.place, error_text(error))
    )


def _missing(cause: Missing, program: Program) -> Failure:
    if cause.broken:
        file, broken = cause.broken
        place = Place(file, broken.line)
        message = (
            f"{program.spelling(cause.name)} has a syntax error: {broken.message}{where(place)}"
        )
        finding = finding_at(place, f"SyntaxError: {broken.message}")
        return Failure(Outcome.CRASHED, message, cause, None, finding)
    owner, _, name = cause.name.rpartition(".")
    message = f"{owner} has no method {name}" if owner else f"{name} was not found in your files"
    return Failure(Outcome.NOT_STARTED, message, cause)


def _wrong_value(cause: BaseException, test: str, call: Call | None) -> str:
    requirement = test.removeprefix("test_").partition("[")[0].replace("_", " ")
    if isinstance(cause, ChangedArgument):
        after = ", ".join(map(show, cause.call.arguments))
        return f"{_told(cause.call)} changed its argument to {after}, and should leave it as it is"
    if isinstance(cause, Mismatch):
        actual = _actual(cause.actual, cause.expected)
        expected = shorten(cause.expected, guarded=False)
        if call and call.result is cause.actual:
            return f"{_told(call)} returned {actual}, expected {expected}"
        after = f" after {call.text}" if call else ""
        return f"Checking that {requirement}: got {actual}{after}, expected {expected}"
    if call and (unraised := re.search(r"DID NOT RAISE.*?(\w+)\W*$", str(cause))):
        return f"{_told(call)} raised no error, expected {unraised[1]}"
    if isinstance(cause, AssertionError | pytest.fail.Exception) and str(cause):
        return str(cause)
    if call:
        actual = kind_of(call.result) if is_guarded() else show(call.result)
        return f"{_told(call)} returned {actual}, but the task says: {requirement}"
    return f"It does not hold that {requirement}"


def _actual(actual: Any, expected: Any) -> str:
    """In a guarded run only a short value of the expected kind is quoted."""
    example = expected if isinstance(expected, Proxy) else getattr(expected, "shown", [expected])[0]
    kinds = {kind_of(value).replace("tuple", "list") for value in (actual, example)}
    is_expected_kind = len(kinds) == 1 or kind_of(actual) in ("a number", "an object")
    return show(actual) if is_expected_kind or not is_guarded() else kind_of(actual)
