"""One submission's way through the criteria."""

from dataclasses import replace
from itertools import islice

import pytest

from autograder.base.records import CriterionResult, Diagnosis, Finding, Grade, Outcome, Submission
from autograder.execution.host.launcher import LauncherLost
from autograder.execution.host.student_code import Student
from autograder.exercise.model import Criterion
from autograder.judging import notes, stars
from autograder.judging.diagnosis import Diagnoser
from autograder.judging.has_tests import judge_tests
from autograder.judging.messages import Failure, explain
from autograder.judging.suites import Suites
from autograder.rules import reassignment

MAX_FINDINGS = 20


class SubmissionRun:
    def __init__(self, student: Student, suites: Suites, diagnoser: Diagnoser) -> None:
        self._student, self._suites, self._diagnoser = student, suites, diagnoser
        self._program, self._exercise = student.program, student.program.exercise
        self._has_reference = self._exercise.solutions is not None
        self._results: dict[str, CriterionResult] = {}
        self._tried: dict[tuple[pytest.Item, frozenset[str]], Failure | Outcome] = {}
        self._notes: list[Finding | None] = [*self._program.notes]

    def grade(self, submission: Submission) -> Grade:
        for criterion, first in self._on_their_own():
            self._results[criterion.id] = self._with_stand_ins(criterion, first)
        for criterion in self._exercise.criteria:
            if criterion.check == "has_tests":
                self._results[criterion.id] = self._has_tests(criterion)
            elif criterion.check == "no_reassignment":
                self._results[criterion.id] = self._no_reassignment(criterion)
        remarks = [
            *map(Finding, submission.notes),
            *notes.other_definitions(self._program),
            *notes.stray_statements(self._student),
            *self._notes,
        ]
        criteria = tuple(self._results[criterion.id] for criterion in self._exercise.criteria)
        return Grade(
            submission.id,
            submission.student,
            self._exercise.name,
            criteria,
            submission.origin,
            tuple(islice(filter(None, dict.fromkeys(remarks)), notes.MAX_NOTES)),
            problem=next((each.message for each in criteria if each.earned is None), ""),
        )

    def test(self, criterion: Criterion) -> Failure | None:
        """Run a criterion's tests up to the first that fails."""
        self._student.begin_criterion()
        passed = set()
        for item in self._suites.tests[criterion.id]:
            key = (item, self._student.stand_ins)
            if key not in self._tried:
                self._tried[key] = self._run(item)
            if isinstance(verdict := self._tried[key], Failure):
                return verdict
            if verdict is Outcome.PASSED:
                passed.add(item.path.name)
        if criterion.suite in passed or (passed and not self._has_reference):
            return None
        return Failure(Outcome.FAILED, "None of its checks could be made on this code")

    def _run(self, item: pytest.Item) -> Failure | Outcome:
        self._student.last_call = None
        error = self._suites.session.error_of(item)
        if isinstance(error, LauncherLost):
            raise error
        if error is None or isinstance(error, pytest.skip.Exception):
            return Outcome.NOT_STARTED if error else Outcome.PASSED
        return explain(error, item.name, self._student.last_call, self._program)

    def _on_their_own(self) -> list[tuple[Criterion, Failure | None]]:
        """Try each criterion on the student's code alone. Gives those that deserve another try."""
        again: list[tuple[Criterion, Failure | None]] = []
        for criterion in stars.in_building_order(self._exercise):
            failed = [self._results[each.id] for each in self._failed_before(criterion)]
            if fault := self._suites.faults.get(criterion.id):
                message = f"The grader could not judge this: {fault}."
                result = stars.result_for(criterion, Outcome.GRADER_ERROR, message)
            elif untouched := self._untouched(criterion):
                result = self._result(criterion, untouched)
            elif any(each.outcome is Outcome.TIMED_OUT for each in failed):
                message = "Not tried, as it builds on a task that does not finish"
                result = stars.result_for(criterion, Outcome.NOT_STARTED, message)
                again.append((criterion, None))
            elif (failure := self.test(criterion)) and failed and self._has_reference:
                result = stars.result_for(criterion, failure.outcome)
                again.append((criterion, failure))
            else:
                result = self._result(criterion, failure)
            self._results[criterion.id] = result
        return again if self._has_reference else []

    def _failed_before(self, criterion: Criterion) -> list[Criterion]:
        earlier = self._exercise.prerequisites(criterion)
        return [each for each in earlier if not self._results[each.id].earned]

    def _untouched(self, criterion: Criterion) -> Failure | None:
        names = [t for t in criterion.targets if self._exercise.targets[t].kind != "value"]
        if not names or any(map(self._program.is_started, names)):
            return None
        return explain(self._student.not_started(names[0]), "", None, self._program)

    def _with_stand_ins(self, criterion: Criterion, first: Failure | None) -> CriterionResult:
        failed = self._failed_before(criterion)
        with self._student.loaded_with(stand_ins=stars.stand_ins_for(criterion, failed)):
            failure = self.test(criterion)
            if failure and first and first.is_same_as(failure):
                failure = first  # It ran without the reference, so its words can be shown.
            result = self._result(criterion, failure)
        return replace(result, stand_ins=tuple(each.id for each in failed))

    def _result(self, criterion: Criterion, failure: Failure | None) -> CriterionResult:
        if failure is None:
            return stars.result_for(criterion, Outcome.PASSED)
        diagnosis = self._diagnoser.diagnose(criterion.id, failure)
        findings = (failure.finding,) if failure.finding else ()
        return _lost(criterion, failure, diagnosis, findings)

    def _has_tests(self, criterion: Criterion) -> CriterionResult:
        program, exercise = self._program, self._exercise
        unstarted = {name for name in exercise.targets if not program.is_started(name)}
        doubtful = stars.not_known_right(exercise, self._results) | unstarted
        stand_ins = doubtful if self._has_reference else frozenset()
        judged = (name for each in exercise.criteria for name in each.judges)
        right = {name for name in judged if name.partition(".")[0] not in unstarted - stand_ins}
        with self._student.loaded_with(stand_ins=stand_ins):
            return self._result(criterion, judge_tests(self._student, criterion, right))

    def _no_reassignment(self, criterion: Criterion) -> CriterionResult:
        report = reassignment.check(self._program.as_written, self._exercise.handout_files)
        self._notes += report.notes
        tasks = [self._results[each.id] for each in stars.in_building_order(self._exercise)]
        if report.findings:
            first, others = report.findings[0], len(report.findings) - 1
            more = f", and in {others} more place{'s' * (others > 1)}" if others else ""
            message = f"Something is reassigned in {first.place}{more}"
            failure = Failure(Outcome.FAILED, message, finding=first)
            diagnosis = self._diagnoser.diagnose(criterion.id, failure)
            return _lost(criterion, failure, diagnosis, report.findings[:MAX_FINDINGS])
        if any(task.earned for task in tasks):
            return stars.result_for(criterion, Outcome.PASSED)
        if unjudged := next((task for task in tasks if task.earned is None), None):
            return stars.result_for(criterion, Outcome.GRADER_ERROR, unjudged.message)
        message = "This star counts once at least one task is solved"
        return stars.result_for(criterion, Outcome.NOT_STARTED, message)


def _lost(
    criterion: Criterion,
    failure: Failure,
    diagnosis: Diagnosis | None,
    findings: tuple[Finding, ...],
) -> CriterionResult:
    result = stars.result_for(criterion, failure.outcome, failure.message)
    next_step = criterion.hints[0] if criterion.hints and diagnosis is None else ""
    return replace(result, diagnosis=diagnosis, next_step=next_step, findings=findings)
