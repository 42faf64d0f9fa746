"""Turn what the student's process says of a failed test into the records that apart gives.

All of it may be forged, and where the reference stands in, its texts might carry that out.
"""

import ast
import re
from typing import Any, NoReturn

from autograder.execution.host.active import is_guarded, show
from autograder.execution.host.calls import Call
from autograder.execution.host.failures import (
    ChangedArgument,
    Error,
    Mismatch,
    Missing,
    NeedsApart,
    raised,
)
from autograder.execution.host.object_history import lead_up, note_in_history
from autograder.execution.host.process_session import ProcessSession
from autograder.execution.host.proxies import Handle, Method, Name, function_called
from autograder.execution.host.student_code import Student
from autograder.execution.protocol.wire import Message
from autograder.judging.failure_record import check_named

_LITERALS = {"list", "tuple", "dict", "set", "str", "bytes", "int", "float", "bool", "NoneType"}


class Described(Handle):
    """A value that is known only by its text, and perhaps by the call that made it."""

    def __init__(self, text: str, kind: str, maker: Call | None) -> None:
        super().__init__(0, maker, None)
        vars(self).update(_text=text, _kind=kind)

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(name)

    def _reference(self) -> NoReturn:
        raise LookupError("it is gone with its test")

    def _label(self) -> str:
        return super()._label() if self._maker else self._shown()

    __str__ = Handle.__repr__


class _Code(Described):
    """Code that ran with no call in the suite: an operator, a property or a generator."""

    def _label(self) -> str:
        return self._text

    _function = _label

    def _written(self, arguments: list[str]) -> str:
        return self._text


def last_call(facts: Message, student: Student) -> Call | None:
    """With the calls that led up to it, so that it can be told and made again."""
    calls: list[Call] = []

    def value(described: Message, maker: Call | None = None) -> Any:
        if "made_by" in described:
            return calls[described["made_by"]].result
        if described.get("target") in student.program.exercise.targets:
            return Name(described["target"])
        return _value(described, maker)

    for each in facts.get("calls", ()):
        callee = value(each["callee"])
        if not isinstance(callee, Name | Handle):  # An object that looks like plain data.
            callee = Described(str(each["callee"]["text"]), "object", None)
        callee = Method(callee, _own_word(each["method"], student)) if each["method"] else callee
        keywords = {_own_word(name, student): value(v) for name, v in each["keywords"].items()}
        calls.append(call := Call(callee, [*map(value, each["arguments"])], keywords=keywords))
        call.result = value(each["result"], call)
        call.error_name = _own_word(each["error"], student)
        if not call.error_name:
            note_in_history(call)
    return calls[-1] if calls else None


def _value(described: Message, maker: Call | None = None) -> Any:
    text, kind = str(described["text"])[:5000], str(described["kind"])[:40]
    if kind in _LITERALS:
        try:
            return ast.literal_eval(text)
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            pass
    return Described(text, "object" if is_guarded() else kind, maker)


def _own_word(name: str, student: Student) -> str:
    is_known = student.program.all_words.issuperset(re.findall(r"\w+", name))
    return name[:80] if is_known or not is_guarded() else "your_code"


def failure_from(
    facts: Message, test: str, student: Student, session: ProcessSession
) -> BaseException:
    error = session.error(facts["error"])
    call = student.last_call = last_call(facts, student)
    if "script" in facts:
        objection = AssertionError()
        vars(objection)["script"] = facts["script"]
        return objection
    if "refused" in facts:
        return NeedsApart(_own_word(facts["refused"], student))
    if "missing" in facts:
        name = str(facts["missing"])[:80]
        is_told = name in student.program.exercise.targets or not is_guarded()
        return _reason_against(name, student) or Missing(name if is_told else "A name")
    if call and (reason := _reason_against(function_called(call).partition(".")[0], student)):
        return reason
    if "raised_in" in facts:
        name = _own_word(facts["raised_in"].replace(".<locals>", ""), student)
        return raised(error, call or Call(_Code(name, "function", None), []))
    if "actual" in facts:
        is_result = call is not None and facts["is_result"]
        actual = call.result if call and is_result else _value(facts["actual"])
        expected = _value(facts["expected"])
        if is_guarded() and show(expected).startswith("<a long"):
            expected = Described("", "object", None)
        return Mismatch(actual, expected, call)
    if call and "changed" in facts:
        call.changed = [*map(_value, facts["changed"])]
        return ChangedArgument(call)
    if "lacking" in facts:
        owner, name, members = facts["lacking"]
        words = student.program.all_words
        if (
            owner in words
            and owner in student.program.found
            and name in student.program.handout.methods
        ):
            return Missing(f"{owner}.{name}", tuple(each for each in members if each in words))
    return _objection(error, call, test, is_own=facts.get("is_own") is True)


def _objection(error: Error, call: Call | None, test: str, *, is_own: bool) -> AssertionError:
    """`is_own` says that the suite's author wrote the text, and so has named the call."""
    text, check = error.text, check_named(test)
    if unraised := re.match(r"DID NOT RAISE.*?(\w{1,40})\W*$|(\w{1,40}) not raised", text):
        kind = unraised[1] or unraised[2]
        alone = f"In {check}: no error was raised, expected {kind}"
        return AssertionError(f"DID NOT RAISE {kind}" if call else alone)
    if is_guarded() or text in ("False is not true", "True is not false"):
        text = ""
    elif error.name not in ("AssertionError", "Failed"):
        text, is_own = f"the check stopped at {error.name}: {text}", False
    if call and not text and call.error_name:  # The test expected that, but not its details.
        text = f"{call.text} raised {call.error_name}, which fails {check}"
    elif text and not is_own:
        after = f"{lead_up(call) or 'After '}{call.text}" if call else f"In {check}"
        text = f"{after}: {text}"
    return AssertionError(text) if text else AssertionError()


def _reason_against(target: str, student: Student) -> Exception | None:
    """Why a target is not there to be called: it is a stub, or has a syntax error, say."""
    targets = student.program.exercise.targets
    try:
        if target in targets:
            student.require(target)
    except Exception as reason:
        return reason
    return None
