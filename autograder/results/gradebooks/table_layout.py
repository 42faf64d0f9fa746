"""What a site's reader finds in a table: who is in which row, and which column takes the grades."""

from collections.abc import Sequence
from dataclasses import dataclass

from autograder.base.errors import UsageError
from autograder.base.name_folding import folded_words, squashed
from autograder.base.records import Grade, Person, Submission
from autograder.exercise.model import Exercise
from autograder.results.delimited import Row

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
    graded_rows: frozenset[int] = frozenset()  # Moodle may skip these as changed since.


class Headers:
    """Finds a column by its header, whatever the letter case, accents and spacing."""

    def __init__(self, header: Row) -> None:
        self._names = [squashed(text) for text in header.texts]

    def find(self, *names: str) -> int | None:
        wanted = (name for name in map(squashed, names) if name in self._names)
        return next(map(self._names.index, wanted), None)


def named_column(name: str, columns: Sequence[Column], header: Row, file: str) -> Column:
    """The column that the instructor named, by its whole header, its title or its number."""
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
        f"{file} has {cause} called {name!r}; "
        f"give --column one of {_choices(found or columns, header)}."
    )


def likely_column(
    exercise: Exercise,
    submissions: Sequence[Submission | Grade],
    columns: Sequence[Column],
    header: Row,
    file: str,
) -> tuple[Column, bool]:
    """The column named after the assignment or the exercise (True), or the only one (False)."""
    assignments = {squashed(submission.origin.assignment) for submission in submissions} - {""}
    names = {_unnumbered(exercise.name), _unnumbered(exercise.title)} - {""}
    named = [column for column in columns if squashed(column.title) in assignments]
    named = named or [column for column in columns if _unnumbered(column.title) in names]
    found = named or [column for column in columns if not column.problem] or columns
    if len(found) == 1:
        return found[0], bool(named)
    raise UsageError(
        f"Several columns of {file} could take the grades; "
        f"give --column one of {_choices(found, header)}."
    )


def _unnumbered(title: str) -> str:
    return "".join(w for w in folded_words(title) if w.rstrip("0123456789") not in NUMBERING)


def _choices(columns: Sequence[Column], header: Row) -> str:
    titles = [column.title for column in columns]
    if len(set(titles)) < len(titles):
        titles = [header[column.index] for column in columns]
    return ", ".join(map(repr, titles))
