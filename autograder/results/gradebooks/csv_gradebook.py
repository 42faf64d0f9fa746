"""Enter grades in a gradebook that a course site exported as a CSV file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from autograder.base.records import Grade, Person
from autograder.results.gradebooks import moodle_feedback
from autograder.results.gradebooks.gradebook import (
    FeedbackPage,
    FilledGradebook,
    Gradebook,
    Remarks,
)
from autograder.results.gradebooks.number_format import Notation, parse_number
from autograder.results.gradebooks.table_layout import SheetFile
from autograder.results.people.matching import RowMatch

EXCUSED = re.compile(r"ex|excused|exempt\w*|exent[oa]", re.IGNORECASE)
NO_GRADE_YET = {"", "-", "needs grading", "needs marking", "in progress"}
Changes = dict[int, dict[int, str]]  # New texts, by row and column.


@dataclass(frozen=True, slots=True)
class CsvGradebook(Gradebook):
    file: SheetFile
    column: int
    maximum: Decimal
    notation: Notation
    bonus_worth: float
    warnings: Sequence[str]

    def fill(self, grades: Sequence[Grade], feedback_page: FeedbackPage) -> FilledGradebook:
        remarks = Remarks(self.warnings)
        changes, entered = self.entries(grades, remarks)
        files = [self.copy_with(changes)]
        if self.site == "moodle":
            people = [person for person in self.people if person.row in changes]
            moodle_feedback.add_remarks(people, self.file.layout.graded_rows, remarks)
            files += moodle_feedback.zip_for_roster(entered, self.people, feedback_page, remarks)
        return remarks.filled(*files)

    def entries(
        self, grades: Sequence[Grade], remarks: Remarks
    ) -> tuple[Changes, list[tuple[RowMatch, Grade]]]:
        """The new cells, and the grades that they come from."""
        scored = {grade.id: grade for grade in grades if not grade.needs_attention}
        changes: Changes = {}
        entered: list[tuple[RowMatch, Grade]] = []
        for match in self.ready_to_enter(scored, remarks):
            people = [person for person in match.people if self._takes_a_grade(person, remarks)]
            for person in people:
                changes[person.row] = self._new_cells(scored[match.id], person, remarks)
            if people:
                entered.append((match, scored[match.id]))
        return changes, entered

    def copy_with(self, changes: Changes) -> tuple[str, bytes]:
        text = self.file.bom + self.file.table.rewritten(changes)
        # Only a comment can bring characters that the codec lacks, and a comment is HTML.
        return self.copy_name(self.file.path), text.encode(self.file.codec, "xmlcharrefreplace")

    def cell_of(self, person: Person) -> str:
        return self.file.table.rows[person.row][self.column]

    def _takes_a_grade(self, person: Person, remarks: Remarks) -> bool:
        old = self.cell_of(person)
        if EXCUSED.fullmatch(old):
            remarks.add("Excused in the gradebook, so no grade was entered", person.label)
        elif old.upper() == "N/A":
            remarks.not_entered("the cell says N/A (not assigned, or anonymous)", person.label)
        elif person.row in self.file.layout.locked_rows:
            remarks.not_entered("the grade is locked or overridden in Moodle", person.label)
        else:
            return True
        return False

    def _new_cells(self, grade: Grade, person: Person, remarks: Remarks) -> dict[int, str]:
        row, cells = self.file.table.rows[person.row], {}
        old, points = row[self.column], self._points(grade, person, remarks)
        if parse_number(old) != points:
            new = cells[self.column] = self.notation.write(points)
            if self.site == "moodle" and not points:
                remarks.add(moodle_feedback.SKIPPED_ZERO, person.label)
            if old.casefold() not in NO_GRADE_YET:
                remarks.add("Replaced an earlier grade", f"{person.label}, {old} by {new}")
        if (comments := self.file.layout.comments) is not None:
            cells[comments] = moodle_feedback.comment(grade, earlier=row[comments])
        return cells

    def _points(self, grade: Grade, person: Person, remarks: Remarks) -> Decimal:
        if grade.bonus_points and not self.bonus_worth:
            remarks.add("Earned a bonus star, which counts only with --bonus-worth", person.label)
        score = Decimal(str(grade.score_with_bonus(self.bonus_worth)))
        possible = Decimal(str(grade.points_possible))
        points = self.notation.rounded(self.maximum * score / (possible or 1))
        if score <= possible:
            return min(points, self.maximum)  # Rounding must not pass the maximum.
        if self.site == "moodle":
            remarks.add("Capped at the maximum, as Moodle skips a higher grade", person.label)
            return self.maximum
        if self.site == "brightspace":
            remarks.add(
                "Above the maximum: tick Can Exceed in Brightspace to keep it", person.label
            )
        return points
