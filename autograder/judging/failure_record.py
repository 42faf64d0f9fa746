"""The facts of a failed test. Messages are written from them, and hints are matched to them."""

import ast
import re
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from autograder.base.records import DialogueLine, Finding, Outcome
from autograder.execution.runner import (
    Call,
    ChangedArgument,
    Error,
    Handle,
    Mismatch,
    Missing,
    Place,
    Raised,
    Stopped,
    active_student,
    function_called,
    has_active_student,
    shorten,
)
from autograder.exercise.stubs import is_stub
from autograder.judging.structure import RuleBroken
from autograder.source.program import Program
from autograder.source.tree_nodes import all_statements


class Kind(str, Enum):
    """Each member equals its string, so that a known mistake's `when` can compare with that."""

    WRONG_VALUE = "wrong_value"
    CHANGED_ARGUMENT = "changed_argument"
    NO_ERROR = "no_error"
    ASSERTION = "assertion"  # Any other failed check in a test.
    ERROR = "error"
    RULE = "rule"
    WEAK_TESTS = "weak_tests"
    STOPPED = "stopped"
    SYNTAX_ERROR = "syntax_error"
    NOT_WRITTEN = "not_written"
    MISSING = "missing"


@dataclass(frozen=True, slots=True)
class Failure:
    outcome: Outcome
    message: str = ""
    cause: BaseException | None = None
    call: Call | None = None
    finding: Finding | None = None
    kind: Kind = Kind.ASSERTION
    test: str = ""
    function: str = ""  # As the stubs spell it: `parse`, or `Deck.shuffle`.
    actual: Any = None
    expected: Any = None
    raised: Error | None = None
    place: Place | None = None
    stand_ins: frozenset[str] = frozenset()
    dialogue: tuple[DialogueLine, ...] = ()
    more_findings: tuple[Finding, ...] = ()  # Other places with the same kind of fault.

    @property
    def is_compared(self) -> bool:
        """Whether the test compared `actual` with `expected`, even if it has its own message."""
        return self.kind is Kind.WRONG_VALUE or (
            self.kind is Kind.ASSERTION and self.expected is not None
        )

    @property
    def arguments(self) -> tuple[Any, ...]:
        return tuple(self.call.before) if self.call else ()

    @property
    def actual_type(self) -> str:
        return self.actual._kind if isinstance(self.actual, Handle) else type(self.actual).__name__

    @property
    def printed(self) -> str:
        return self.call.printed if self.call else ""

    @property
    def error(self) -> str:
        return self.raised.base if self.raised else ""

    @property
    def error_text(self) -> str:
        return self.raised.text if self.raised else ""

    @property
    def rule(self) -> str:
        return self.finding.kind if self.finding else ""

    def is_same_as(self, other: "Failure") -> bool:
        """Whether the same call went wrong in the same way."""
        return self._facts() == other._facts()

    def _facts(self) -> tuple[Any, ...]:
        error = (self.error, self.raised.place) if self.raised else None
        if self.call is None:
            return (error or self.message,)
        if type(self.cause) is AssertionError and str(self.cause):
            return (self.message,)
        return self.kind, error, self.call.text, shorten(self.call.result)


def record(cause: BaseException, test: str, last: Call | None, program: Program) -> Failure:
    """`test` is the name of the failed test, and `last` the call that it made last."""
    try:
        str(cause)
    except ValueError:  # It holds a number that is too long to write out.
        cause.args = ()
    is_about_a_call = not isinstance(cause, Raised | Stopped | Missing | RuleBroken)
    call = getattr(cause, "call", None) or (last if is_about_a_call else None)
    if call and has_active_student():
        active_student().keep_earlier_calls(call)
    failure = Failure(
        Outcome.FAILED,
        cause=cause,
        call=call,
        test=test.partition("[")[0],
        function=function_called(call) if call else "",
        actual=call.result if call else None,
        stand_ins=active_student().stand_ins if has_active_student() else frozenset(),
    )
    return replace(failure, **_particulars(failure, program))


def _particulars(failure: Failure, program: Program) -> dict[str, Any]:
    match cause := failure.cause:
        case Raised(error=error):
            # There is no line of the student's when, say, the number of parameters is wrong.
            place = error.place or defined_at(failure.function, program)
            is_unwritten = error.base == "NotImplementedError" and not is_leftover(error, program)
            return {
                "kind": Kind.NOT_WRITTEN if is_unwritten else Kind.ERROR,
                "outcome": Outcome.NOT_STARTED if is_unwritten else Outcome.CRASHED,
                "raised": error,
                "place": place,
            }
        case Stopped():
            outcome = Outcome.TIMED_OUT if cause.is_endless else Outcome.CRASHED
            return {"kind": Kind.STOPPED, "outcome": outcome, "place": cause.place}
        case Missing(broken=(file, broken)):
            place = Place(file, broken.line)
            return {"kind": Kind.SYNTAX_ERROR, "outcome": Outcome.CRASHED, "place": place}
        case Missing():
            return {"kind": Kind.MISSING, "outcome": Outcome.NOT_STARTED}
        case RuleBroken(target=target):
            return {"kind": Kind.RULE, "function": target, "place": defined_at(target, program)}
        case ChangedArgument():
            return {"kind": Kind.CHANGED_ARGUMENT}
        case Mismatch():
            return {"kind": Kind.WRONG_VALUE, "actual": cause.actual, "expected": cause.expected}
        case AssertionError(__context__=Mismatch() as compared) if failure.call:
            if compared.actual is failure.actual:
                return {"expected": compared.expected}
    # `pytest.raises` names the exception that it missed only in its message.
    if failure.call and (unraised := re.search(r"DID NOT RAISE.*?(\w+)\W*$", str(cause))):
        return {"kind": Kind.NO_ERROR, "expected": unraised[1]}
    return {}


def is_leftover(error: Error, program: Program) -> bool:
    """Whether the student wrote a function, but left the stub's `raise NotImplementedError`."""
    if error.base != "NotImplementedError" or not (place := error.place):
        return False
    tops = (top for each in program.files if each.file is place.file for top in each.statements)
    return any(
        isinstance(node, ast.FunctionDef)
        and any(isinstance(each, ast.Raise) and each.lineno == place.line for each in node.body)
        and not is_stub(node)
        for node in all_statements(tops)
    )


def check_named(test: str) -> str:
    """The name is put in quotes, since it may not fit a sentence, or be false: `test_is_prime`."""
    words = test.removeprefix("test_").partition("[")[0].replace("_", " ")
    return f'the check "{words}"'


def defined_at(target: str, program: Program) -> Place | None:
    found = program.found.get(target)
    return Place(found.site.file, found.site.line) if found else None
