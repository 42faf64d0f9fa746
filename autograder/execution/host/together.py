"""Run a suite inside the student's process, and read its report on each test.

The student's code could forge a report, or hide the reference in its texts, so each is checked.
"""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NoReturn

from autograder.execution.host.active import reference_stands_in, show
from autograder.execution.host.calls import Call
from autograder.execution.host.failures import ChangedArgument, Missing, Place, Stopped, raised
from autograder.execution.host.proxies import Handle, Method, Name, Operation, function_called
from autograder.execution.host.quoting import quotable
from autograder.execution.host.student_code import Student
from autograder.execution.protocol.failed_checks import FailedCheck
from autograder.execution.protocol.operations import OPERATIONS
from autograder.execution.protocol.plan import SuitePlan
from autograder.execution.protocol.wire import Message
from autograder.exercise.model import loose

_RULES = ("fold", "sum", "origin")
_BUILT_INS = {each.__name__: each for each in (abs, float, int, len, max, min, sorted, str)}
_CONTAINERS = ("list", "tuple", "dict", "set", "deque", "str", "bytes")


class NotBuiltAsAsked(NamedTuple):
    rule: str
    target: str
    maker: str = ""


@dataclass(slots=True)
class TestReport:
    failure: BaseException | FailedCheck | NotBuiltAsAsked | None = None
    line: str = ""  # The suite's file and line that failed.
    advice: str = ""  # What the test printed.
    share: float = 0.0  # The part of its points that the test awards although it fails.
    is_skipped: bool = False
    wildcard: str = ""  # The class of a compared object that equals everything.
    is_careless: bool = False  # That class does tell its own objects apart.
    is_patched: bool = False
    stopped_in: Sequence[int] = ()  # The number of the call of `works` that ended the process.
    unpatched: str = ""  # A name that it tried to patch, and that the student lacks.
    calls_made: int = 0
    calls: dict[int, Call] = field(default_factory=dict)  # By their numbers in the test.
    traces: list[Message] = field(default_factory=list)


class HowToRun(NamedTuple):
    follows_patches: bool = False  # A patch of `random.randint` reaches an imported `randint` too.
    is_strict: bool = False  # The student's objects equal nothing of another type.
    is_logged: bool = True  # Its calls are noted for the message, which a few tests can notice.
    most_calls: int = 300_000  # A test that makes more is taken to be in an endless loop.
    stopping: tuple[int, ...] = ()  # The calls of `works`, by number, that hang or crash.
    trace: tuple[int, ...] = ()  # The calls to trace, by number.
    is_endless: bool = False  # The last of those does not end.


class Collected(NamedTuple):
    tests: list[tuple[str, str, str, list[str]]]  # File, pytest's id, name and criteria.
    errors: dict[str, TestReport]  # By file.


