"""The rows of an overrides file, however it was typed or saved."""

import csv
import io
import itertools
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from autograder.base.decoding import decode
from autograder.base.errors import UsageError

LARGEST_FILE = 5_000_000
# Each column's accepted headings, the preferred first, as `_plain` leaves them.
_HEADINGS = {
    "student": ("student", "id", "studentid", "siteid", "name", "studentname", "email"),
    "criterion": ("criterion", "criterionid", "criteria", "task"),
    "earned": ("earned", "star"),
    "reason": ("reason", "reasons", "comment", "comments", "note", "notes"),
}
# A spreadsheet saves TRUE and FALSE in its own language.
_YES = r"y|yes|t|true|earned|1([.,]0+)?|wahr|vrai|verdadero|verdadeiro|vero|waar"
_NO = r"n|no|f|false|lost|0([.,]0+)?|falsch|faux|falso|onwaar"


def read_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each row's number, with its student, criterion, earned and reason."""
    text = _read(path)
    if not text.strip():
        return
    delimiter, start, headings = _heading_row(path, text)
    columns = _columns(headings)
    for column, place in columns.items():
        if list(map(_plain, headings)).count(_plain(headings[place])) > 1:
            raise UsageError(f"{path} has two columns for {column}: keep one.")
    for number, cells in _cells(path, text, delimiter):
        row = _pick(cells, columns, headings, delimiter)
        if number < start and all(row[:2]) and yes_or_no(row[2]) is not None:
            raise UsageError(f"In {path}, row {number} stands above the headings: move it down.")
        if _swallows_a_row(cells, columns, delimiter):
            raise UsageError(f"In {path}, row {number} has a quotation mark that is not closed.")
        if number > start and _columns(cells) != columns:
            yield number, row


def yes_or_no(cell: str) -> bool | None:
    word = unicodedata.normalize("NFKC", cell).casefold().removeprefix("'")
    return bool(re.fullmatch(_YES, word)) if re.fullmatch(f"{_YES}|{_NO}", word) else None


def _heading_row(path: Path, text: str) -> tuple[str, int, list[str]]:
    """The delimiter is the one that makes headings of some row near the top."""
    for delimiter in ",;\t|":
        for number, cells in itertools.islice(_cells(path, text[:20_000], delimiter), 100):
            if _columns(cells):
                return delimiter, number, cells
    raise UsageError(f"{path} needs a row with the headings student, criterion, earned, reason.")


def _read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UsageError(f"{path} is a workbook, not a CSV file: save it as CSV.")
    if len(data) > LARGEST_FILE:
        raise UsageError(f"{path} is over {LARGEST_FILE // 10**6} MB, too large for overrides.")
    return decode(data)[0]


def _cells(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            if any(cell.strip() for cell in cells):
                yield number, cells
    except csv.Error as error:
        raise UsageError(f"In {path}, row {number + 1} cannot be read: {error}.") from error


def _swallows_a_row(cells: list[str], columns: Mapping[str, int], delimiter: str) -> bool:
    """An unclosed quotation mark takes in the rows below it, which would then do nothing."""
    lines = (line for cell in cells for line in cell.split("\n")[1:])
    rows = (line.replace('"', "").split(delimiter) for line in lines)
    place = columns["earned"]
    return any(
        len(row) > max(place, 2) and yes_or_no(row[place].strip()) is not None for row in rows
    )


def _columns(cells: Sequence[str]) -> dict[str, int]:
    """Where each column is, if these cells are the headings."""
    headings = [_plain(cell) for cell in cells]
    columns = {}
    for column, accepted in _HEADINGS.items():
        if found := [headings.index(name) for name in accepted if name in headings]:
            columns[column] = found[0]
    return columns if columns.keys() >= {"student", "criterion", "earned"} else {}


def _plain(heading: str) -> str:
    return re.sub(r"\([^()]*\)|[\W_]", "", heading.casefold())


def _pick(
    cells: list[str], columns: Mapping[str, int], headings: list[str], delimiter: str
) -> list[str]:
    by_place = dict(enumerate(cells))
    last = max(place for place, heading in enumerate(headings) if heading.strip())
    if columns.get("reason") == last:  # A typed reason may hold a comma without quotes.
        by_place[last] = f"{delimiter} ".join(filter(str.strip, cells[last:]))
    return [by_place.get(columns.get(column, -1), "").strip() for column in _HEADINGS]
