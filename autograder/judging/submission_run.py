"""One submission's way through the criteria."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from pkgutil import resolve_name

import pytest

from autograder.base.records import CriterionResult, Finding, Grade, Outcome, Submission
from autograder.execution.host.launcher import LauncherLost
from autograder.execution.host.student_code import Student
from autograder.exercise.model import Criterion
from autograder.judging import notes, stars
from autograder.judging.diagnosis import Diagnoser
from autograder.judging.messages import Failure, explain
from autograder.judging.partial_credit import TestCount, count_tests
from autograder.judging.suites import Suites

MAX_FINDINGS = 20


class SubmissionRun:
    def __init__(self, student: Student, suites: Suites, diagnoser: Diagnoser) -> None:
        self.student, self._suites, self._diagnoser = student, suites, diagnoser
        self.program, self.exercise = student.program, student.program.exercise
        self.has_reference = self.exercise.solutions is not None
        self.results: dict[str, CriterionResult] = {}
        self._tried: dict[tuple[object, ...], Failure | Outcome] = {}
        self._counts: dict[str, TestCount] = {}
        self.notes: list[Finding | None] = [*self.program.notes]

    def grade(self, submission: Submission) -> Grade:
        for criterion, first in self._on_their_own():
            self.results[criterion.id] = self._with_stand_ins(criterion, first)
        for criterion in self.exercise.criteria:
            if criterion.kind.judge:
                self.results[criterion.id] = resolve_name(criterion.kind.judge)(self, criterion)
        for criterion_id, count in self._counts.items():
            self.results[criterion_id] = count.added_to(self.results[criterion_id])
        remarks = [
            *map(Finding, submission.notes),
            *notes.other_definitions(self.program),
            *notes.stray_statements(self.student),
            *self.notes,
        ]
        criteria = tuple(self.results[criterion.id] for criterion in self.exercise.criteria)
        return Grade(
            submission.id,
            submission.student,
            self.exercise.name,
            criteria,
            submission.origin,
            tuple(islice(filter(None, dict.fromkeys(remarks)), notes.MAX_NOTES)),
            problem=next((r.message for r in criteria if r.outcome is Outcome.GRADER_ERROR), ""),
        )

    def test(self, criterion: Criterion) -> Failure | None:
        """Run a criterion's tests up to the first that fails, or for partial credit, all."""
        self.student.begin_criterion()
        tests, passed = self._suites.tests[criterion.id], set()
        if criterion.is_partial and self.has_reference:
            self._counts[criterion.id] = count_tests(tests, self._run_once, self.student)
        for item in tests:
            if isinstance(verdict := self._run_once(item), Failure):
                return verdict
            if verdict is Outcome.PASSED:
                passed.add(item.path.name)
        if criterion.suite in passed or (passed and not self.has_reference):
            return None
        return Failure(Outcome.FAILED, "None of its checks could be made on this code")

    def _run_once(self, item: pytest.Item) -> Failure | Outcome:
        key = (item, self.student.stand_ins, self.student.setting.shaped)
        if key not in self._tried:
            self._tried[key] = self._run(item)
        return self._tried[key]

    def _run(self, item: pytest.Item) -> Failure | Outcome:
        self.student.last_call = None
        error = self._suites.session.error_of(item)
        if isinstance(error, LauncherLost):
            raise error
        if error is None or isinstance(error, pytest.skip.Exception):
            return Outcome.NOT_STARTED if error else Outcome.PASSED
        return explain(error, item.name, self.student.last_call, self.program)

    def _on_their_own(self) -> list[tuple[Criterion, Failure | None]]:
        """Try each criterion on the student's code alone. Gives those that deserve another try."""
        again: list[tuple[Criterion, Failure | None]] = []
        for criterion in stars.in_building_order(self.exercise):
            failed = [self.results[each.id] for each in self._failed_before(criterion)]
            if fault := self._suites.faults.get(criterion.id):
                message = f"The grader could not judge this: {fault}."
                result = stars.result_for(criterion, Outcome.GRADER_ERROR, message)
            elif untouched := self._untouched(criterion):
                result = self.result(criterion, untouched)
            elif any(each.outcome is Outcome.TIMED_OUT for each in failed):
                message = "Not tried, as it builds on a task that does not finish"
                result = stars.result_for(criterion, Outcome.NOT_STARTED, message)
                again.append((criterion, None))
            elif (failure := self.test(criterion)) and failed and self.has_reference:
                result = stars.result_for(criterion, failure.outcome)
                again.append((criterion, failure))
            else:
                result = self.result(criterion, failure)
            self.results[criterion.id] = result
        return again if self.has_reference else []

    def _failed_before(self, criterion: Criterion) -> list[Criterion]:
        earlier = self.exercise.prerequisites(criterion)
        return [each for each in earlier if not self.results[each.id].earned]

    def _untouched(self, criterion: Criterion) -> Failure | None:
        names = [t for t in criterion.targets if self.exercise.targets[t].kind != "value"]
        if not names or any(map(self.program.is_started, names)):
            return None
        return explain(self.student.not_started(names[0]), "", None, self.program)

    def _with_stand_ins(self, criterion: Criterion, first: Failure | None) -> CriterionResult:
        failed = self._failed_before(criterion)
        with self.student.loaded_with(stand_ins=stars.stand_ins_for(criterion, failed)):
            failure = self.in_either_shape(lambda: self.test(criterion))
            if failure and first and first.is_same_as(failure):
                failure = first  # It ran without the reference, so its words can be shown.
            result = self.result(criterion, failure)
        return replace(result, stand_ins=tuple(each.id for each in failed))

    def in_either_shape(self, attempt: Callable[[], Failure | None]) -> Failure | None:
        """Code that fails on the stand-ins may expect the student's own kind of result."""
        failure, counts = attempt(), dict(self._counts)
        # Only functions that answered wrongly are asked for their shape: the others may hang.
        wrong = (each.id for each in self.results.values() if each.outcome is Outcome.FAILED)
        targets = (name for each in wrong for name in self.exercise.criterion(each).targets)
        functions = {name for name in targets if self.exercise.targets[name].kind == "function"}
        shaped = self.student.stand_ins & functions
        if failure and shaped and failure.outcome in (Outcome.FAILED, Outcome.CRASHED):
            with self.student.loaded_with(shaped=shaped):
                if attempt() is None:
                    return None
            self._counts = counts
        return failure

    def result(
        self, criterion: Criterion, failure: Failure | None, findings: Sequence[Finding] = ()
    ) -> CriterionResult:
        """The star, or the failure with its advice. `findings` replace the failure's own."""
        if failure is None:
            return stars.result_for(criterion, Outcome.PASSED)
        diagnosis = self._diagnoser.diagnose(criterion.id, failure)
        return replace(
            stars.result_for(criterion, failure.outcome, failure.message),
            diagnosis=diagnosis,
            next_step=criterion.hints[0] if criterion.hints and diagnosis is None else "",
            findings=tuple(filter(None, findings[:MAX_FINDINGS] or [failure.finding])),
        )
