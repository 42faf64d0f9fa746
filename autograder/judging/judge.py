"""Judge submissions, with all that is the same for the whole class made ready once."""

import sys
from typing import TYPE_CHECKING

from autograder.base.records import Grade, Submission
from autograder.execution.host import file_guard
from autograder.execution.host.launcher import Launcher
from autograder.execution.runner import (
    Missing,
    NeedsApart,
    NeedsTogether,
    Raised,
    Reference,
    Student,
    as_active_student,
)
from autograder.exercise.model import Exercise
from autograder.judging import notes, stars
from autograder.judging.apart.suites import Suites
from autograder.judging.diagnosis import Diagnoser
from autograder.judging.failure_record import Failure
from autograder.judging.submission_run import SubmissionRun
from autograder.judging.suite_roles import for_the_author
from autograder.source.handed_out import Handout
from autograder.source.program import Program

if TYPE_CHECKING:
    from autograder.judging.apart.suite_import import Session
    from autograder.judging.submission_run import AnySuites

MAX_READINGS = 4


class Judge:
    def __init__(self, exercise: Exercise, session: "Session", launcher: Launcher) -> None:
        self.exercise, self.launcher = exercise, launcher
        self.is_worth_repeating = False  # The last grade met trouble that may pass.
        self.handout = Handout(exercise)
        self.suites: AnySuites
        if exercise.runs_together:
            from autograder.judging.together.together_suites import TogetherSuites

            self.suites = TogetherSuites(exercise, launcher.scratch)
        else:
            self.suites = Suites(exercise, session)
        self.diagnoser = Diagnoser(self.handout)
        reference = self.handout.reference
        self.reference = Reference((*reference, *exercise.code_in("stand_ins.toml")))
        if reference:
            self._try_suites_on(Submission("reference", "reference", reference))

    def grade(self, submission: Submission) -> Grade:
        self.is_worth_repeating = False
        program = Program(submission, self.handout)
        readings = 1 + max((len(found.rivals) for found in program.found.values()), default=0)
        grades = [self._grade(submission, program)] + [
            self._grade(submission, Program(submission, self.handout, choice))
            for choice in range(1, min(readings, MAX_READINGS))
        ]
        if submission.doubt and not any(stars.solves_a_task(self.exercise, g) for g in grades):
            return stars.ungraded(submission, self.exercise, submission.doubt)
        if readings == 1:
            return grades[0]
        return stars.merge_readings(self.exercise, grades, notes.doubt(program))

    def _grade(self, submission: Submission, program: Program) -> Grade:
        student = Student(program, self.launcher, self.reference)
        with as_active_student(student):
            run = SubmissionRun(student, self.suites, self.diagnoser)
            grade = run.grade(submission)
        self.is_worth_repeating |= run.is_worth_repeating
        return grade

    def _try_suites_on(self, reference: Submission) -> None:
        """A suite that the reference fails is broken, and says nothing about any student."""
        student = Student(Program(reference, self.handout), self.launcher, self.reference)
        with as_active_student(student), file_guard.learning():
            run = SubmissionRun(student, self.suites, self.diagnoser)
            for criterion in stars.in_building_order(self.exercise):
                student.begin_criterion(self.exercise.seconds_for(criterion))
                if criterion.id not in self.suites.faults and (failure := run.test(criterion)):
                    if doubt := run.doubt(criterion, failure.outcome):
                        raise doubt
                    is_rule = failure.kind == "rule" and failure.cause is None
                    fault = (
                        "breaks `forbid` or `require`" if is_rule else f"fails {criterion.suite}"
                    )
                    self.suites.faults.setdefault(criterion.id, f"the reference {fault}")
                    line = self.suites.failed_line if failure.cause else ""
                    detail = _for_the_author(failure, line, self.exercise)
                    self.suites.details.append(f"{criterion.id}: {detail}")


def _for_the_author(failure: Failure, line: str, exercise: Exercise) -> str:
    """A student is spared an error in the suite's own code. Its author needs it."""
    pytest = sys.modules.get("pytest")
    cause, text = failure.cause, failure.message
    if isinstance(cause, NeedsTogether | NeedsApart):
        return f"{line}: {cause}"
    if pytest and isinstance(cause, pytest.FixtureLookupError):
        text = f"there is no fixture {cause.argname}"
    elif isinstance(cause, Exception) and not isinstance(cause, AssertionError | Raised | Missing):
        text = for_the_author(cause)
    advice = 'if plain pytest passes it, it needs `runs = "together"`'
    if exercise.runs_together:
        return f"{text} ({line})" if line else text
    return f"{text} ({line or 'the test'}; {advice})" if cause else text