class RemoteSuite:
    """The suites, as they run inside one student process."""

    def __init__(self, student: Student, *, with_steps: bool) -> None:
        self._student, self._session = student, student.loaded.session
        self._steps = student.loading.with_visible_steps.plan if with_steps else None
        self.reached: dict[str, Place | None] = {}  # Each way in which the code touched the tests.
        self.may_miss_a_patch = False  # The code holds something patched under a name of its own.

    @staticmethod
    def end_used_process(student: Student) -> None:
        """The suites can be collected only once in a process."""
        if student.session and student.session.has_suite:
            student.close()

    @property
    def is_running(self) -> bool:
        return self._session is self._student.session

    def collect(self, plan: SuitePlan, how: HowToRun) -> Collected:
        session, seconds = self._session, self._student.program.exercise.most_seconds
        session.has_suite = True
        try:
            request = {"do": "suite", "steps_plan": self._steps, **plan, **how._asdict()}
            reply = session.ask(request, seconds)
        except Stopped as stopped:
            raise self._with_its_call(stopped, TestReport()) from None
        with session.reading_a_reply():
            session.check_set_up(reply, "the tests could not be set up")
            self._note_findings(reply)
            tests = [(str(a), str(b), str(c), [*map(str, d)]) for a, b, c, d in reply["tests"]]
            errors = {name: self._report({"failure": e}) for name, e in reply["errors"].items()}
            if not {*errors, *(each[0] for each in tests)} <= {*plan["paths"]}:
                raise ValueError("no such suite was sent")
            return Collected(tests, errors)

    def run(self, index: int, how: HowToRun) -> TestReport:
        token = os.urandom(8).hex()  # Code that forges a reply in advance cannot know this.
        try:
            request = {"do": "test", "index": index, "token": token, **how._asdict()}
            reply = self._student.ask(request, "", None)
            with self._session.reading_a_reply():
                if reply["token"] != token:
                    raise ValueError("it answers another request")
                self._note_findings(reply)
                return self._report(reply)
        except Stopped as stopped:
            report = TestReport()
            report.failure = self._with_its_call(stopped, report)
            return report

    def _note_findings(self, reply: Message) -> None:
        self.may_miss_a_patch = bool(reply["may_miss_a_patch"])
        for what, place in reply["reached"].items():
            self.reached[what[:80]] = self._session.place([place])

    def _with_its_call(self, stopped: Stopped, report: TestReport) -> Stopped:
        try:
            stopped.call = self._last_call(stopped.doing, report)
            report.stopped_in = [*map(int, stopped.doing.get("trying", ()))]
        except Exception:  # The process may have forged its last report.
            stopped.call = None
        return stopped

    def _report(self, reply: Message) -> TestReport:
        report = TestReport(
            is_skipped=bool(reply.get("skipped")), traces=[*reply.get("traces", ())]
        )
        report.calls_made = int(reply.get("calls_made", 0))
        report.is_patched, report.is_careless = "is_patched" in reply, "is_careless" in reply
        if facts := reply.get("failure"):
            report.line, report.share = str(facts["line"])[:100], float(facts.get("share", 0))
            report.advice = "\n".join(facts["advice"])[:1000]
            report.unpatched = "".join(facts.get("unpatched", ()))
            report.failure = self._failure(facts, report)
        elif "wildcard" in reply:
            report.wildcard = self._safe_name(reply["wildcard"])
            self._last_call(reply, report)
        return report

    def _failure(self, facts: Message, report: TestReport) -> Any:
        program, error = self._student.program, self._session.error(facts["error"])
        call, targets = self._last_call(facts, report), program.exercise.targets
        if "script" in facts:
            objection = AssertionError()
            vars(objection)["script"] = facts["script"]
            return objection
        if "rule" in facts:
            rule, *names = facts["rule"]
            rule = _RULES[_RULES.index(rule)]
            return NotBuiltAsAsked(rule, *(targets[name].name for name in names))
        if "missing" in facts:
            name = str(facts["missing"][0])[:80]
            may_be_named = name in targets or not reference_stands_in()
            return self._why_unusable(name) or Missing(name if may_be_named else "A name")
        if call and (reason := self._why_unusable(function_called(call).partition(".")[0])):
            return reason
        if "lacking" in facts:
            (owner, name, members), words = facts["lacking"], program.all_words
            if owner in words and owner in program.found and name in program.handout.methods:
                return Missing(f"{owner}.{name}", tuple(each for each in members if each in words))
        if "raised_in" in facts:
            name = self._safe_name(facts["raised_in"].replace(".<locals>", ""))
            return raised(error, call or Call(_Code(name, "function", None), []))
        if call and "changed" in facts:
            call.changed = [*map(self._value, facts["changed"])]
            return ChangedArgument(call)
        unraised, *said = (str(each)[:1000] for each in facts["said"])
        compared = None
        if facts["compared"]:
            actual, expected = map(self._value, facts["compared"])
            if reference_stands_in() and show(expected).startswith("<a long"):
                expected = Described("", "object", None)
            compared = (call.result if call and facts["is_result"] else actual), expected
        return FailedCheck(call, compared, unraised[:40] if unraised.isidentifier() else "", *said)

    def _last_call(self, facts: Message, report: TestReport) -> Call | None:
        """Rebuild the test's calls. The last one keeps the others, for the message and a replay."""
        calls: list[Call] = []

        def value(described: Mapping[str, Any], maker: Call | None = None) -> Any:
            if "made_by" in described:
                return calls[described["made_by"]].result
            if described.get("target") in self._student.program.exercise.targets:
                return Name(described["target"])
            return self._value(described, maker)

        for each in facts.get("calls", ()):
            callee = value(each["callee"])
            if each["operation"] in OPERATIONS:
                callee = Operation(each["operation"])
            elif not isinstance(callee, Name | Handle):  # An object that looks like plain data.
                callee = Described(str(each["callee"]["text"]), "object", None)
            if each["method"]:
                callee = Method(callee, self._as_in_the_stubs(each["method"]))
            keywords = {self._safe_name(name): value(v) for name, v in each["keywords"].items()}
            calls.append(call := Call(callee, [*map(value, each["arguments"])], keywords=keywords))
            call.result, call.printed = value(each["result"], call), str(each["printed"])
            call.error_name = self._safe_name(each["error"])
            report.calls[int(each["number"])] = call
        self._student.forget_calls()
        if calls:
            calls[-1].log = calls
            self._student.recent_calls.append(calls[-1])
        return self._student.last_call

    def _value(self, described: Mapping[str, Any], maker: Call | None = None) -> Any:
        with suppress(Exception):  # It is not plain data, or a given module cannot be imported.
            return self._session.codec.decode(described["data"])
        text, kind = str(described["text"])[:5000], str(described["kind"])[:40]
        if text in _BUILT_INS and kind in ("builtin_function_or_method", "type"):
            return _BUILT_INS[text]
        if kind in _CONTAINERS and len(text) > 150:
            text = f"{text[:100]}..."  # Leave room for the answer.
        return Described(text, "object" if reference_stands_in() else kind, maker)

    def _as_in_the_stubs(self, method: str) -> str:
        """The stubs' spelling of a method that the student may have spelt in another way."""
        methods, exercise = self._student.program.handout.methods, self._student.program.exercise
        if method in methods:
            return method
        meant = (name for name in methods if loose(method) in map(loose, exercise.accepted(name)))
        return min(meant, default=self._safe_name(method))

    def _safe_name(self, name: str) -> str:
        """The name, unless it could leak something of the reference."""
        is_known = self._student.program.all_words.issuperset(re.findall(r"\w+", name))
        return name[:80] if is_known else quotable(name[:80]) or "your_code"

    def _why_unusable(self, target: str) -> Exception | None:
        """Why a target cannot be called: it is still a stub, or has a syntax error, say."""
        try:
            if target in self._student.program.exercise.targets:
                self._student.require(target)
        except Exception as reason:
            return reason
        return None


class Described(Handle):
    """A value that is known only by its text, and perhaps by the call that made it."""

    def __init__(self, text: str, kind: str, maker: Call | None) -> None:
        super().__init__(0, maker, None)
        vars(self).update(_text=text, _kind=kind)

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(name)

    def _reference(self) -> NoReturn:
        raise LookupError("the object no longer exists")

    def _label(self) -> str:
        return super()._label() if self._maker else self._shown()

    def _variable(self) -> str:
        return "f" if self._kind in ("function", "partial") else super()._variable()

    __str__ = Handle.__repr__


class _Code(Described):
    """Code that a test ran without a call: an operator, a property or a generator."""

    def _label(self) -> str:
        return self._text

    _function = _label

    def _written(self, arguments: list[str]) -> str:
        return self._text
