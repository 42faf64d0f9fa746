"""Repeat a failing call under the tracer, after any earlier calls that the failure depends on."""

import copy
from collections.abc import Callable, Sequence, Sized
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from types import FunctionType
from typing import Any, NamedTuple

from autograder.base.private_details import without_private_details
from autograder.execution.runner import (
    Call,
    Handle,
    Method,
    Name,
    Operation,
    Proxy,
    Raised,
    Stopped,
    Student,
    shorten,
    steps_to,
)
from autograder.judging.failure_record import Failure, Kind, record
from autograder.judging.tracing.call_trace import Trace
from autograder.judging.tracing.trace_reader import read_trace

MOST_STEPS, MOST_TRACED_STEPS = 300, 4
_EARLIER_CALL_COUNTS = (1, 4, 16, 200)  # How many of the calls before it are tried, in turn.
_MOST_TO_MINIMISE = 16


class Replay(NamedTuple):
    trace: Trace
    fails_alike: bool  # It failed in the same way again. If not, it depends on other calls.
    before: Sequence[Trace] = ()  # The traces of the last calls that led up to it.
    needed: Sequence[Call] = ()  # Unrelated earlier calls without which it does not fail.
    alone: Trace | None = None  # The trace without the `needed` calls.


def replay(student: Student, failure: Failure) -> Replay | None:
    """This changes the state of the student's process, so grade nothing in it afterwards."""
    call, cause = failure.call, failure.cause
    if call is None or failure.kind is Kind.NOT_WRITTEN:
        return None
    # With no line, it hung inside C code, where the tracer could not end it.
    if isinstance(cause, Stopped) and not (cause.reason in ("time", "memory") and cause.place):
        return None
    ways = [_repeat_call, _rerun_test] if hasattr(cause, "trace_in_test") else [_repeat_call]
    found = None
    for way in reversed(ways) if needs_its_test(failure) else ways:
        with suppress(BaseException):  # Also a `pytest.fail` in one of the suite's callbacks.
            found = way(student, failure, call) or found
        if found and found.fails_alike:
            break
    return found


def needs_its_test(failure: Failure) -> bool:
    """Whether the call is patched, or is given an object that only the test can make."""
    call = failure.call if hasattr(failure.cause, "trace_in_test") else None
    given = [*call.before, *(call.keywords or {}).values()] if call else []
    lacks_a_maker = any(isinstance(each, Handle) and not each._maker for each in given)
    return lacks_a_maker or getattr(failure.cause, "is_patched", False)


def _repeat_call(student: Student, failure: Failure, call: Call) -> Replay | None:
    def attempt(also: Sequence[Call]) -> Replay | None:
        with student.loaded_with(replaced=call.fakes):
            found = _on_a_fresh_load(student, failure, call, steps_to(call, also))
        return found if not also or (found and found.fails_alike) else None

    if not (alone := attempt(())) or alone.fails_alike:
        return alone
    steps = set(map(id, steps_to(call)))
    others = [
        *islice(
            (each for each in call.earlier() if id(each) not in steps), _EARLIER_CALL_COUNTS[-1]
        )
    ]
    for count in sorted({min(each, len(others)) for each in _EARLIER_CALL_COUNTS} - {0}):
        if found := attempt(needed := others[:count]):
            for each in others[:count] if 1 < count <= _MOST_TO_MINIMISE else ():
                fewer = [one for one in needed if one is not each]
                if fewer and (shorter := attempt(fewer)):
                    found, needed = shorter, fewer
            call.steps = steps_to(call, needed)
            return found._replace(needed=needed[::-1], alone=alone.trace)
    return alone


