"""Judge submissions. What is the same for the whole class is prepared only once."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

from autograder.base.records import Grade, Outcome, Submission
from autograder.execution.runner import (
    CannotCross,
    GraderTrouble,
    Missing,
    Raised,
    Reference,
    Runner,
    Student,
    as_active_student,
)
from autograder.exercise.model import DEFAULT_SECONDS, TIME_TO_SPARE, Criterion, Exercise
from autograder.judging import notes, stars
from autograder.judging.apart.apart_suites import ApartSuites
from autograder.judging.diagnosis import Diagnoser
from autograder.judging.failure_record import Failure, Kind
from autograder.judging.submission_run import SubmissionRun
from autograder.judging.suites import Suites, for_the_author
from autograder.judging.together.together_suites import TogetherSuites
from autograder.judging.way import Way, must_run_apart, way_for
from autograder.source.handed_out import Handout
from autograder.source.program import Program

MAX_READINGS = 4  # If a name has rival definitions, this many are tried.


class Judge:
    """It imports the suites, so one interpreter can hold only one judge at a time."""

    def __init__(self, exercise: Exercise, runner: Runner) -> None:
        self.exercise, self._runner = exercise, runner
        self.is_worth_repeating = False  # The last grade ran into temporary trouble.
        self._obstacles: dict[str, str] = {}  # By criterion, why it could not run apart.
        self._slow: dict[Suites, list[Criterion]] = {}
        sys.dont_write_bytecode = True
        sys.path.append(str(exercise.folder))  # For the given modules.
        self._handout = Handout(exercise)
        self._diagnoser = Diagnoser(self._handout)
        self._reference = Reference((*self._handout.reference, *exercise.code_in("stand_ins.toml")))
        self.way = way_for(exercise)
        self._suites = self._chosen_suites()

    @property
    def warnings(self) -> list[str]:
        broken = (f"A suite is broken. {detail}" for detail in self._suites.details)
        return [*broken, *self._suites.warnings]

    def grade_one(self, submission: Submission) -> Grade:
        self.is_worth_repeating, self._obstacles, way = False, {}, self.way
        grade = self._grade(submission, self._suites)
        if self._obstacles and not must_run_apart(self.exercise):
            way = Way(True, next(iter(self._obstacles.values())))
            together = self._grade(submission, self._together)
            grade = stars.with_second_try(self.exercise, grade, together, self._obstacles)
        return replace(grade, how_tests_ran=way.sentence)

    def _chosen_suites(self) -> Suites:
        if not self.way.is_together:
            try:
                apart = self._tried_on_the_reference(ApartSuites(self.exercise))
            except CannotCross as obstacle:
                self.way = Way(True, obstacle.detail)
            else:
                may_do_better = apart.faults and not must_run_apart(self.exercise)
                if not (may_do_better and len(self._together.faults) < len(apart.faults)):
                    return apart
                self.way = Way(True, "the reference fails some of them when they run apart")
        if not must_run_apart(self.exercise):
            return self._together
        refused, reason = Suites(self.exercise), self.way.reason
        cure = 'Change that, or take runs = "apart" out of the rubric.'
        refused.fail_all("its tests cannot run apart", f"It cannot run apart: {reason}. {cure}")
        self.way = Way(False, 'the rubric says runs = "apart"')
        return refused

    @cached_property
    def _together(self) -> Suites:
        return self._tried_on_the_reference(TogetherSuites(self.exercise))

    def _grade(self, submission: Submission, suites: Suites) -> Grade:
        program = Program(submission, self._handout)
        readings = 1 + max((len(found.rivals) for found in program.found.values()), default=0)
        grades = [self._grade_reading(submission, program, suites)] + [
            self._grade_reading(submission, Program(submission, self._handout, choice), suites)
            for choice in range(1, min(readings, MAX_READINGS))
        ]
        if submission.doubt and not any(stars.solves_a_task(self.exercise, g) for g in grades):
            return stars.ungraded(submission, self.exercise, submission.doubt)
        if readings == 1:
            return grades[0]
        return stars.merge_readings(self.exercise, grades, notes.doubt(program))

    def _student(self, program: Program, suites: Suites) -> Student:
        return Student(program, self._runner, self._reference, is_together=suites.is_together)

    def _grade_reading(self, submission: Submission, program: Program, suites: Suites) -> Grade:
        student = self._student(program, suites)
        with as_active_student(student):
            run = SubmissionRun(student, suites, self._diagnoser)
            grade = run.grade(submission)
        self.is_worth_repeating |= run.is_worth_repeating
        self._obstacles |= run.obstacles
        return self._asking_about_tight_limits(grade, suites)

    def _asking_about_tight_limits(self, grade: Grade, suites: Suites) -> Grade:
        """Nobody chose the default time limit, so it decides only if it leaves time to spare."""
        late = {each.id for each in grade.criteria if each.outcome is Outcome.TIMED_OUT}
        if not (late and self._handout.reference):
            return grade
        if suites not in self._slow:
            self._slow[suites] = list(self._slow_for_the_reference(suites))
        for criterion in self._slow[suites]:
            if criterion.id in late:
                cause = "the code ran out of time, but the limit is tight even for the solution"
                cure = "Raise `seconds` in the rubric, or mark this by hand"
                grade = stars.with_question(grade, criterion, GraderTrouble(cause, cure))
        return grade

    def _slow_for_the_reference(self, suites: Suites) -> Iterator[Criterion]:
        with self._reference_run(suites) as run:
            for criterion in stars.in_building_order(self.exercise):
                is_default = self.exercise.seconds_for(criterion) == DEFAULT_SECONDS
                if is_default and criterion.id not in suites.faults:
                    run.student.begin_criterion(DEFAULT_SECONDS / TIME_TO_SPARE)
                    if (failure := run.test(criterion)) and failure.outcome is Outcome.TIMED_OUT:
                        yield criterion

    @contextmanager
    def _reference_run(self, suites: Suites) -> Iterator[SubmissionRun]:
        submission = Submission("reference", "reference", self._handout.reference)
        student = self._student(Program(submission, self._handout), suites)
        with as_active_student(student):
            yield SubmissionRun(student, suites, self._diagnoser)

    def _tried_on_the_reference(self, suites: Suites) -> Suites:
        """A suite that the reference fails is broken, and says nothing about any student."""
        if not self._handout.reference:
            return suites
        with self._reference_run(suites) as run:
            for criterion in stars.in_building_order(self.exercise):
                run.student.begin_criterion(self.exercise.seconds_for(criterion))
                if criterion.id in suites.faults:
                    continue
                # If the reference looks like a stub, then so would every right answer.
                if failure := run.test(criterion) or run.untouched(criterion):
                    if doubt := run.doubt(criterion, failure.outcome):
                        raise doubt
                    self._note_fault(suites, criterion, failure)
        return suites

    def _note_fault(self, suites: Suites, criterion: Criterion, failure: Failure) -> None:
        is_rule = failure.kind is Kind.RULE and failure.cause is None
        fault = "breaks `forbid` or `require`" if is_rule else f"fails {criterion.suite}"
        suites.faults.setdefault(criterion.id, f"the reference {fault}")
        cause, message = failure.cause, failure.message
        # A student's message leaves out an error in the suite's own code, but its author needs it.
        is_explained = isinstance(cause, AssertionError | Raised | Missing)
        if isinstance(cause, Exception) and not is_explained:
            message = for_the_author(cause)
        line = f" ({suites.failed_line})" if cause and suites.failed_line else ""
        suites.details.append(f"{criterion.id}: {message}{line}")
