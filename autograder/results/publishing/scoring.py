"""From verdicts to scores: the weights, then the marks, then the course's policy."""

from collections.abc import Iterable
from dataclasses import replace

from autograder.base.input_ledger import Answer
from autograder.base.ledger import digest_of_facts
from autograder.base.records import Grade, Results
from autograder.results.course_files import Course, open_course
from autograder.results.overrides import mark_warnings
from autograder.results.overrides.applying import Overrides
from autograder.results.overrides.mark import Mark
from autograder.results.store.run import Run

_SAME, _KEEP = Answer("same_student"), Answer("keep_marks")
_NO_TIME = "This work replaced earlier work, and it is not known when it was handed in."


def fingerprint(mark: Mark) -> str:
    return digest_of_facts((mark.key, mark.earned, mark.points, mark.reason, mark.code_version))


class Scoring:
    def __init__(self, run: Run, course: Course | None = None) -> None:
        self.run, self.course = run, course or open_course(run)
        self.exercise = run.options.weighted(run.rubric)
        self.worth = {criterion.id: criterion.points for criterion in self.exercise.criteria}
        self._open = {(each.kind, each.submission): each for each in run.ledger.questions}
        same = {q.submission for q in run.ledger.answered if q.answer == _SAME}
        self._keeps_marks = {q.submission for q in run.ledger.answered if q.answer == _KEEP}
        self._held = {name: held for name, held in run.namesakes.items() if name not in same}
        self._held_times = [each for each in run.policy_times if self._is_held(each)]

    def overrides(self, marks: Iterable[Mark]) -> Overrides:
        """The marks from overrides files, followed by the `marks` made in `grade review`."""
        every = (*self.run.file_marks, *marks)
        return Overrides((m for m in every if not self._is_held(m)), self.worth)

    def grade(self, verdict: Grade, overrides: Overrides) -> Grade:
        grade = overrides.apply(self._weighted(verdict), self.run.work[verdict.id])
        asked = (self._open.get((kind, grade.id)) for kind in ("same_student", "new_work"))
        if question := next(filter(None, asked), None):
            undecided = tuple(replace(each, earned=None) for each in grade.criteria)
            grade = replace(grade, criteria=undecided, problem=question.message)
        tables = [each.criterion for each in self._held_times if each.student == grade.id]
        grade = self.course.applied(grade, without=tables)
        if ("which_time", grade.id) in self._open:
            return replace(grade, penalty=None, penalty_reason=_NO_TIME)
        return grade

    def results(self, marks: Iterable[Mark]) -> Results:
        run, overrides = self.run, self.overrides(marks)
        grades = tuple(self.grade(run.verdicts[name].grade, overrides) for name in run.counts)
        unapplied = mark_warnings.not_applied(overrides, grades)
        return Results(
            exercise=run.exercise,
            title=run.title,
            grades=grades,
            is_class=run.is_class,
            strays=run.ledger.strays,
            ledger=run.ledger,
            warnings=(*unapplied, *run.warnings, *self.course.warnings(grades)),
            similar=tuple(match.pair for match in run.matches),
        )

    def _is_held(self, mark: Mark) -> bool:
        if mark.student in self._held and fingerprint(mark) in self._held[mark.student]:
            return True
        return self.run.predates_the_work(mark) and mark.student not in self._keeps_marks

    def _weighted(self, grade: Grade) -> Grade:
        """The grade with --points and --drop applied."""
        criteria = tuple(
            each
            if each.points_possible == self.worth[each.id]
            else replace(each, points_possible=self.worth[each.id])
            for each in grade.criteria
            if each.id in self.worth
        )
        return grade if criteria == grade.criteria else replace(grade, criteria=criteria)
