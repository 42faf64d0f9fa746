"""The one reader of CSV and other delimited files: gradebooks, overrides and the people file.

It can change one cell and keep every other byte. The csv module cannot, since it forgets how
each cell was quoted and how each line ended.
"""

import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from autograder.base.errors import UsageError
from autograder.base.name_folding import squashed

SEPARATORS = ",;\t|"
LONGEST_HEADER = 1000


class Cell(NamedTuple):
    text: str  # Without its quotes and the space around it.
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Row:
    cells: tuple[Cell, ...]
    number: int  # The row's number in a spreadsheet, from 1.
    has_stray_quote: bool

    def __getitem__(self, column: int | None) -> str:
        """A cell's text; empty if the table has no such column, or the row stops short of it."""
        return "" if column is None or column >= len(self.cells) else self.cells[column].text

    @property
    def texts(self) -> list[str]:
        return [cell.text for cell in self.cells]


@dataclass(frozen=True, slots=True)
class CsvTable:
    text: str
    separator: str
    header: Row
    rows: tuple[Row, ...]  # Those below the header that are not empty.
    above: tuple[Row, ...]

    def column(self, *names: str) -> int | None:
        """Where the first of these headers is, whatever the letter case, accents and spacing."""
        headers = [squashed(text) for text in self.header.texts]
        return next((headers.index(name) for name in map(squashed, names) if name in headers), None)

    def rewritten(self, changes: Mapping[int, Mapping[int, str]]) -> str:
        """The whole text, with new cells by row and column."""
        quotes_all = all(self.text.startswith('"', cell.start) for cell in self.header.cells)
        pieces, done = [], 0
        for number, new_texts in sorted(changes.items()):
            cells = self.rows[number].cells
            written = [self.text[cell.start : cell.end] for cell in cells]
            for column, text in new_texts.items():
                written += [""] * (column + 1 - len(written))
                old = written[column].strip()
                is_quoted = old.startswith('"') if old else quotes_all
                if is_quoted or self.separator in text or not re.fullmatch(r"[0-9.,]*", text):
                    text = '"' + text.replace('"', '""') + '"'
                written[column] = text
            pieces += [self.text[done : cells[0].start], self.separator.join(written)]
            done = cells[-1].end
        return "".join(pieces) + self.text[done:]


def read_file(path: Path, what: str, most_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
    except OSError as error:
        cause = error.strerror if os.path.isfile(path) else "it is not a file"
        raise UsageError(f"Cannot read {path}: {cause}.") from error
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise UsageError(f"{path} is a workbook or a zip, not a CSV file: save it as CSV.")
    if len(data) > most_bytes:
        raise UsageError(f"{path} is larger than {most_bytes // 10**6} MB, too large for {what}.")
    return data


def readings(text: str, most_title_rows: int) -> Iterator[CsvTable]:
    """Every way to read the text: with each separator, and each early row as the header."""
    for separator in filter(text.__contains__, SEPARATORS):
        rows = tuple(_split_rows(text, separator))
        for at, header in enumerate(rows[: most_title_rows + 1]):
            if max(map(len, header.texts)) <= LONGEST_HEADER:
                yield CsvTable(text, separator, header, rows[at + 1 :], rows[:at])


def _split_rows(text: str, separator: str) -> Iterator[Row]:
    """The rows that are not empty."""
    cell_pattern = re.compile(
        rf'(?: *"(?P<quoted>[^"]*(?:""[^"]*)*)(?P<closing>"?))?(?P<plain>[^{separator}\r\n]*)'
        rf"(?P<end>[{separator}]|\r\n|\r|\n|\Z)"
    )
    cells: list[Cell] = []
    number, has_stray_quote = 1, False
    for found in cell_pattern.finditer(text):
        content = found["plain"]
        if found["quoted"] is not None:
            has_stray_quote |= bool(content.strip()) or not found["closing"]
            content = re.sub("\r\n?", "\n", found["quoted"].replace('""', '"')) + content
        content = unicodedata.normalize("NFC", content.strip())
        cells.append(Cell(content, found.start(), found.start("end")))
        if found["end"] != separator:
            if has_stray_quote or any(cell.text for cell in cells):
                yield Row(tuple(cells), number, has_stray_quote)
            cells, number, has_stray_quote = [], number + 1, False
