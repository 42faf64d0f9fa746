"""A CSV file that the instructor writes. Its columns are found by their headings, in any order."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from autograder.base.decoding import decode
from autograder.base.errors import UsageError
from autograder.results.delimited import CsvTable, Row, read_file, readings

LARGEST_FILE = 5_000_000
MOST_TITLE_ROWS = 100
MOST_COMPLAINTS = 50
# Each column's accepted headings, the preferred first, in lower case and without spaces.
Headings = Mapping[str, Sequence[str]]
T = TypeVar("T")


class BadRow(Exception):
    """Its message continues a sentence such as "row 3 ...", as in "names no student"."""


def complaints_about(
    path: Path, rows: Iterable[tuple[int, T]], take: Callable[[int, T], None]
) -> str:
    """Call `take` on each row. Returns one sentence about all that raised `BadRow`, or nothing."""
    complaints: list[str] = []
    for number, row in rows:
        if len(complaints) == MOST_COMPLAINTS:
            complaints.append("later rows were not checked")
            break
        try:
            take(number, row)
        except BadRow as complaint:
            complaints.append(f"row {number} {complaint}")
    return f"In {path}, {'; '.join(complaints)}." if complaints else ""


def read_instructor_table(
    path: Path, what: str, headings: Headings, needed: Collection[str], *or_else: Collection[str]
) -> tuple[CsvTable, dict[str, int]] | None:
    """The table, and where each of its columns is. None for an empty file."""
    text = decode(read_file(path, what, LARGEST_FILE))
    if not text.strip():
        return None
    for table in readings(text, MOST_TITLE_ROWS):
        columns = columns_of(table.header, headings)
        if any(columns.keys() >= set(each) for each in (needed, *or_else)):
            plain = [_plain(heading) for heading in table.header.texts]
            for column, place in columns.items():
                if plain.count(plain[place]) > 1:
                    raise UsageError(f"{path} has two columns for {column}: keep one.")
            return table, columns
    raise UsageError(f"{path} needs a row with the headings {', '.join(needed)}.")


def columns_of(row: Row, headings: Headings) -> dict[str, int]:
    """Where each column is, if this row holds the headings."""
    plain = [_plain(text) for text in row.texts]
    places = {
        column: [plain.index(name) for name in accepted if name in plain]
        for column, accepted in headings.items()
    }
    return {column: found[0] for column, found in places.items() if found}


def _plain(heading: str) -> str:
    return re.sub(r"\([^()]*\)|[\W_]", "", heading.casefold())