def _on_a_fresh_load(
    student: Student, failure: Failure, call: Call, steps: Sequence[Call]
) -> Replay | None:
    if len(steps) > MOST_STEPS:
        return None
    student.load_for_tracing()
    repeater, before = _CallRepeater(), []
    for left, step in zip(range(len(steps), 0, -1), steps, strict=True):
        make = repeater.again(step)
        with suppress(*[Exception] * bool(step.error_name)):
            if left > MOST_TRACED_STEPS:
                make()
                continue
            with student.traced() as reply:
                make()
            before.append(read_trace(reply, student.program))
    make, again = repeater.again(call), None
    with student.traced(is_endless=isinstance(failure.cause, Stopped)) as reply:
        try:
            make()
        except (Exception, Raised) as error:
            again = record(error, failure.test, None, student.program)
    return _replay_from(
        failure, read_trace(reply, student.program), before, student.last_call, again
    )


def _rerun_test(student: Student, failure: Failure, call: Call) -> Replay | None:
    """Rerun the whole test, for a call that needs a fixture, a patch or a value made there."""
    found, calls = None, [*steps_to(call)[-MOST_TRACED_STEPS:], call]
    for is_in_a_new_process in (False, True):
        if is_in_a_new_process:
            student.close()
        replies, error = vars(failure.cause)["trace_in_test"](calls)
        *before, trace = [read_trace(each, student.program) for each in replies] or [None]
        again = error and record(error, failure.test, student.last_call, student.program)
        found = _replay_from(failure, trace, before, again.call if again else None, again)
        if found and found.fails_alike:
            break
    return found


def _replay_from(
    failure: Failure,
    trace: Trace | None,
    before: Sequence[Trace | None],
    made: Call | None,
    again: Failure | None,
) -> Replay | None:
    """`made` is the call as it went this time, and `again` what it failed with, if it did."""
    if trace is None or failure.call is None:
        return None
    if isinstance(failure.cause, Stopped):
        is_alike = trace.is_cut or trace.root.has_raised
    elif failure.raised or (again and again.raised):
        # The line of a RecursionError depends on how many frames the grader itself uses.
        is_there = failure.error == "RecursionError" or (again and again.place == failure.place)
        is_alike = bool(again and again.error == failure.error and is_there)
    else:
        is_alike = made is not None and _outcome(made) == _outcome(failure.call)
        if made and not is_alike and failure.call.fakes:  # A fake may answer differently now.
            trace = replace(trace, varies=True)
    return Replay(trace, is_alike or (trace.varies and not failure.raised), [*filter(None, before)])


def _outcome(call: Call) -> object:
    """What a call did, for comparing. Long values are cut short, so their lengths count too."""
    result = call.result
    is_plain = not isinstance(result, Proxy)
    size = len(result) if is_plain and isinstance(result, Sized) else None
    texts = shorten(result) if is_plain else "", call.printed
    return size, *map(without_private_details, texts)  # An address differs from run to run.


class _CallRepeater:
    """Repeats calls on freshly loaded code, swapping each old object for its new counterpart."""

    def __init__(self) -> None:
        self._made: dict[int, Any] = {}

    def again(self, call: Call) -> Callable[[], None]:
        keywords = {name: self._new_version(value) for name, value in (call.keywords or {}).items()}
        callee, arguments = (
            self._new_version(call.callee),
            [self._new_version(each) for each in call.before],
        )

        def make() -> None:
            self._made.setdefault(id(call.result), callee(*arguments, **keywords))

        return make

    def _new_version(self, value: Any) -> Any:
        if isinstance(value, Name | Operation):
            return value
        if isinstance(value, Method):
            return Method(self._new_version(value._owner), value._name)
        if isinstance(value, Handle):
            if id(value) not in self._made and value._maker and value._maker.result is value:
                self.again(value._maker)()
            return self._made[id(value)]  # It fails for one that came inside another value.
        if type(value) in (list, tuple) and any(isinstance(each, Proxy) for each in value):
            return type(value)(map(self._new_version, value))
        is_plain = isinstance(value, FunctionType) and not value.__closure__
        if callable(value) and not is_plain and getattr(value, "__module__", "") != "builtins":
            raise LookupError("it may remember its earlier calls")
        return copy.deepcopy(value)
