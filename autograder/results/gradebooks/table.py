"""Delimited text in which a cell can change while every other byte stays.

The csv module forgets how each cell was quoted and how each line ended, so it cannot do this.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

SEPARATORS = ",;\t|"


class Cell(NamedTuple):
    text: str  # Without its quotes and the space around it.
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Row:
    cells: tuple[Cell, ...]

    def __getitem__(self, column: int | None) -> str:
        """A cell's text; empty if the table has no such column, or the row stops short of it."""
        return "" if column is None or column >= len(self.cells) else self.cells[column].text

    @property
    def texts(self) -> list[str]:
        return [cell.text for cell in self.cells]


@dataclass(frozen=True, slots=True)
class Table:
    text: str
    separator: str
    header: Row
    rows: tuple[Row, ...]  # Those below the header that are not empty.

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


class BrokenQuote(Exception):
    def __init__(self, position: int) -> None:
        self.position = position


def split_rows(text: str, separator: str) -> Iterator[Row]:
    """The rows that are not empty."""
    cell_pattern = re.compile(
        rf'(?: *"(?P<quoted>[^"]*(?:""[^"]*)*)" *|(?! *")(?P<plain>[^{separator}\r\n]*))'
        rf"(?P<end>[{separator}]|\r\n|\r|\n|\Z)"
    )
    position = 0
    cells: list[Cell] = []
    while position < len(text) or cells:
        found = cell_pattern.match(text, position)
        if found is None:
            raise BrokenQuote(position)
        is_quoted = found["plain"] is None
        content = found["quoted"].replace('""', '"') if is_quoted else found["plain"]
        cells.append(Cell(content.strip(), position, found.start("end")))
        position = found.end()
        if found["end"] != separator:
            if any(cell.text for cell in cells):
                yield Row(tuple(cells))
            cells = []


def line_at(text: str, position: int) -> int:
    return len(re.findall(r"\r\n|\r|\n", text[:position])) + 1
