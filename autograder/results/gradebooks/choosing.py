"""Which of a gradebook's columns takes the grades."""

from collections.abc import Sequence

from autograder.base.errors import UsageError
from autograder.base.name_folding import folded_words, squashed
from autograder.base.records import Submission
from autograder.exercise.model import Exercise
from autograder.results.delimited import Row
from autograder.results.gradebooks.table_layout import Column

# "Lab 3: Classes" is the exercise `classes`; "Classes attended" is not.
NUMBERING = {"assignment", "exercise", "homework", "hw", "lab", "project", "ps", "week", ""}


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
    submissions: Sequence[Submission],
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
