"""Make a failing call again, on freshly loaded code and under the tracer."""

import copy
from types import FunctionType
from typing import Any, NamedTuple

from autograder.execution.runner import (
    Call,
    Handle,
    Method,
    Name,
    Operation,
    Proxy,
    Stopped,
    Student,
    as_raised,
    shorten,
)
from autograder.judging.failure_record import Failure, Kind, record
from autograder.judging.tracing.call_trace import Trace
from autograder.judging.tracing.trace_reader import read_trace

MOST_EARLIER_CALLS = 200


class Replay(NamedTuple):
    trace: Trace
    fails_alike: bool  # It went wrong in the same way. If not, it relied on earlier calls.


def replay(student: Student, failure: Failure) -> Replay | None:
    """This changes the state of the student's process, which must judge nothing afterwards."""
    call, cause = failure.call, failure.cause
    is_endless = isinstance(cause, Stopped)
    if call is None or failure.kind is Kind.NOT_WRITTEN:
        return None
    # With no line, it hung inside C code, where the tracer could not end it.
    if isinstance(cause, Stopped) and not (cause.reason in ("time", "memory") and cause.place):
        return None
    try:
        session = student.loading.reload(student.setting).session
        student.ask({"do": "trace", "action": "seed"}, "", None)
        callee, arguments, keywords = _Rebuilder(call).parts_of(call)
        student.ask({"do": "trace", "action": "start", "is_endless": is_endless}, "", None)
        again: Failure | None = None
        try:
            result = callee(*arguments, **keywords)
        except (Exception, SystemExit) as error:
            raised = as_raised(error) or error
            result, again = None, record(raised, failure.test, None, student.program)
        reply = student.ask({"do": "trace", "action": "stop"}, "", None)
        with session.distrusting():
            trace = read_trace(reply, student.program)
    except BaseException:  # Also `pytest.fail` or `pytest.skip` in one of the suite's callbacks.
        return None
    if trace is None:
        return None
    if is_endless:
        return Replay(trace, trace.is_cut or trace.root.has_raised)
    if again or failure.raised:
        # Which of its lines is the one too deep depends on the grader's own frames.
        is_same = again is not None and again.error == failure.error
        is_same_place = failure.error == "RecursionError" or (
            again and again.place == failure.place
        )
        return Replay(trace, is_same and bool(is_same_place))
    is_same = shorten(result, guarded=False) == shorten(call.result, guarded=False)
    return Replay(trace, is_same or trace.varies)


class _Rebuilder:
    """Makes anew the objects that a call needs, by the calls that made and changed them."""

    def __init__(self, last: Call) -> None:
        self._last = last
        self._made: dict[int, Any] = {}
        self._calls = 0

    def parts_of(self, call: Call) -> tuple[Any, list[Any], dict[str, Any]]:
        keywords = {name: self._anew(value) for name, value in (call.keywords or {}).items()}
        return self._anew(call.callee), [self._anew(each) for each in call.before], keywords

    def _again(self, call: Call) -> Any:
        self._calls += 1
        if self._calls > MOST_EARLIER_CALLS:
            raise LookupError("too many calls lead up to it")
        callee, arguments, keywords = self.parts_of(call)
        return callee(*arguments, **keywords)

    def _anew(self, value: Any) -> Any:
        if isinstance(value, Name | Operation):
            return value
        if isinstance(value, Method):
            return Method(self._anew(value._owner), value._name)
        if isinstance(value, Handle):
            return self._object(value)
        if type(value) in (list, tuple) and any(isinstance(each, Proxy) for each in value):
            return type(value)(map(self._anew, value))
        is_plain = isinstance(value, FunctionType) and not value.__closure__
        if callable(value) and not is_plain and getattr(value, "__module__", "") != "builtins":
            raise LookupError("it may remember its earlier calls")
        return copy.deepcopy(value)

    def _object(self, old: Handle) -> Any:
        if id(old) not in self._made:
            if old._maker is None or old._maker.result is not old:
                raise LookupError("it came inside another value")
            self._made[id(old)] = self._again(old._maker)
            for call in old._history:
                if call is self._last:
                    break
                self._again(call)
        return self._made[id(old)]
