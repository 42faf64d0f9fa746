"""Judge one submission, criterion by criterion."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pkgutil import resolve_name
from typing import Any

from autograder.base.records import CriterionResult, Finding, Grade, Outcome, Submission
from autograder.execution.runner import (
    CRITERION_FACTOR_AFTER_FAILURE,
    NOT_JUDGED,
    CannotCross,
    GraderTrouble,
    Raised,
    Student,
    is_shortage,
    pytest_outcome,
    trouble_from,
)
from autograder.exercise.model import Criterion
from autograder.judging import notes, stars
from autograder.judging.diagnosis import Diagnoser
from autograder.judging.explainer import Explainer
from autograder.judging.failure_record import Failure
from autograder.judging.messages import explain
from autograder.judging.missing_packages import missing_package_behind
from autograder.judging.partial_credit import TestCount, count_tests
from autograder.judging.scripts.script_failures import (
    script_in_doubt,
    untouched_script,
    with_dialogue,
)
from autograder.judging.suites import Suites

MAX_FINDINGS = 20
_FRESH_TRIES = 5  # All must pass, so that code which is right by chance gains next to nothing.
_ENDED = (Outcome.FAILED, Outcome.CRASHED)
_FirstTry = Failure | GraderTrouble | None


class SubmissionRun:
    def __init__(self, student: Student, suites: Suites, diagnoser: Diagnoser) -> None:
        self.student, self._suites = student, suites
        self.explainer = Explainer(student, diagnoser)
        self.program, self.exercise = student.program, student.program.exercise
        self.has_reference = self.exercise.solutions is not None
        self.results: dict[str, CriterionResult] = {}
        self._tried: dict[tuple[object, ...], Failure | Outcome] = {}
        self._suites_run: dict[object, set[str]] = {}  # By the session in which they ran.
        self._counts: dict[str, TestCount] = {}
        self._again: list[tuple[Criterion, _FirstTry]] = []  # These get a try with stand-ins.
        self.is_worth_repeating = False  # There was temporary trouble.
        self._left_behind: Sequence[str] = ()  # Data files that were too large to take along.
        self.obstacles: dict[str, str] = {}  # By criterion, why it cannot run apart.
        self.notes: list[Finding | None] = [*self.program.notes]

    def grade(self, submission: Submission) -> Grade:
        self._left_behind = submission.left_behind
        for criterion in stars.in_building_order(self.exercise):
            self._judge(criterion, self._on_its_own)
        for criterion, first in self._again:
            self._judge(criterion, partial(self._with_stand_ins, first=first))
        for criterion in self.exercise.criteria:
            if not criterion.kind.has_suite:
                judge = resolve_name(f"autograder.judging.check_kinds.{criterion.check}:judge")
                self._judge(criterion, partial(judge, self))
        for criterion_id, count in self._counts.items():
            self.results[criterion_id] = count.added_to(self.results[criterion_id])
        remarks = [
            *map(Finding, submission.notes),
            *notes.other_definitions(self.program),
            *notes.stray_statements(self.student),
            *self.notes,
        ]
        criteria = tuple(self.results[criterion.id] for criterion in self.exercise.criteria)
        grade = Grade(
            submission.id,
            submission.student,
            self.exercise.name,
            criteria,
            submission.origin,
            tuple(islice(filter(None, dict.fromkeys(remarks)), notes.MAX_NOTES)),
            problem=next((r.message for r in criteria if r.outcome is Outcome.GRADER_ERROR), ""),
        )
        return self.explainer.explained(grade)

    def _judge(self, criterion: Criterion, judge: Callable[[Criterion], CriterionResult]) -> None:
        """Every result passes through here, so that the grader's trouble never costs a star."""
        self.student.begin_criterion(self.exercise.seconds_for(criterion))
        try:
            with self.student.own_time_limit():
                result = judge(criterion)
            if result.earned is False and (doubt := self.doubt(criterion, result.outcome)):
                raise doubt
        except GraderTrouble as error:
            if isinstance(error, CannotCross):
                self.obstacles[criterion.id] = error.detail
            self.is_worth_repeating |= error.is_temporary
            result = stars.unjudged(criterion, str(error), error.for_the_student)
        self.results[criterion.id] = result

    def doubt(self, criterion: Criterion, outcome: Outcome) -> GraderTrouble | None:
        """Trouble of the grader's that may be the real reason why this star was lost."""
        runs_code = criterion.kind.has_suite or criterion.kind.judges_own_tests
        if question := script_in_doubt(criterion, self.program):
            return question
        if not runs_code or outcome is Outcome.NOT_STARTED:
            return None
        if self._left_behind:
            cause = f"the code may need {self._left_behind[0]}, which was too large to load"
            return GraderTrouble(cause, "Run the work yourself, and mark this by hand")
        return self.student.possible_trouble(has_timed_out=outcome is Outcome.TIMED_OUT)

    def test(self, criterion: Criterion) -> Failure | None:
        """Run a criterion's tests, and then check its `forbid` and `require`."""
        failure = self._run_without_leftovers(criterion)
        if not (criterion.forbid or criterion.require):
            return failure
        from autograder.judging.construct_rules import broken_rule

        if broken := broken_rule(self.program, criterion, self.student.stand_ins, failure):
            self._counts.pop(criterion.id, None)  # The passed tests earn no points either.
        return broken or failure

    def _run_without_leftovers(self, criterion: Criterion) -> Failure | None:
        """If the tests fail and another task may be to blame, run them again from a fresh start.

        Within one file, tests may rely on one another. There only an accident is a reason.
        """
        student = self.student
        was_tidy, earlier = student.is_tidy(), self._suites_run.get(student.session, set())
        is_a_new_file = bool(student.session and earlier) and criterion.suite not in earlier
        failure = self._run_tests(criterion)
        if failure and (not was_tidy or (is_a_new_file and failure.outcome in _ENDED)):
            for _ in range(_FRESH_TRIES):
                student.restart()
                self._tried.clear()
                if failure := self._run_tests(criterion):
                    break
        self._suites_run.setdefault(student.session, set()).add(criterion.suite)
        return failure

    def _run_tests(self, criterion: Criterion) -> Failure | None:
        """Run a criterion's tests up to the first that fails, or for partial credit, all."""
        tests, passed = self._suites.tests_of(criterion, self.student), set()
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

    def _run_once(self, item: Any) -> Failure | Outcome:
        options = self.student.options
        key = (item, options.stand_ins, options.shaped, options.are_pasted, self.student.seconds)
        if key not in self._tried:
            self._tried[key] = self._run(item)
        return self._tried[key]

    def _run(self, item: Any) -> Failure | Outcome:
        error = self._suites.run(item, self.student)
        if isinstance(error, GraderTrouble):
            raise error
        if is_shortage(error) and not isinstance(error, Raised):
            raise trouble_from("a test could not be run", error)
        if error is None or isinstance(error, pytest_outcome("skip")):
            return Outcome.NOT_STARTED if error else Outcome.PASSED
        failure = explain(error, item.name, self.student.last_call, self.program)
        return with_dialogue(failure, self.student)

    def _on_its_own(self, criterion: Criterion) -> CriterionResult:
        """Try a criterion on the student's code alone, and note if it deserves another try."""
        failed = [self.results[each.id] for each in self._failed_before(criterion)]
        untouched = self.untouched(criterion)
        # In a handout, a task with no example test has a fault, but "not started" comes first.
        if (fault := self._suites.faults.get(criterion.id)) and (
            self.has_reference or not untouched
        ):
            told = "its hidden tests do not work, which is no fault of yours"
            return stars.unjudged(criterion, f"{NOT_JUDGED}: {fault}.", f"{NOT_JUDGED}: {told}.")
        if untouched:
            return self.result(criterion, untouched)
        if any(each.outcome is Outcome.TIMED_OUT for each in failed):
            if self.has_reference:
                self._again.append((criterion, None))
            message = "Not tried, as it builds on a task that does not finish"
            return stars.result_for(criterion, Outcome.NOT_STARTED, message)
        if not (failed and self.has_reference):
            return self.result(criterion, self.test(criterion))
        self.student.begin_criterion(self.student.seconds, CRITERION_FACTOR_AFTER_FAILURE)
        try:
            failure = self.test(criterion)
        except GraderTrouble as error:  # The earlier task may be the cause.
            self._again.append((criterion, error))
            raise
        if failure is None:
            return self.result(criterion, None)
        self._again.append((criterion, failure))
        return stars.result_for(criterion, failure.outcome)

    def _failed_before(self, criterion: Criterion) -> list[Criterion]:
        earlier = self.exercise.prerequisites(criterion)
        return [each for each in earlier if not self.results[each.id].earned]

    def untouched(self, criterion: Criterion) -> Failure | None:
        names = [t for t in criterion.targets if self.exercise.targets[t].kind != "value"]
        if any(map(self.program.is_started, names)):
            return None
        if criterion.scripts or not names:
            return untouched_script(criterion, self.program)
        return explain(self.student.not_started(names[0]), "", None, self.program)

    def _with_stand_ins(self, criterion: Criterion, first: _FirstTry) -> CriterionResult:
        failed = self._failed_before(criterion)
        stand_ins = stars.stand_ins_for(criterion, failed)
        self.explainer.before_loading(stand_ins)
        with self.student.loaded_with(stand_ins=stand_ins):
            failure = self.with_fitting_stand_ins(lambda: self.test(criterion))
            if failure and isinstance(first, GraderTrouble):
                raise first  # It might have passed on the student's code alone.
            if failure and isinstance(first, Failure) and first.is_same_as(failure):
                failure = first  # That try ran without the reference, so all of it can be shown.
            result = self.result(criterion, failure)
        return replace(result, stand_ins=tuple(each.id for each in failed))

    def with_fitting_stand_ins(self, attempt: Callable[[], Failure | None]) -> Failure | None:
        """If it fails, try again with stand-ins that are fitted more closely to the student's code.

        They return the student's types, a tuple say, or use the student's classes and variables.
        """
        failure, counts = attempt(), dict(self._counts)
        if not (failure and failure.outcome in _ENDED):
            return failure
        # To learn a type, the student's own function is called, so leave out those that may hang.
        wrong = (each.id for each in self.results.values() if each.outcome in _ENDED)
        targets = (name for each in wrong for name in self.exercise.criterion(each).targets)
        functions = {name for name in targets if self.exercise.targets[name].kind == "function"}
        shaped = self.student.stand_ins & functions
        ways = [self.student.loaded_with(shaped=shaped)] if shaped else []
        if self.student.loading.could_paste(self.student.stand_ins):
            ways.append(self.student.loaded_with(are_pasted=True))
        for way in ways:
            with way:
                if attempt() is None:
                    return None
        self._counts = counts
        return failure

    def result(
        self, criterion: Criterion, failure: Failure | None, findings: Sequence[Finding] = ()
    ) -> CriterionResult:
        """The result for a pass or a failure. `findings` replace the failure's own."""
        if failure is None:
            return stars.result_for(criterion, Outcome.PASSED)
        if lack := missing_package_behind(failure, criterion, self.program, self.student.stand_ins):
            raise lack
        self.explainer.add(criterion, failure)
        shown = findings or [*filter(None, [failure.finding]), *failure.more_findings]
        return replace(
            stars.result_for(criterion, failure.outcome, failure.message),
            dialogue=failure.dialogue,
            findings=tuple(shown[:MAX_FINDINGS]),
        )
