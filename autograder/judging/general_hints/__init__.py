"""The mistakes that beginners make in every exercise.

Each hint needs evidence in the failure's record, its trace or the source. With none, none is given.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from autograder.base.records import Finding
from autograder.execution.host.active import show
from autograder.execution.host.failures import Missing, Place, Stopped
from autograder.judging.failure_record import Failure, Kind
from autograder.judging.general_hints import (
    crashes,
    endless_code,
    loop_slips,
    naming,
    none_values,
    statement_slips,
    unreadable,
)
from autograder.judging.general_hints.hint_texts import Hint, hint
from autograder.judging.tracing.call_trace import Trace
from autograder.judging.tracing.replay import Replay
from autograder.source.program import Program

_LAZY = re.compile(r"map|filter|generator|zip|reversed|\w+iterator")


def diagnose(
    failure: Failure,
    program: Program,
    replay: Replay | None,
    causes: Sequence[Finding],
    gives_value: bool | None,
) -> Hint | None:
    """`causes` are failed statements behind it. `gives_value` says if the task wants an answer."""
    trace = replay.trace if replay and replay.is_faithful else None
    if failure.kind in (Kind.WRONG_VALUE, Kind.ASSERTION, Kind.NO_ERROR):
        hints = _of_wrong_answer(failure, program, trace, gives_value)
    else:
        hints = _of_no_answer(failure, program, trace, causes)
    if replay and not trace and failure.kind is Kind.WRONG_VALUE:
        return next(statement_slips.remembered(replay.trace), None)
    return next(hints, None)


def _of_no_answer(
    failure: Failure, program: Program, trace: Trace | None, causes: Sequence[Finding]
) -> Iterator[Hint]:
    cause = failure.cause
    if failure.kind is Kind.SYNTAX_ERROR and failure.place:
        yield from unreadable.behind(failure.place)
        yield hint("syntax_error", None)
    elif isinstance(cause, Missing):
        yield from naming.misplaced_definition(cause.name, program)
        yield from naming.misspelt_definition(cause.name, cause.nearby, program)
    elif failure.kind is Kind.NOT_WRITTEN:
        if failure.call is None:
            yield from naming.misspelt_definition(getattr(cause, "subject", ""), (), program)
        yield hint("stub_left", None)
    elif failure.rule in ("assert_with_comma", "assert_of_tuple"):
        yield hint(failure.rule, None)
    elif failure.kind is Kind.CHANGED_ARGUMENT:
        yield hint("changed_argument", None)
    elif failure.error == "EOFError" or (isinstance(cause, Stopped) and cause.reason == "input"):
        if "input" in program.all_words:
            yield hint("asks_for_input", None)
    elif isinstance(cause, Stopped):
        yield from endless_code.behind(failure, trace) if trace else ()
        if cause.never_ends and cause.place:
            yield hint("endless_loop.repeats", cause.place)
    elif failure.raised:
        yield from crashes.in_stand_in(failure, trace, program)
        for finding in causes[:1]:
            place = Place(failure.place.file, finding.line) if failure.place else None
            yield from naming.after_failed_statement(failure.raised, place, program)
        yield from naming.behind_error(failure.raised, program)
        if trace:
            yield from statement_slips.returned_error(trace, failure)
            yield from endless_code.behind(failure, trace)
            yield from none_values.behind_error(failure, trace, program)
            yield from loop_slips.behind_error(failure, trace)
            yield from crashes.behind(failure, trace)
        yield from crashes.wrong_parameters(failure, program)


def _of_wrong_answer(
    failure: Failure, program: Program, trace: Trace | None, gives_value: bool | None
) -> Iterator[Hint]:
    call, is_compared = failure.call, failure.kind is Kind.WRONG_VALUE
    if call is None:
        return
    if trace:
        yield from statement_slips.returned_error(trace, failure)
    is_wanted = is_compared if gives_value is None else gives_value
    if is_wanted and call.result is None and failure.actual is None:
        if failure.kind is not Kind.NO_ERROR:
            yield from none_values.behind_answer(failure, trace, program)
    elif "<bound method " in (call.result if isinstance(call.result, str) else call.printed):
        yield hint("not_called", None)
    elif is_compared:
        yield from _of_wrong_type(failure)
    # A test's own sentence may be about something else than its last call.
    quotes_it = call.text in failure.message or show(call.result) in failure.message
    is_about_the_call = is_compared or not str(failure.cause) or quotes_it
    if trace and is_about_the_call and not trace.is_cut:
        yield from none_values.inside_answer(failure, trace, program)
        yield from loop_slips.behind_answer(trace)
        yield from statement_slips.behind_answer(trace)


def _of_wrong_type(failure: Failure) -> Iterator[Hint]:
    actual, expected = failure.actual, failure.expected
    if failure.actual_type in ("method", "function", "builtin_function_or_method"):
        yield hint("not_called", None)
    elif _LAZY.fullmatch(failure.actual_type):
        # What is expected may be a helper of the suite's that only looks like a collection.
        if looks := re.match(r"deque|\[|\(", repr(expected)):
            yield hint("lazy_result", None, {"[": "list", "(": "tuple"}.get(looks[0], "deque"))
    elif (numbers := _as_numbers(actual)) is not None and expected == numbers:
        yield hint("string_for_number", None)


def _as_numbers(value: Any, depth: int = 0) -> Any:
    """With its digits turned into numbers, or None if it has none."""
    if type(value) in (list, tuple) and depth < 3:  # A list may hold itself.
        numbers = [_as_numbers(each, depth + 1) for each in value]
        pairs = zip(numbers, value, strict=True)
        has_digits = any(each is not None for each in numbers)
        return (
            type(value)(old if new is None else new for new, old in pairs) if has_digits else None
        )
    is_number = isinstance(value, str) and re.fullmatch(r"-?\d{1,20}(\.\d+)?", value)
    return float(value) if is_number else None
