"""The term's gradebook: its class list and excusals, and one copy that holds every homework."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.records import Results
from autograder.results.delimited import read_file
from autograder.results.gradebooks import opening
from autograder.results.gradebooks.csv_gradebook import EXCUSED, Changes, CsvGradebook
from autograder.results.gradebooks.gradebook import FilledGradebook, Remarks
from autograder.results.gradebooks.table_layout import likely_column
from autograder.results.people.matching import RowMatch
from autograder.term.deadlines import Deadlines
from autograder.term.students import TermClass
from autograder.term.term_file import Homework

_TEST_STUDENT = ("Student, Test", "Test Student")  # Canvas's, for its Student View.


class TermGradebook:
    def __init__(self, path: Path) -> None:
        self._file = opening.read_sheet(path, read_file(path, "a gradebook", opening.LARGEST_FILE))
        self.site = self._file.layout.site
        self.people = [each for each in self._file.layout.people if each.name not in _TEST_STUDENT]
        if self.site == "moodle":
            raise UsageError(
                f"{path.name} is a Moodle worksheet, which is for one assignment:"
                " move the line `gradebook` into that [[homework]]."
            )
        self._sheets: dict[str, CsvGradebook] = {}
        self.questions: list[str] = []

    def add(self, deadlines: Deadlines, results: Results, students: TermClass) -> None:
        """Choose a homework's column, and add its excusals to the `deadlines`."""
        homework = deadlines.homework
        try:
            column = homework.column or self._column_for(homework, results)
            sheet = opening.sheet_for(
                self._file, homework.exercise, (), (), column, homework.bonus_worth
            )
            for name, other in self._sheets.items():
                if other.column == sheet.column:
                    raise UsageError(f"It has the same column as {name}: set its `column`.")
            self._sheets[homework.name] = sheet
            for student in (each for each in students.students if each.is_listed):
                cell = sheet.cell_of(student.person)
                is_unassigned = cell.upper() == "N/A" and homework.name not in student.work
                if is_unassigned or EXCUSED.fullmatch(cell):
                    deadlines.excused.add(student)
        except UsageError as error:
            cause = str(error).replace("give --column", "set its `column` in term.toml to")
            self.questions.append(f"{homework.name} is not in the gradebook. {cause}")

    def _column_for(self, homework: Homework, results: Results) -> str:
        """Unlike with a single homework, a column with another name is never taken."""
        if self.site == "canvas" and homework.assignment:
            return str(homework.assignment)
        found, is_named = likely_column(homework.exercise, results.grades, self._file)
        return self._file.table.header[found.index] if is_named else homework.name

    def fill(
        self,
        results: Mapping[str, Results],
        deadlines: Mapping[str, Deadlines],
        students: TermClass,
    ) -> FilledGradebook:
        """Fill in a fresh copy of the instructor's file, so that no outdated grade remains."""
        changes: Changes = {}
        warnings, has_gaps = [], False
        for name, sheet in self._sheets.items():
            grades = [each for each in results[name].grades if not each.needs_attention]
            matches = [
                RowMatch(grade.id, student.person.label, (student.person,))
                for grade in grades
                for student in students.owners(name, grade.id)
                if student.is_listed and student not in deadlines[name].excused
            ]
            remarks = Remarks(sheet.warnings)
            # With no `people`, it does not list those without work: the term's page does.
            cells, _ = replace(sheet, matches=matches, people=()).entries(grades, remarks)
            for row, texts in cells.items():
                changes.setdefault(row, {}).update(texts)
            said = (f"{name}: {each}" for each in remarks.filled().warnings)
            warnings += [each.replace("--bonus-worth", "`bonus_worth`") for each in said]
            has_gaps |= remarks.needs_attention
        copies = [each.copy_with(changes) for each in [*self._sheets.values()][:1]]
        return FilledGradebook(tuple(copies), tuple(warnings), has_gaps)
