"""Collect and run an exercise's suites inside each student's process."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pytest

from autograder.execution.runner import (
    Call,
    FailedCheck,
    GraderTrouble,
    HowToRun,
    Message,
    NotBuiltAsAsked,
    Place,
    RemoteSuite,
    Stopped,
    Student,
    TestReport,
    quotable,
    reference_stands_in,
)
from autograder.exercise.model import Criterion, Exercise
from autograder.judging import structure
from autograder.judging.failed_tests import as_failure
from autograder.judging.failure_record import check_named
from autograder.judging.messages import told, where
from autograder.judging.suites import Suites, for_the_author
from autograder.judging.together.suite_bundle import SuiteBundle
from autograder.judging.together.suite_plan import STRUCTURE_HELPERS, compiled_suites, suite_plan
from autograder.source.bindings import imports_by_name
from autograder.source.definitions import module_name
from autograder.source.machinery import reaches
from autograder.source.program import Program

MOST_STOPS = 30


@dataclass(frozen=True, slots=True)
class RemoteTest:
    """With no `index`, it stands for a whole file whose tests could not be collected."""

    path: Path
    name: str = "test_the_tests_can_be_set_up"
    index: int | None = None
    served: tuple[str, ...] = ()


class TogetherSuites(Suites):
    """The reference runs first. Whatever it does, such as reading a suite, students may do too."""

    is_together = True

    def __init__(self, exercise: Exercise) -> None:
        super().__init__(exercise)
        self._bundle = bundle = SuiteBundle(exercise, self.files)
        self._code = compiled_suites(bundle)
        self._reference: Program | None = None
        # The reference's ways of touching the tests, and the tests in which it gave a wildcard.
        self._allowed: set[str] = set()
        self._ways: dict[RemoteTest, HowToRun] = {}  # How the reference passes each test.
        self._needs_new_process: set[RemoteTest] = set()
        self._remote: RemoteSuite | None = None
        self._loading: tuple[object, ...] = ()
        self._in_the_source: dict[str, Place] = {}  # Where the student's source touches the tests.
        self._hung: dict[Path, Stopped] = {}
        self._tests: dict[Path, list[RemoteTest]] = {}
        self._errors: dict[Path, TestReport] = {}
        for name, error in bundle.errors.items():
            if name not in bundle.files:  # A broken module costs only the suites that import it.
                self.fail_all(f"{name} cannot be used", f"{name}: {for_the_author(error)}")

    def tests_of(self, criterion: Criterion, student: Student) -> list[RemoteTest]:
        self._collect(student, HowToRun())
        self._ask_about_tampering(self._in_the_source, student)
        paths = self._paths[criterion.id]
        tests = [RemoteTest(path) for path in paths if path in self._errors]
        tests += [t for path in paths for t in self._tests[path] if criterion.id in t.served]
        if not (tests or self._exercise.solutions):
            cause = f"{paths[0].name} has no test for {criterion.id}"
            raise GraderTrouble(cause, "Ask your instructor for one")
        return tests

    def run(self, test: RemoteTest, student: Student) -> BaseException | None:
        """The exception that the test failed with, or None if it passed."""
        student.forget_calls()
        if test in self._needs_new_process:
            student.close()
        if student.program is self._reference and test not in self._ways:
            report = self._learn_from_the_reference(test, student)
        else:
            report = self._report(test, student, self._ways.get(test, HowToRun()))
        how = self._ways.get(test, HowToRun())
        while report.stopped_in and len(how.stopping) < MOST_STOPS:
            # `works` must return False if the code hangs, so rerun in a new process, and tell it.
            how = how._replace(stopping=(*how.stopping, *report.stopped_in))
            report = self._report(test, student, how)
        if report.failure and self._remote and self._remote.may_miss_a_patch:
            # A patch of `random.randint` must also work on `from random import randint`.
            student.close()
            report = self._report(test, student, how := how._replace(follows_patches=True))
        if report.is_careless:  # That costs the star only if the test passes because of it.
            student.close()
            strict = self._report(test, student, how._replace(is_strict=True))
            report = report if strict.failure else strict
        self._ask_about_tampering(self._remote.reached if self._remote else {}, student)
        if report.failure and student.program is not self._reference:
            self._ask_about_a_patch(report, student.program)
        self.failed_line = report.line
        if (error := self._error(report, test, student)) is None:
            return pytest.skip.Exception() if report.is_skipped else None

        def traced(calls: Sequence[Call]) -> tuple[Sequence[Message], BaseException | None]:
            """Run the test again, with these of its calls under the tracer."""
            numbers = tuple(number for number, call in report.calls.items() if call in calls)
            tracing = how._replace(trace=numbers, is_endless=isinstance(error, Stopped))
            again = self._report(test, student, tracing)
            return again.traces, self._error(again, test, student)

        advice = report.advice or getattr(report.failure, "advice", "")
        vars(error).update(test_says=quotable(advice), share=report.share)
        vars(error).update(trace_in_test=traced, is_patched=report.is_patched)
        return error

    def _learn_from_the_reference(self, test: RemoteTest, student: Student) -> TestReport:
        """A test may assume that no other suite has run, or notice the call log by timing calls."""
        how = HowToRun(most_calls=sys.maxsize)
        report = self._report(test, student, how)
        for is_logged in (True, False) if isinstance(report.failure, FailedCheck) else ():
            student.close()
            again = self._report(test, student, how._replace(is_logged=is_logged))
            if not again.failure:
                self._needs_new_process.add(test)
                report, how = again, how._replace(is_logged=is_logged)
                break
        self._ways[test] = how._replace(most_calls=HowToRun().most_calls + 2 * report.calls_made)
        return report

    def _report(self, test: RemoteTest, student: Student, how: HowToRun) -> TestReport:
        self._collect(student, how)
        if test.path in self._errors or not self._remote:
            return self._errors[test.path]
        # The list of tests may depend on the student's code, and so differ in a new process.
        same = (each for each in self._tests[test.path] if each.name == test.name)
        index = test.index if test in self._tests[test.path] else next(same, test).index
        return self._remote.run(index or 0, how)

    def _error(
        self, report: TestReport, test: RemoteTest, student: Student
    ) -> BaseException | None:
        if isinstance(failure := report.failure, FailedCheck):
            is_vetted = not reference_stands_in() or self._bundle.says(failure.words)
            return as_failure(failure, test.name, is_vetted=is_vetted)
        if isinstance(failure, NotBuiltAsAsked):
            return structure.RuleBroken(*failure)
        if report.wildcard and student.program is self._reference:
            self._allowed.add(test.name)
        is_asked_for = not self._reference and "__eq__" in student.program.handout.methods
        if report.wildcard and not (test.name in self._allowed or is_asked_for):
            what = f"an object of the class {report.wildcard} that is equal to everything"
            call, check = student.last_call, check_named(test.name)
            start = told(call, after=True) if call else f"In {check}"
            return AssertionError(f"{start}: got {what}, and not the answer itself")
        return failure

    def _ask_about_tampering(self, reached: Mapping[str, Place | None], student: Student) -> None:
        """Code that touches the tests in its own process could forge any verdict."""
        if student.program is self._reference:
            self._allowed.update(reached)
        for what, place in reached.items():
            if self._reference and what not in self._allowed:
                done = (quotable(what) or "reaches for the tests") + where(place)
                cause = f"the code {done}, which could change what the tests report"
                raise GraderTrouble(cause, "Read that code, and mark this by hand")

    def _ask_about_a_patch(self, report: TestReport, program: Program) -> None:
        """A test that patches `work.randint` assumes that it is imported as in the reference."""
        own = imports_by_name(program.statements)
        for name, imported in imports_by_name(program.handout.reference_statements).items():
            library = imported.partition(".")[0]
            paths = (f"{module_name(stub)}.{name}" for stub in self._exercise.stubs)
            # In the patch itself, or on what the patch has replaced.
            got_stuck = not report.calls or name in own or "*" in own
            may_be_patched = report.is_patched and got_stuck and any(map(self._bundle.says, paths))
            is_other_way = own.get(name) != imported and library in program.all_words
            if is_other_way and (name == report.unpatched or may_be_patched):
                cause = f"a test patches `{name}`, and the code imports {library} another way"
                cure = f"Change the test to patch it in {library}, or mark this by hand"
                raise GraderTrouble(cause, cure)

    def _collect(self, student: Student, how: HowToRun) -> None:
        """Collect once in each process. A file whose import hung is left out of the next try."""
        program, bundle = student.program, self._bundle
        if self._loading != (loading := (student, student.options)):
            if self._loading[:1] != (student,):
                found = reaches(program, bundle.hidden_modules, bundle.words)
                self._in_the_source = {what: Place(*place) for what, place in found.items()}
            self._loading, self._hung, self._remote = loading, {}, None
        while not (self._remote and self._remote.is_running):
            self._errors = {path: TestReport(stopped) for path, stopped in self._hung.items()}
            self._tests, self._remote = {path: [] for path in self.files}, None
            if not (paths := [path for path in self.files if path not in self._hung]):
                break
            try:
                self._start(student, paths, how)
            except Stopped as stopped:
                blamed = [path for path in paths if path.name == stopped.step] or paths
                student.close()
                self._hung |= dict.fromkeys(blamed, stopped)
        if self._exercise.solutions and not self._reference:
            self._reference = program
            for path, report in self._errors.items():
                error = bundle.errors.get(path.name) or report.failure
                said = for_the_author(error) if isinstance(error, BaseException) else ""
                said = error.detail or error.words if isinstance(error, FailedCheck) else said
                self.details.append(f"{report.line or path.name}: {said}")
            tests = {p: [(t.name, t.served) for t in own] for p, own in self._tests.items()}
            self.check(tests, bundle.modules)

    def _start(self, student: Student, paths: list[Path], how: HowToRun) -> None:
        bundle, by_name = self._bundle, {path.name: path for path in paths}
        RemoteSuite.end_used_process(student)
        remote = RemoteSuite(student, with_steps=not bundle.words.isdisjoint(STRUCTURE_HELPERS))
        plan = suite_plan(bundle, self._code, [*by_name], student.program, student.stand_ins)
        collected = remote.collect(plan, how)
        self._errors |= {by_name[name]: report for name, report in collected.errors.items()}
        for index, (file, test, name, marks) in enumerate(collected.tests):
            served = tuple(self._exercise.served_by(file, test, marks))
            if reference_stands_in() and name.partition("[")[0] not in bundle.words:
                name = "test_it_works"  # A forged name could leak the reference.
            self._tests[by_name[file]].append(RemoteTest(by_name[file], name[:200], index, served))
        self._remote = remote
