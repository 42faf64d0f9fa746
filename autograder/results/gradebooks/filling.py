"""Enter grades in a course site's table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from autograder.base.records import Grade
from autograder.results.gradebooks import moodle_feedback
from autograder.results.gradebooks.filled import FeedbackPage, Filled, Remarks
from autograder.results.gradebooks.matching import match_all, to_enter
from autograder.results.gradebooks.number_format import Notation, parse_number
from autograder.results.gradebooks.roster import Match, Person
from autograder.results.gradebooks.table import Table
from autograder.results.gradebooks.table_layout import Layout

EXCUSED = re.compile(r"ex|excused|exempt\w*|exent[oa]", re.IGNORECASE)
NO_GRADE_YET = {"", "-", "needs grading", "needs marking", "in progress"}


@dataclass(frozen=True, slots=True)
class Sheet:
    name: str  # Of the copy.
    table: Table
    codec: str
    layout: Layout
    column: int
    maximum: Decimal
    notation: Notation
    bonus_worth: Decimal
    warnings: tuple[str, ...]

    def fill(self, grades: Sequence[Grade], feedback_page: FeedbackPage) -> Filled:
        layout, remarks = self.layout, Remarks(self.warnings)
        matches = to_enter(match_all(layout.site, layout.people, grades), layout.people, remarks)
        changes: dict[int, dict[int, str]] = {}
        entered: list[Match] = []
        for match in matches:
            people = [person for person in match.people if self._takes_a_grade(person, remarks)]
            for person in people:
                changes[person.row] = self._new_cells(match.grade, person, remarks)
            if people:
                entered.append(match)
        # Only a comment can bring characters that the codec lacks, and a comment is HTML.
        files = [(self.name, self.table.rewritten(changes).encode(self.codec, "xmlcharrefreplace"))]
        if layout.site == "moodle":
            files += moodle_feedback.zip_for_roster(entered, layout.people, feedback_page, remarks)
        return remarks.filled(*files)

    def _takes_a_grade(self, person: Person, remarks: Remarks) -> bool:
        old = self.table.rows[person.row][self.column]
        if EXCUSED.fullmatch(old):
            remarks.add("Excused in the gradebook, and left so", person.label)
        elif old.upper() == "N/A":
            remarks.not_entered("the cell says N/A (not assigned, or anonymous)", person.label)
        elif person.row in self.layout.locked_rows:
            remarks.not_entered("the grade is locked or overridden in Moodle", person.label)
        else:
            return True
        return False

    def _new_cells(self, grade: Grade, person: Person, remarks: Remarks) -> dict[int, str]:
        row, cells = self.table.rows[person.row], {}
        old, points = row[self.column], self._points(grade, person, remarks)
        if parse_number(old) != points:
            new = cells[self.column] = self.notation.write(points)
            if old.casefold() not in NO_GRADE_YET:
                remarks.add("Replaced an earlier grade", f"{person.label}, {old} by {new}")
        if (comments := self.layout.comments) is not None:
            cells[comments] = moodle_feedback.comment(grade, earlier=row[comments])
        return cells

    def _points(self, grade: Grade, person: Person, remarks: Remarks) -> Decimal:
        if grade.bonus and not self.bonus_worth:
            remarks.add("Earned a bonus star, which counts only with --bonus-worth", person.label)
        stars = (grade.stars or 0) + (grade.bonus or 0) * self.bonus_worth
        points = self.notation.rounded(self.maximum * stars / max(grade.possible, 1))
        if stars <= grade.possible:
            return min(points, self.maximum)  # Rounding must not pass the maximum.
        if self.layout.site == "moodle":
            remarks.add("Capped at the maximum, as Moodle skips a higher grade", person.label)
            return self.maximum
        if self.layout.site == "brightspace":
            remarks.add(
                "Above the maximum, which Brightspace caps without Can Exceed", person.label
            )
        return points
