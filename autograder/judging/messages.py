"""Put a failure into one sentence for a beginner."""

import signal
from dataclasses import replace
from typing import Any

from autograder.base.private_details import without_private_details
from autograder.base.records import Finding
from autograder.execution.runner import (
    Call,
    Error,
    Missing,
    Place,
    Proxy,
    Stopped,
    active_student,
    earlier_calls_text,
    kind_of,
    pytest_outcome,
    quotable,
    shorten,
    show,
)
from autograder.judging.failure_record import Failure, Kind, check_named, record
from autograder.judging.structure import RuleBroken
from autograder.source.program import Program

MAX_MESSAGE = 700
_SCALARS = {int, float, str, bool}
_ENDINGS = {
    "time": "did not finish in time",
    "input": "kept asking for input",
    "memory": "used too much memory",
    "size": "gave a result that is far too large",
    "disk": "wrote too much to disk",
    "killed": "was killed",
}


def explain(cause: BaseException, test: str, last: Call | None, program: Program) -> Failure:
    return worded(record(cause, test, last, program), program)


def worded(failure: Failure, program: Program) -> Failure:
    """The record with its message, and with a finding if it has a place."""
    call, cause, place = failure.call, failure.cause, failure.place
    subject, remark, advice = getattr(cause, "subject", ""), "", ""
    if failure.kind is Kind.NOT_WRITTEN:
        subject = call.callee._label() if call else subject
        name = subject.rpartition(".")[2] if call and earlier_calls_text(call) else subject
        message = f"{name} is not written yet{where(place)}"
    elif failure.raised:
        remark = error_text(failure.raised)
        message = f"{told(call) if call else f'Defining {subject}'} raised {remark}{where(place)}"
    elif isinstance(cause, Stopped):
        remark = stop_remark(cause)
        message = f"{told(call) if call else subject or 'Your code'} {ending(cause)}{where(place)}"
    elif isinstance(cause, Missing) and cause.broken:
        name, reason = program.spelling(cause.name), cause.broken[1].message
        remark = f"SyntaxError: {reason}"
        message = f"{name} has a syntax error: {reason}{where(place)}"
    elif isinstance(cause, Missing):
        owner, _, name = cause.name.rpartition(".")
        message = (
            f"{owner} has no method {name}" if owner else f"{name} was not found in your files"
        )
    elif isinstance(cause, RuleBroken):
        message, remark, advice = str(cause), str(cause), cause.advice
    else:
        message = without_private_details(_wrong_value(failure))[:MAX_MESSAGE]
    if said := " ".join(without_private_details(getattr(cause, "test_says", "")).split()):
        message = f"{message.removesuffix('.')}. The test adds: {said[:MAX_MESSAGE]}"
    finding = finding_at(place, remark, advice) if remark else None
    return replace(failure, message=message, finding=finding)


def ending(stopped: Stopped) -> str:
    if stopped.reason in _ENDINGS:
        return _ENDINGS[stopped.reason]
    if stopped.status == -signal.SIGSEGV:
        return "crashed Python with a segmentation fault"
    return "crashed Python" if stopped.status < 0 else "ended the program instead of returning"


def stop_remark(stopped: Stopped) -> str:
    return "This loop was still running." if stopped.in_loop else "It was stopped here."


def error_text(error: Error) -> str:
    """The exception's name and text, without anything that could leak a stand-in's code."""
    name, text = quotable(error.name), quotable(without_private_details(error.text))
    name = name if name == error.name else error.base
    return f"{name}: {text}" if text else name


def finding_at(place: Place | None, message: str, advice: str = "") -> Finding | None:
    if place is None:
        return None
    return Finding(message, place.file.path, place.line, place.file.place(place.line), advice)


def told(call: Call, *, after: bool = False) -> str:
    """The call, after those that led up to it: `After a(): b()`. With `after`: `After a(), b()`."""
    active_student().keep_earlier_calls(call)
    before = earlier_calls_text(call)
    if after:
        before = f"{before.removesuffix(': ')}, " if before else "After "
    return without_private_details(before + call.text)


def where(place: Place | None) -> str:
    return f" ({place.file.place(place.line)})" if place else ""


def _wrong_value(failure: Failure) -> str:
    call, cause, check = failure.call, failure.cause, check_named(failure.test)
    if call and failure.kind is Kind.CHANGED_ARGUMENT:
        after = ", ".join(map(show, call.arguments))
        return f"{told(call)} changed its argument to {after}, and should leave it as it is"
    if failure.kind is Kind.WRONG_VALUE:
        actual = _actual(failure.actual, failure.expected)
        expected = shorten(failure.expected)
        expected += _difference(failure.actual, failure.expected) or (
            ", which looks the same but is not equal" * (actual == expected)
        )
        if call and call.result is failure.actual:
            return f"{told(call)} returned {actual}, expected {expected}"
        if (
            call
            and isinstance(failure.actual, str)
            and failure.actual.strip() == call.printed.strip() != ""
        ):
            return f"{told(call)} printed {actual}, expected {expected}"
        after = f" after {told(call, after=True).removeprefix('After ')}" if call else ""
        return f"In {check}: got {actual}{after}, expected {expected}"
    if call and failure.kind is Kind.NO_ERROR:
        return f"{told(call)} raised no error, expected {failure.expected}"
    if isinstance(cause, AssertionError | pytest_outcome("fail")) and str(cause):
        return str(cause)
    if call and failure.function == failure.actual_type:  # The call only made the object.
        return f"{told(call, after=True)}: your code fails {check}"
    if call:
        actual = _quoted(call.result)
        if call.result is None and quotable(call.printed):
            actual += f" and printed {show(without_private_details(call.printed))}"
        return f"{told(call)} returned {actual}, and {check} failed"
    return f"Your code fails {check}"


def _difference(actual: Any, expected: Any) -> str:
    """Where two texts or lists first differ, if they are too long to be shown whole."""
    is_text = type(actual) is type(expected) is str
    is_flat = type(actual) is type(expected) is list and {*map(type, actual + expected)} <= _SCALARS
    if not (is_text or is_flat) or "..." not in shorten(expected):
        return ""
    pairs = enumerate(zip(actual, expected, strict=False))
    at = next((n for n, (a, b) in pairs if a != b), min(len(actual), len(expected)))
    if at < 10:  # That is within what is shown.
        return ""
    part = slice(max(at - 20, 0), at + 20) if is_text else slice(at, at + 3)
    found, wanted = _quoted(actual[part]), shorten(expected[part])
    return f". They first differ at index {at:,}: yours has {found} instead of {wanted}"


def _actual(actual: Any, expected: Any) -> str:
    """The value as text. One of an unexpected kind is withheld if it could leak a stand-in."""
    example = expected if isinstance(expected, Proxy) else getattr(expected, "shown", [expected])[0]
    kinds = {kind_of(value).replace("tuple", "list") for value in (actual, example)}
    is_expected_kind = len(kinds) == 1 or kind_of(actual) in ("a number", "an object")
    return show(actual) if is_expected_kind else _quoted(actual)


def _quoted(value: Any) -> str:
    return quotable(show(value)) or kind_of(value)
