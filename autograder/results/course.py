"""What the course adds to a run: the files that go back to its site."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.base.records import Grade, Results, Submission
from autograder.exercise.model import Exercise

if TYPE_CHECKING:
    from autograder.results.gradebooks import Gradebook


@dataclass(frozen=True, slots=True)
class Course:
    book: "Gradebook | None"

    @classmethod
    def open(
        cls,
        exercise: Exercise,
        work: Sequence[Submission],
        *,
        gradebook: Path | None = None,
        column: str | None = None,
        bonus_worth: float = 0.0,
    ) -> "Course":
        if gradebook is None:
            return cls(None)
        from autograder.results.gradebooks import open_gradebook

        return cls(
            open_gradebook(gradebook, exercise, work, column=column, bonus_worth=bonus_worth)
        )

    def identified(self, work: Submission) -> Submission:
        return work

    def applied(self, grade: Grade) -> Grade:
        return grade

    def finish(
        self, results: Results, feedback_page: Callable[[str], bytes]
    ) -> tuple[Results, tuple[tuple[str, bytes], ...]]:
        if self.book:
            filled = self.book.fill(results.grades, feedback_page)
            warnings, has_gaps = (*results.warnings, *filled.warnings), filled.needs_attention
            return replace(results, warnings=warnings, gradebook_has_gaps=has_gaps), filled.files
        if any(each.origin.site == "moodle" for each in results.grades):
            from autograder.results.gradebooks import feedback_zip

            if upload := feedback_zip(results.grades, feedback_page):
                return results, (upload,)
        return results, ()
