"""What a site's reader finds in a table: who is in which row, and which column takes the grades."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from autograder.base.errors import UsageError
from autograder.base.name_folding import folded_words, squashed
from autograder.base.records import Grade, Person, Submission
from autograder.exercise.model import Exercise
from autograder.results.delimited import CsvTable

# "Lab 3: Classes" is the exercise `classes`; "Classes attended" is not.
NUMBERING = {"assignment", "exercise", "homework", "hw", "lab", "project", "ps", "week", ""}


@dataclass(frozen=True, slots=True)
class Column:
    index: int
    title: str
    maximum: str  # As the site wrote it.
    id: str = ""
    problem: str = ""  # Why it cannot take points.


@dataclass(frozen=True, slots=True)
class Layout:
    site: str
    people: tuple[Person, ...]
    columns: tuple[Column, ...]
    locked_rows: frozenset[int] = frozenset()
    comments: int | None = None  # The column that takes feedback.
    graded_rows: frozenset[int] = frozenset()  # Already graded, so Moodle may skip them.


class SheetFile(NamedTuple):
    """A gradebook's table as it was read, with what it takes to write it the same way."""

    path: Path
    codec: str
    bom: str
    table: CsvTable
    layout: Layout


def named_column(name: str, file: SheetFile) -> Column:
    """The column that the instructor named, by its whole header, its title or its number."""
    columns, header = file.layout.columns, file.table.header
    found = (
        [column for column in columns if header[column.index] == name.strip()]
        or [column for column in columns if column.title == name.strip()]
        or [column for column in columns if column.id and column.id == name.strip()]
        or [column for column in columns if folded_words(column.title) == folded_words(name)]
    )
    if len(found) == 1:
        return found[0]
    cause = "several grade columns" if found else "no grade column"
    raise UsageError(
        f"{file.path.name} has {cause} called {name!r}; "
        f"give --column one of {_choices(found or columns, file)}."
    )


def likely_column(
    exercise: Exercise, submissions: Sequence[Submission | Grade], file: SheetFile
) -> tuple[Column, bool]:
    """The column named after the assignment or the exercise (True), or the only one (False)."""
    columns = file.layout.columns
    assignments = {squashed(submission.origin.assignment) for submission in submissions} - {""}
    named = [column for column in columns if squashed(column.title) in assignments]
    for form in (squashed, _unnumbered):
        names = {form(exercise.name), form(exercise.title)} - {""}
        named = named or [column for column in columns if form(column.title) in names]
    found = named or [column for column in columns if not column.problem] or columns
    if len(found) == 1:
        return found[0], bool(named)
    raise UsageError(
        f"Several columns of {file.path.name} could take the grades; "
        f"give --column one of {_choices(found, file)}."
    )


def _unnumbered(title: str) -> str:
    return "".join(w for w in folded_words(title) if w.rstrip("0123456789") not in NUMBERING)


def _choices(columns: Sequence[Column], file: SheetFile) -> str:
    titles = [column.title for column in columns]
    if len(set(titles)) < len(titles):
        titles = [file.table.header[column.index] for column in columns]
    return ", ".join(map(repr, titles))
