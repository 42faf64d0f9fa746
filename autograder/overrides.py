"""The instructor's corrections: a CSV file of student, criterion, earned and reason."""

import csv
import io
import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.decoding import decode
from autograder.errors import UsageError
from autograder.exercise.model import Exercise
from autograder.names import plain_id
from autograder.phrases import suggestion
from autograder.records import CriterionResult, Grade, Override, Submission
from autograder.reports.text import printable

LARGEST_FILE = 5_000_000
_MOST_COMPLAINTS = 50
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


@dataclass(frozen=True, slots=True)
class Correction:
    earned: bool
    reason: str
    row: int


@dataclass(frozen=True, slots=True)
class Overrides:
    corrections: Mapping[tuple[str, str], Correction]  # By submission id and criterion id.

    def apply(self, grade: Grade) -> Grade:
        return replace(grade, criteria=tuple(self._applied(grade, each) for each in grade.criteria))

    def _applied(self, grade: Grade, result: CriterionResult) -> CriterionResult:
        correction = self.corrections.get((grade.id, result.id))
        if correction is None:
            return result
        was_earned = result.override.was_earned if result.override else result.earned
        override = Override(correction.reason, was_earned)
        return replace(result, earned=correction.earned, override=override)


class _BadRow(Exception):
    """The rest of a sentence that starts with the row's number."""


class _Names:
    """All that a row may call the students, or the criteria. An exact id always wins."""

    def __init__(self, kind: str, names_by_id: Mapping[str, Iterable[str]]) -> None:
        self._kind = kind
        self._ids = names_by_id.keys()
        self._loose: defaultdict[str, set[str]] = defaultdict(set)
        for key, names in names_by_id.items():
            for name in filter(None, (key, *names)):
                self._loose[_loose(name)].add(key)

    def find(self, name: str) -> str:
        if not name:
            raise _BadRow(f"names no {self._kind}")
        # In grades.csv an apostrophe guards a name that looks like a formula.
        for exact in (name, name.removeprefix("'")):
            if exact in self._ids:
                return exact
        matches = sorted(self._loose.get(_loose(name), ()))
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise _BadRow(f"names {_quoted(name)}, which could be {' or '.join(matches[:10])}")
        near = suggestion(name[:80], self._ids)
        raise _BadRow(f"names {_quoted(name)}, which matches no {self._kind}{near}")


def read_overrides(path: Path, submissions: Iterable[Submission], exercise: Exercise) -> Overrides:
    students = _Names(
        "student",
        {each.id: (each.student, each.origin.site_id, each.origin.email) for each in submissions},
    )
    criteria = _Names(
        "criterion",
        {
            each.id: (each.title, each.task, each.task and f"task {each.task}")
            for each in exercise.criteria
        },
    )
    corrections: dict[tuple[str, str], Correction] = {}
    complaints: list[str] = []
    for number, (student, criterion, earned, reason) in _rows(path):
        if len(complaints) == _MOST_COMPLAINTS:
            complaints.append("later rows were not checked")
            break
        try:
            key = students.find(student), criteria.find(criterion)
            correction = Correction(_is_earned(earned), reason, number)
            first = corrections.setdefault(key, correction)
            if first.earned != correction.earned:
                raise _BadRow(f"contradicts row {first.row} about {key[1]} of {key[0]}")
        except _BadRow as complaint:
            complaints.append(f"row {number} {complaint}")
    if complaints:
        raise UsageError(f"In {path}, {'; '.join(complaints)}.")
    return Overrides(corrections)


def _earned(cell: str) -> bool | None:
    word = unicodedata.normalize("NFKC", cell).casefold().removeprefix("'")
    return bool(re.fullmatch(_YES, word)) if re.fullmatch(f"{_YES}|{_NO}", word) else None


def _is_earned(cell: str) -> bool:
    earned = _earned(cell)
    if earned is None:
        raise _BadRow(f"has {_quoted(cell) if cell else 'nothing'} under earned, not yes or no")
    return earned


def _quoted(cell: str) -> str:
    return f"`{printable(cell, 80)}`"


def _loose(name: str) -> str:
    """Without letter case, spacing, and the leading zeros that a spreadsheet drops."""
    words = unicodedata.normalize("NFKC", name).casefold().replace("’", "'").replace("_", " ")
    return plain_id(" ".join(words.removeprefix("'").split()))


def _plain(heading: str) -> str:
    return re.sub(r"\([^()]*\)|[\W_]", "", heading.casefold())


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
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
        if number < start and all(row[:2]) and _earned(row[2]) is not None:
            raise UsageError(f"In {path}, row {number} stands above the headings: move it down.")
        if _swallows_a_row(cells, columns, delimiter):
            raise UsageError(f"In {path}, row {number} has a quotation mark that is not closed.")
        if number > start and _columns(cells) != columns:
            yield number, row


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
    return any(len(row) > max(place, 2) and _earned(row[place].strip()) is not None for row in rows)


def _columns(cells: Sequence[str]) -> dict[str, int]:
    """Where each column is, if these cells are the headings."""
    headings = [_plain(cell) for cell in cells]
    columns = {}
    for column, accepted in _HEADINGS.items():
        if found := [headings.index(name) for name in accepted if name in headings]:
            columns[column] = found[0]
    return columns if columns.keys() >= {"student", "criterion", "earned"} else {}


def _pick(
    cells: list[str], columns: Mapping[str, int], headings: list[str], delimiter: str
) -> list[str]:
    by_place = dict(enumerate(cells))
    last = max(place for place, heading in enumerate(headings) if heading.strip())
    if columns.get("reason") == last:  # A typed reason may hold a comma without quotes.
        by_place[last] = f"{delimiter} ".join(filter(str.strip, cells[last:]))
    return [by_place.get(columns.get(column, -1), "").strip() for column in _HEADINGS]
