"""Write points into a copy of nbgrader's `gradebook.db`, through nbgrader's own API."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from autograder.base.errors import UsageError
from autograder.base.records import Grade, Origin, Person, Submission, add_up
from autograder.exercise.model import Exercise
from autograder.results.gradebooks.gradebook import (
    FeedbackPage,
    FilledGradebook,
    Gradebook,
    Remarks,
)
from autograder.results.gradebooks.nbgrader_copy import open_copy
from autograder.results.people.directory import NO_ROW
from autograder.results.people.matching import Named, RowMatch, match_all

UNMARKED = "Not marked yet, so nbgrader's total is not final"


@dataclass(frozen=True, slots=True)
class NbgraderGradebook(Gradebook):
    path: Path
    exercise: Exercise
    assignment: str
    bonus_worth: float

    def fill(self, grades: Sequence[Grade], feedback_page: FeedbackPage) -> FilledGradebook:
        remarks = Remarks()
        if self.bonus_worth not in (0, 1):
            remarks.say("--bonus-worth is not used for nbgrader: a bonus gets its cell's points.")
        with tempfile.TemporaryDirectory() as folder:
            with open_copy(self.path, Path(folder)) as book:
                cells = self.star_cells(book, remarks)
                book.db().expire_on_commit = False  # Nobody else writes here; reloading is slow.
                # What is marked by hand can also be marked in the formgrader.
                scored = {g.id: g for g in grades if not g.unjudged and g.penalty is not None}
                matches = list(self._add_unknown_students(book, scored, remarks))
                _set_points(cells, grades, remarks)
                for match in replace(self, matches=matches).ready_to_enter(scored, remarks):
                    for person in match.people:
                        self._enter(book, scored[match.id], person, cells, remarks)
            copy = (Path(folder) / "copy.db").read_bytes()
        if any(grade.needs_attention for grade in grades):
            remarks.say("`nbgrader export` prints 0 for anyone who has no score in the database.")
        if not any(self.path.parent.glob("autograded/*/*")):
            remarks.say("The formgrader lists a score only if its folder is also in autograded/.")
        return remarks.filled((self.copy_name(self.path), copy))

    def star_cells(self, book: Any, remarks: Remarks) -> dict[str, Any]:
        """Each criterion's cell. An assignment that is missing or has no cells yet is made."""
        name, notebook = self.assignment, self.exercise.name
        ids = [criterion.id for criterion in self.exercise.criteria]
        others = [assignment.name for assignment in book.assignments]
        if name not in others:
            book.add_assignment(name)
            beside = f", beside {', '.join(others)}; --column names one of those" if others else ""
            remarks.say(f"Added the assignment {name!r} to the database{beside}.")
        assignment = book.find_assignment(name)
        if not any(page.grade_cells or page.task_cells for page in assignment.notebooks):
            book.update_or_create_notebook(notebook, name)
            for each in self.exercise.criteria:
                add, kind = book.add_grade_cell, "code"
                if each.kind.is_manual:
                    add, kind = book.add_task_cell, "markdown"
                add(each.id, notebook, name, max_score=each.points, cell_type=kind)
        # The exercise's own notebook comes last, so that its cells win.
        notebooks = sorted(assignment.notebooks, key=lambda page: page.name == notebook)
        found = [cell for page in notebooks for cell in (*page.grade_cells, *page.task_cells)]
        cells = {cell.name: cell for cell in found if cell.name in ids}
        if missing := [cell for cell in ids if cell not in cells]:
            raise UsageError(
                f"The assignment {name!r} in {self.path.name} was not made by `grade nbgrader "
                f"{notebook}`: it has no test cell {', '.join(missing)}; "
                "give --column another assignment, or a new name to add one."
            )
        for cell in found:
            if cell.max_score and cell not in cells.values():
                remarks.add(
                    "Cells that are not in the rubric, left for you to grade in nbgrader", cell.name
                )
        return cells

    def _add_unknown_students(
        self, book: Any, scored: Mapping[str, Grade], remarks: Remarks
    ) -> Iterator[RowMatch]:
        """The matches, after adding the students whom the database does not know."""
        taken = {person.key for person in self.people}
        for match in self.matches:
            origin = scored[match.id].origin if match.id in scored else Origin()
            key = origin.site_id if origin.site in ("nbgrader", "blackboard") else match.id
            is_unknown = match.problem == NO_ROW and not match.is_named
            if is_unknown and match.id in scored and key and key not in taken:
                taken.add(key)
                person = _person(len(taken), book.add_student(key, email=origin.email or None))
                remarks.add("Not on the roster, so added to the database", person.label)
                match = replace(match, people=(person,), problem="")
            yield match

    def _enter(
        self, book: Any, grade: Grade, person: Person, cells: dict[str, Any], remarks: Remarks
    ) -> None:
        with book.db.no_autoflush:  # Or SQLAlchemy warns of nbgrader's half-built submission.
            submission = book.update_or_create_submission(self.assignment, person.key)
        if time := self._handed_in(grade.origin):
            recorded = submission.timestamp
            if not recorded or recorded.replace(microsecond=0) != time:
                submission.timestamp = time
        scores = {score.cell_id: score for page in submission.notebooks for score in page.grades}
        for result in grade.criteria:
            cell = cells[result.id]
            score = scores.get(cell.id) or _add_score(book, submission, cell)
            if result.points is None:
                score.auto_score, score.needs_manual_grade = None, score.manual_score is None
                if score.needs_manual_grade:
                    remarks.add(UNMARKED, f"{person.label}, {result.id}")
                continue
            score.auto_score = add_up(
                [cell.max_score * result.points / (result.points_possible or 1)]
            )
            score.needs_manual_grade = False
            if score.manual_score not in (None, score.auto_score):
                remarks.add("Kept a manual score that differs", f"{person.label}, {result.id}")
        for score in scores.values():
            if score.auto_score is None and not score.max_score:  # An example cell.
                score.auto_score, score.needs_manual_grade = 0.0, False
        if grade.penalty_reason:
            _set_penalty(submission, grade, cells)
        book.db.commit()

    def _handed_in(self, origin: Origin) -> datetime | None:
        """The formgrader hides a score unless this is `timestamp.txt` to the microsecond."""
        from nbgrader.utils import parse_utc

        text = origin.attempt
        if origin.zone:
            text = f"{text.replace('T', ' ')} {origin.zone}"
        stamp = (
            self.path.parent / "submitted" / origin.site_id / origin.assignment / "timestamp.txt"
        )
        with suppress(OSError, ValueError):
            if origin.site == "nbgrader" and stamp.is_file() and stamp.stat().st_size < 100:
                exact = stamp.read_text("ascii").strip()
                text = exact if exact.startswith(text[:19].replace("T", " ")) else text
        with suppress(ValueError, OverflowError):
            time: datetime | None = parse_utc(text or None)
            return time
        return None


