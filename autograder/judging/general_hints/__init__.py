"""The mistakes that beginners make in every exercise.

A hint is given only on evidence from the failure, its trace or the source. Each finder yields the
hints that fit, and the first of all is shown, so the order of the calls below is their priority.
"""

import re
from collections.abc import Iterator, Sequence

from autograder.base.records import Finding
from autograder.execution.runner import Missing, Place, Stopped, show
from autograder.judging.failure_record import Failure, Kind, is_leftover
from autograder.judging.general_hints import (
    crashes,
    endless_code,
    forgotten_brackets,
    hidden_names,
    loop_mistakes,
    none_values,
    statement_mistakes,
    syntax_errors,
    unknown_names,
    wrong_answers,
)
from autograder.judging.general_hints.hint_texts import Hint, hint
from autograder.judging.tracing.call_trace import Trace
from autograder.judging.tracing.replay import Replay
from autograder.source.program import Program

_UNCALLED = re.compile("<(bound method|function) ")


def diagnose(
    failure: Failure,
    program: Program,
    replay: Replay | None,
    causes: Sequence[Finding],
    gives_value: bool | None,
) -> Hint | None:
    """`causes` are failed top-level statements. `gives_value` says if a result is expected."""
    trace = replay.trace if replay and replay.fails_alike else None
    if failure.kind in (Kind.WRONG_VALUE, Kind.ASSERTION, Kind.NO_ERROR):
        hints = _hints_for_wrong_answer(failure, program, trace, gives_value)
    else:
        hints = _hints_for_error(failure, program, trace, causes)
    if replay and (replay.alone or not trace) and failure.kind is Kind.WRONG_VALUE:
        return next(statement_mistakes.remembered(replay.alone or replay.trace), None)
    return next(hints, None)


def _hints_for_error(
    failure: Failure, program: Program, trace: Trace | None, causes: Sequence[Finding]
) -> Iterator[Hint]:
    cause = failure.cause
    if failure.kind is Kind.SYNTAX_ERROR and failure.place:
        yield from syntax_errors.find(failure.place)
        yield hint("syntax_error", None)
    elif isinstance(cause, Missing):
        yield from unknown_names.misplaced_definition(cause.name, program)
        yield from unknown_names.misspelt_definition(cause.name, cause.nearby, program)
    elif failure.kind is Kind.NOT_WRITTEN:
        if failure.call is None:
            yield from unknown_names.misspelt_definition(getattr(cause, "subject", ""), (), program)
        yield hint("stub_left", None)
    elif failure.rule in ("assert_with_comma", "assert_of_tuple", "not_called"):
        yield hint(failure.rule, None)
    elif failure.kind is Kind.WEAK_TESTS:
        yield from hidden_names.tests_of_one_name(program)
    elif failure.kind is Kind.CHANGED_ARGUMENT:
        yield hint("changed_argument", None)
    elif failure.error == "EOFError" or (isinstance(cause, Stopped) and cause.reason == "input"):
        if "input" in program.all_words:
            yield hint("asks_for_input", None)
    elif isinstance(cause, Stopped):
        yield from endless_code.find(failure, trace) if trace else ()
        if cause.never_ends and cause.place:
            yield hint("endless_loop.repeats", cause.place)
    elif failure.raised:
        if is_leftover(failure.raised, program):
            yield hint("raise_left", failure.place)
        if trace and trace.is_from_stand_in:  # The stand-in may have been passed a `None`.
            yield from none_values.for_error(failure, trace, program)
        yield from crashes.in_stand_in(failure, trace, program)
        for finding in causes[:1]:
            place = Place(failure.place.file, finding.line) if failure.place else None
            yield from unknown_names.after_failed_statement(failure.raised, place, program)
        yield from hidden_names.for_error(failure, program)
        yield from unknown_names.for_error(failure.raised, program)
        if trace:
            yield from forgotten_brackets.find(trace, program)
            yield from statement_mistakes.returned_error(trace, failure)
            yield from endless_code.find(failure, trace)
            yield from none_values.for_error(failure, trace, program)
            yield from loop_mistakes.for_error(failure, trace)
            if failure.error in ("IndexError", "UnboundLocalError", "ValueError"):
                yield from statement_mistakes.list_versus_tuple(trace)
            yield from crashes.find(failure, trace)
        yield from crashes.wrong_parameters(failure, program)


def _hints_for_wrong_answer(
    failure: Failure, program: Program, trace: Trace | None, gives_value: bool | None
) -> Iterator[Hint]:
    call, is_compared = failure.call, failure.is_compared
    if call is None:
        return
    if trace:
        yield from syntax_errors.conflict_at(trace.root.steps[0].place)
        yield from forgotten_brackets.find(trace, program)
        yield from statement_mistakes.returned_error(trace, failure)
        yield from statement_mistakes.list_versus_tuple(trace)
        yield from statement_mistakes.forgotten_f(trace, failure)
    is_wanted = is_compared if gives_value is None else gives_value
    if is_wanted and call.result is None and failure.actual is None:
        if failure.kind is not Kind.NO_ERROR:
            yield from none_values.for_wrong_answer(failure, trace, program)
    elif _UNCALLED.search(call.result if isinstance(call.result, str) else call.printed):
        yield hint("not_called", None)
    elif is_compared:
        yield from wrong_answers.wrong_type(failure)
    # A test's own message may be about something other than its last call.
    quotes_it = call.text in failure.message or show(call.result) in failure.message
    is_about_the_call = is_compared or not str(failure.cause) or quotes_it
    if trace and is_about_the_call and not trace.is_cut:
        yield from none_values.for_none_in_collection(failure, trace, program)
        yield from statement_mistakes.for_wrong_answer(trace)
        yield from loop_mistakes.for_wrong_answer(trace)
        if is_compared and failure.actual is call.result:
            yield from wrong_answers.ignored_parameter(trace)
            yield from wrong_answers.nearly_right(failure, trace)
