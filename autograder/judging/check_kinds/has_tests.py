"""Whether the student's own tests can tell a right function from a broken one."""

import ast
import re
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from autograder.base.records import CriterionResult, Finding, Outcome
from autograder.execution.runner import Break, Error, OwnTest, OwnTests, Place, Student
from autograder.exercise.model import Criterion, is_test_file
from autograder.judging import stars, weak_tests
from autograder.judging.failure_record import Failure, Kind
from autograder.judging.messages import where
from autograder.judging.submission_run import SubmissionRun
from autograder.source.program import Program

MAX_ROUNDS = 60


class TestRun(NamedTuple):
    passed: bool
    objected: bool  # It failed at an assertion, and not by accident.
    breaks: tuple[Break, ...]  # The ways to break the functions that it calls directly.
    complaint: str  # Why it did not pass.
    place: Place | None = None


def judge(run: SubmissionRun, criterion: Criterion) -> CriterionResult:
    program, exercise = run.program, run.exercise
    unstarted = {name for name in exercise.targets if not program.is_started(name)}
    doubtful = stars.not_known_right(exercise, run.results) | unstarted
    stand_ins = doubtful if run.has_reference else frozenset()
    judged = [name for c in exercise.criteria for name in c.judges if name not in c.scripts]
    right = {name for name in judged if name.partition(".")[0] not in unstarted - stand_ins}
    tries: list[tuple[Failure | None, list[Finding]]] = []

    def attempt() -> Failure | None:
        tries.append(judge_tests(run.student, criterion, right))
        return tries[-1][0]

    run.explainer.before_loading(stand_ins)
    with run.student.loaded_with(stand_ins=stand_ins):
        return run.result(criterion, run.with_fitting_stand_ins(attempt), tries[0][1])


def judge_tests(
    student: Student, criterion: Criterion, right: Collection[str]
) -> tuple[Failure | None, list[Finding]]:
    """`right` names the functions that can be trusted: the student's right ones, and stand-ins."""
    if not any(student.program.tests.values()):
        message = "No test of your own was found: a test is a function whose name starts with test_"
        return Failure(Outcome.NOT_STARTED, message, kind=Kind.MISSING), []
    tests: OwnTests | None = OwnTests(student)
    while tests:
        trial = _Trial(student.program, tests, right)
        first = trial.run({})
        tested = trial.tested_functions(first, criterion.at_least)
        if len(tested) >= criterion.at_least:
            return None, []
        tests.check_all_were_tried()
        stopped, tests = tests.stopped, tests.retry_in_new_processes()
    message = "; ".join([*_shortfall(first, tested, criterion.at_least), *trial.not_run(first)])
    findings = list(dict.fromkeys(filter(None, _weak_tests(student, first, tested, stopped))))
    finding = next(iter(findings), None)
    return Failure(Outcome.FAILED, message, finding=finding, kind=Kind.WEAK_TESTS), findings


def _weak_tests(
    student: Student, first: dict[str, TestRun], tested: list[str], stopped: list[str]
) -> Iterator[Finding | None]:
    for test in stopped:
        complaint = f"{test.rpartition('::')[2]} hung or crashed"
        yield weak_tests.remark(f"{test}::1", student.program, (), complaint, None)
    for test, run in first.items():
        unchecked = list(dict.fromkeys(name for name, _ in run.breaks if name not in tested))
        if run.complaint or unchecked or not run.breaks:
            yield weak_tests.remark(test, student.program, unchecked, run.complaint, run.place)