def open_database(
    path: Path,
    exercise: Exercise,
    submissions: Sequence[Submission],
    assignment: str | None,
    bonus_worth: float,
    named: Named | None,
) -> NbgraderGradebook:
    folders = {s.origin.assignment for s in submissions if s.origin.site == "nbgrader"} - {""}
    if not assignment and len(folders) > 1:
        choices = ", ".join(map(repr, sorted(folders)))
        raise UsageError(f"The submissions are for several assignments; give --column {choices}.")
    name = assignment or min(folders, default=exercise.name)
    database = NbgraderGradebook("nbgrader", (), (), path, exercise, name, bonus_worth)
    with tempfile.TemporaryDirectory() as folder, open_copy(path, Path(folder)) as book:
        database.star_cells(book, Remarks())  # To refuse now what `fill` would refuse.
        times = {each.student_id: each.timestamp for each in book.assignment_submissions(name)}
        people = [_person(row, each, times.get(each.id)) for row, each in enumerate(book.students)]
    matches = match_all("nbgrader", people, submissions, exercise.name, named)
    return replace(database, people=people, matches=matches)


def _person(row: int, student: Any, time: datetime | None = None) -> Person:
    name = f"{student.first_name or ''} {student.last_name or ''}".strip()
    utc = f"{time.isoformat(timespec='seconds')}+00:00" if time else ""
    return Person(row, name, student.id, student.id, email=student.email or "", handed_in=utc)


def _set_points(cells: Mapping[str, Any], grades: Sequence[Grade], remarks: Remarks) -> None:
    """If any criterion is not worth 1 point, set the cells' points. Otherwise keep nbgrader's."""
    points = {result.id: result.points_possible for grade in grades for result in grade.criteria}
    for name, worth in points.items() if set(points.values()) != {1} else ():
        if cells[name].max_score != worth:
            cells[name].max_score = worth
            remarks.add("Cells whose points were changed to match this run", name)


def _set_penalty(submission: Any, grade: Grade, cells: Mapping[str, Any]) -> None:
    """nbgrader keeps a penalty for each notebook, and its export takes off their sum."""
    share = (grade.penalty or 0) / (grade.points_possible or 1)
    counted = [cells[each.id] for each in grade.criteria if share >= 1 or not each.is_bonus]
    for page in submission.notebooks:
        if own := [cell.max_score for cell in counted if cell.notebook is page.notebook]:
            page.late_submission_penalty = add_up([share * sum(own)])


def _add_score(book: Any, submission: Any, cell: Any) -> Any:
    """nbgrader makes a submission's scores only for the cells that existed at the time."""
    from nbgrader import api

    page = next((page for page in submission.notebooks if page.notebook is cell.notebook), None)
    if page is None:
        page = api.SubmittedNotebook(notebook=cell.notebook, assignment=submission)
        book.db.add(page)
    score = api.Grade(cell_id=cell.id, notebook=page)
    book.db.add(score)
    return score
