"""What a site's reader finds in a table: who is in which row, and which columns take grades."""

from dataclasses import dataclass

from autograder.base.name_folding import squashed
from autograder.base.records import Person
from autograder.results.delimited import Row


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
