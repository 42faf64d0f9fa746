"""What the course adds to verdicts: who is who, the policy, and the files for the course site."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from autograder.base.records import Grade, Person, Results, Submission
from autograder.base.result_text import printable
from autograder.exercise.model import Exercise

if TYPE_CHECKING:  # Each is imported only by a run that uses it, for a quick start.
    from autograder.results.gradebooks import Gradebook
    from autograder.results.policy import Policy

WorkT = TypeVar("WorkT", Submission, Grade)
Files = tuple[tuple[str, bytes], ...]


class Course(NamedTuple):
    people: Mapping[str, Sequence[Person]]  # By submission id.
    book: "Gradebook | None" = None
    policy: "Policy | None" = None

    @classmethod
    def open(
        cls,
        exercise: Exercise,
        submissions: Sequence[Submission],
        *,
        gradebook: Path | None = None,
        people: Path | None = None,
        policy: Path | None = None,
        column: str | None = None,
        bonus_worth: float = 0.0,
    ) -> "Course":
        """Of the submissions, only the ids, names and origins are read. Raises `UsageError`."""
        course = cls({})
        if not (gradebook or people or policy):
            return course
        from autograder.results.people import Directory, Students, certain_people, read_people

        if people:
            course = cls(read_people(people, Students(submissions)))
        if gradebook:
            from autograder.results.gradebooks import open_gradebook

            named = course.people
            book = open_gradebook(
                gradebook,
                exercise,
                submissions,
                column=column,
                bonus_worth=bonus_worth,
                named=named,
            )
            course = cls(certain_people(book.matches, named), book)
        if policy:
            from autograder.results.policy import read_policy

            roster = Directory(course.book.people if course.book else (), keys_are_typed=True)
            students = Students(map(course.identified, submissions))
            rules = read_policy(policy, students, lambda name: roster.called(name, may_be_id=True))
            course = course._replace(policy=rules)
        return course

    def identified(self, work: WorkT) -> WorkT:
        people = tuple(self.people.get(work.id, ()))
        return work if people == work.people else replace(work, people=people)

    def applied(self, grade: Grade) -> Grade:
        """With its people and its penalty. Marks come first, since the sum quotes the points."""
        grade = self.identified(grade)
        return self.policy.apply(grade) if self.policy else grade

    def dropped(self, earlier: Results) -> Iterator[str]:
        """Warnings of what the folder's earlier results had, and a forgotten option leaves out."""
        matches = self.book.matches if self.book else ()
        rows = {match.id: len(self.people.get(match.id, ())) for match in matches}
        lost = [g.name for g in earlier.grades if g.id in rows and len(g.people) > rows[g.id]]
        if lost:
            yield printable(
                f"Fewer gradebook rows than in the last run (see --people): {'; '.join(lost)}."
            )
        names = [grade.name for grade in earlier.grades if grade.penalty != 0]
        if names and not self.policy:
            yield printable(
                f"No --policy, so the earlier penalties are dropped: {'; '.join(names)}."
            )

    def finish(
        self, results: Results, feedback_page: Callable[[str], bytes]
    ) -> tuple[Results, Files]:
        """The results with the gradebook's warnings, and the files that go to the course site."""
        files: Files = ()
        sites = {grade.origin.site for grade in results.grades}
        if self.book:
            filled = self.book.fill(results.grades, feedback_page)
            files, warnings = filled.files, (*results.warnings, *filled.warnings)
            results = replace(results, warnings=warnings, gradebook_has_gaps=filled.needs_attention)
        if sites & {"moodle", "canvas"}:
            from autograder.results.gradebooks import canvas_zip, feedback_zip

            for_moodle = None if self.book else feedback_zip(results.grades, feedback_page)
            files += tuple(filter(None, (for_moodle, canvas_zip(results.grades, results.title))))
        return replace(results, uploads=tuple(name for name, _ in files)), files

    def with_warnings(self, results: Results) -> Results:
        if not self.policy:
            return results
        warnings = self.policy.warnings(results.grades, self.book.site if self.book else "")
        return replace(results, warnings=(*results.warnings, *warnings))
