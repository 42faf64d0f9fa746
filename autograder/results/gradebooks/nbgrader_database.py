"""Write stars into a copy of nbgrader's `gradebook.db`, through nbgrader's own API."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from autograder.base.errors import UsageError
from autograder.base.records import Grade, Origin, Submission
from autograder.base.result_text import printable
from autograder.exercise.model import Exercise
from autograder.results.gradebooks.filled import FeedbackPage, Filled, Remarks, name_of_copy
from autograder.results.gradebooks.matching import match_all, to_enter
from autograder.results.gradebooks.roster import NO_ROW, Match, Person


@dataclass(frozen=True, slots=True)
class Database:
    path: Path
    exercise: Exercise
    assignment: str
    bonus_worth: float

    def fill(self, grades: Sequence[Grade], feedback_page: FeedbackPage) -> Filled:
        remarks = Remarks()
        if self.bonus_worth not in (0, 1):
            remarks.say("--bonus-worth is not used for nbgrader: a bonus gets its cell's points.")
        with tempfile.TemporaryDirectory() as folder:
            with _open_copy(self.path, Path(folder)) as book:
                cells = self.star_cells(book, remarks)
                book.db().expire_on_commit = False  # Nobody else writes here; reloading is slow.
                people = [_person(row, student) for row, student in enumerate(book.students)]
                matches = list(_enrol(book, match_all("nbgrader", people, grades), people, remarks))
                for match in to_enter(matches, people, remarks):
                    self._enter(book, match.grade, match.people[0], cells, remarks)
            copy = (Path(folder) / "copy.db").read_bytes()
        if any(grade.needs_attention for grade in grades):
            remarks.say("`nbgrader export` prints 0 for anyone who has no score in the database.")
        if not any(self.path.parent.glob("autograded/*/*")):
            remarks.say("The formgrader lists a score only if its folder is also in autograded/.")
        return remarks.filled((name_of_copy(self.path), copy))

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
            for cell in ids:
                book.add_grade_cell(cell, notebook, name, max_score=1, cell_type="code")
        # The exercise's own notebook comes last, so that its cells win.
        notebooks = sorted(assignment.notebooks, key=lambda page: page.name == notebook)
        found = [cell for page in notebooks for cell in page.grade_cells]
        cells = {cell.name: cell for cell in found if cell.name in ids}
        if missing := [cell for cell in ids if cell not in cells]:
            raise UsageError(
                f"The assignment {name!r} in {self.path.name} was not made by `grade nbgrader "
                f"{notebook}`: it has no test cell {', '.join(missing)}; "
                "give --column another assignment, or a new name to add one."
            )
        for cell in found + [cell for page in notebooks for cell in page.task_cells]:
            if cell.max_score and cell not in cells.values():
                remarks.add(
                    "Cells that are not stars, left for you to grade in nbgrader", cell.name
                )
        return cells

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
            score.auto_score = cell.max_score if result.earned else 0.0
            score.needs_manual_grade = False
            if score.manual_score not in (None, score.auto_score):
                remarks.add("Kept a manual score that differs", f"{person.label}, {result.id}")
        for score in scores.values():
            if score.auto_score is None and not score.max_score:  # An example cell.
                score.auto_score, score.needs_manual_grade = 0.0, False
        book.db.commit()

    def _handed_in(self, origin: Origin) -> datetime | None:
        """The formgrader hides a score unless this is `timestamp.txt` to the microsecond."""
        from nbgrader.utils import parse_utc

        text = origin.attempt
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
) -> Database:
    named = {s.origin.assignment for s in submissions if s.origin.site == "nbgrader"} - {""}
    if not assignment and len(named) > 1:
        choices = ", ".join(map(repr, sorted(named)))
        raise UsageError(f"The submissions are for several assignments; give --column {choices}.")
    name = assignment or min(named, default=exercise.name)
    database = Database(path, exercise, name, bonus_worth)
    with tempfile.TemporaryDirectory() as folder, _open_copy(path, Path(folder)) as book:
        database.star_cells(book, Remarks())  # A rehearsal: it refuses now what it would later.
    return database


@contextmanager
def _open_copy(path: Path, folder: Path) -> Iterator[Any]:
    """nbgrader's gradebook on `folder/copy.db`. Merely opening one writes to it."""
    try:
        from nbgrader.api import Gradebook
        from sqlalchemy.event import listen
    except ImportError as error:
        raise UsageError(
            f"Filling in {path.name} needs nbgrader; "
            'install it with `pip install ".[notebooks]"` in the kit\'s folder.'
        ) from error
    copy = folder / "copy.db"
    try:
        for suffix in ("", "-wal", "-journal"):  # SQLite may hold recent changes beside the file.
            if Path(f"{path}{suffix}").is_file():
                shutil.copyfile(f"{path}{suffix}", f"{copy}{suffix}")
        with Gradebook(f"sqlite:///{copy}", _course_id(copy)) as book:
            # nbgrader commits at every step, and a scratch copy need not wait for the disk.
            listen(book.engine, "checkout", lambda db, *_: db.execute("PRAGMA synchronous=OFF"))
            yield book
    except UsageError:
        raise
    except Exception as error:  # On a damaged database, SQLAlchemy raises errors of every kind.
        cause = printable(str(getattr(error, "orig", error)), 200)
        raise UsageError(
            f"{path.name} is not a database that nbgrader can use ({cause}); "
            "if an older nbgrader made it, run `nbgrader db upgrade`."
        ) from error


def _course_id(database: Path) -> str:
    """The course that the database is for. nbgrader would add any other that it is opened with."""
    with closing(sqlite3.connect(database)) as connection:
        (verdict,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
        if verdict != "ok":
            raise sqlite3.DatabaseError("it is damaged")
        course = connection.execute(
            "SELECT id FROM course ORDER BY"
            " (SELECT count(*) FROM assignment WHERE course_id = course.id) DESC,"
            " id = 'default_course'"
        ).fetchone()
    return str(course[0]) if course else "default_course"


def _person(row: int, student: Any) -> Person:
    name = f"{student.first_name or ''} {student.last_name or ''}".strip()
    return Person(row, name, key=student.id, login=student.id, email=student.email or "")


def _enrol(
    book: Any, matches: Sequence[Match], people: Sequence[Person], remarks: Remarks
) -> Iterator[Match]:
    """The matches, after adding the students whom the database does not know."""
    taken = {person.key for person in people}
    for match in matches:
        grade, origin = match.grade, match.grade.origin
        key = origin.site_id if origin.site in ("nbgrader", "blackboard") else grade.id
        if match.problem == NO_ROW and not grade.needs_attention and key and key not in taken:
            taken.add(key)
            person = _person(len(taken), book.add_student(key, email=origin.email or None))
            remarks.add("Not on the roster, so added to the database", person.label)
            yield replace(match, people=(person,), problem="")
        else:
            yield match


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