class _Trial:
    def __init__(self, program: Program, tests: OwnTests, right: Collection[str]) -> None:
        self._program, self._tests, self._right = program, tests, right
        self._names = {test.name for own in program.tests.values() for test in own}

    def tested_functions(self, first: dict[str, TestRun], enough: int) -> list[str]:
        """The functions for which some test fails once they are broken, and passes otherwise."""
        untried = {test: list(run.breaks) for test, run in first.items() if run.passed}
        tested: list[str] = []
        caught_by: dict[str, str] = {}  # For each broken function, a test that noticed.
        for _ in range(MAX_ROUNDS):
            broken = _next_round(untried, [*tested, *caught_by])
            runs = self.run(broken) if broken else {}
            for test, (function, _way) in broken.items():
                if test in runs and runs[test].objected:
                    caught_by.setdefault(function, test)
            if caught_by and (not broken or len(tested) + len(caught_by) >= enough):
                # A test that simply fails on its second run must not count.
                passing = {test for test, run in self.run({}).items() if run.passed}
                tested += [function for function, test in caught_by.items() if test in passing]
                caught_by = {}
            elif not broken:
                break
            if len(tested) >= enough:
                break
        return tested

    def run(self, broken: dict[str, Break]) -> dict[str, TestRun]:
        return {name: self._read(name, test) for name, test in self._tests.run(broken).items()}

    def not_run(self, first: dict[str, TestRun]) -> Iterator[str]:
        if self._tests.stopped:
            yield f"{len(self._tests.stopped)} hung or crashed"
        elif missed := self._names - set(map(_name_of, first)):
            yield f"pytest cannot run {min(missed)} as it is written"

    def _read(self, name: str, test: OwnTest) -> TestRun:
        return TestRun(
            passed=test.passed,
            objected=test.objected or any(self._in_checks(test)),
            breaks=test.breaks(self._right),
            complaint=self._complaint(_name_of(name), test, test.error) if test.error else "",
            place=test.error.place if test.error else None,
        )

    def _complaint(self, name: str, test: OwnTest, error: Error) -> str:
        # The reference may stand in, so repeat only words from the student's own source.
        name = name if name in self._names else "a test"
        if test.skipped:
            return f"{name} is skipped"
        unknown = re.match(r"name '(\w+)'", error.text) if error.base == "NameError" else None
        if unknown and unknown[1] in self._program.all_words:
            return f"{name} uses {unknown[1]}, which is not defined or imported"
        how = "fails" if test.objected else f"raises {error.base}"
        if self._program.exercise.solutions is None:  # The self-check has no right code.
            return f"{name} {how} on your own code: either the test or the function is wrong"
        return f"{name} {how} on right code"

    def _in_checks(self, test: OwnTest) -> Iterator[bool]:
        """An error raised inside an `assert` statement counts as that assertion failing."""
        for path, line in test.lines:
            for node in self._checks.get(path, []):
                yield node.lineno <= line <= (node.end_lineno or node.lineno)

    @cached_property
    def _checks(self) -> dict[str, list[ast.stmt]]:
        """By file, the `assert` and `raise` statements of the tests and of their helpers."""
        program = self._program
        return {
            parsed.file.path: [
                node
                for code in (parsed.statements if is_test_file(parsed.file) else tests)
                for node in ast.walk(code)
                if isinstance(node, ast.Assert | ast.Raise)
            ]
            for parsed in program.files
            if (tests := program.tests[parsed.file.path])
        }


def _name_of(test: str) -> str:
    """The function's name in `file::class::function::case`."""
    return test.rpartition("::")[0].rpartition("::")[2]


def _next_round(untried: dict[str, list[Break]], settled: list[str]) -> dict[str, Break]:
    """Choose for each test one function to break, and a different one where possible."""
    broken: dict[str, Break] = {}
    for test, breaks in untried.items():
        if open_breaks := [each for each in breaks if each[0] not in settled]:
            taken = [function for function, _ in broken.values()]
            broken[test] = min(open_breaks, key=lambda each: taken.count(each[0]))
            breaks.remove(broken[test])
    return broken


def _shortfall(first: dict[str, TestRun], tested: list[str], enough: int) -> Iterator[str]:
    called = (name for run in first.values() if run.passed for name, _ in run.breaks)
    called = (name for name in called if not name.endswith(".__init__"))  # Seldom under test.
    which = f" ({', '.join(tested)})" if tested else ""
    yield f"Your tests check {len(tested)} of the {enough} functions needed{which}"
    if unchecked := [name for name in dict.fromkeys(called) if name not in tested]:
        yield f"they call {', '.join(unchecked)}, but still pass when the answer is wrong"
    complaints = (run.complaint + where(run.place) for run in first.values() if run.complaint)
    yield from list(dict.fromkeys(complaints))[:3]
