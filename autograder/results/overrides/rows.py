"""The rows of an overrides file, however it was typed or saved."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.results.delimited import CsvTable, Row
from autograder.results.instructor_table import columns_of, read_instructor_table
from autograder.results.reports.spreadsheet import without_apostrophes

_HEADINGS = {
    "student": ("student", "id", "studentid", "siteid", "name", "studentname", "email"),
    "criterion": ("criterion", "criterionid", "criteria", "task"),
    "earned": ("earned", "star"),
    "points": ("points", "point", "pts"),
    "file": ("file", "filename"),
    "line": ("line", "linenumber"),
    "code_version": ("codeversion",),
    "line_text": ("linetext",),
    "reason": ("reason", "reasons", "comment", "comments", "note", "notes"),
}
_NEEDED = [
    ("student", "criterion", "earned"),
    ("student", "criterion", "points"),
    ("student", "reason"),
]
# A spreadsheet saves TRUE and FALSE in its own language.
_YES = r"y|yes|t|true|earned|1([.,]0+)?|wahr|vrai|verdadero|verdadeiro|vero|waar"
_NO = r"n|no|f|false|lost|0([.,]0+)?|falsch|faux|falso|onwaar"


def read_rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's number, with its cells by column."""
    found = read_instructor_table(path, "overrides", _HEADINGS, *_NEEDED)
    if found is None:
        return
    table, columns = found
    unknown = [
        text for at, text in enumerate(table.header.texts) if text and at not in columns.values()
    ]
    if unknown and not columns.keys() & {"earned", "points"}:  # It may be a misspelling.
        raise UsageError(f"{path} has a column `{unknown[0][:40]}`, but none for earned or points.")
    for row in (*table.above, *table.rows):
        cells, where = _pick(row, columns, table), f"In {path}, row {row.number}"
        is_above = row.number < table.header.number
        if is_above and cells["student"] and _is_a_mark(cells):
            raise UsageError(f"{where} is above the row of headings: move it down.")
        if _has_unclosed_quote(row, columns, table.separator):
            raise UsageError(f"{where} has a quotation mark that is not closed.")
        if _has_split_number(row, columns, table):
            raise UsageError(f"{where} has a decimal comma under points: write 1.5, not 1,5.")
        if not is_above and columns_of(row, _HEADINGS) != columns:
            yield row.number, cells


def yes_or_no(cell: str) -> bool | None:
    word = unicodedata.normalize("NFKC", cell).casefold().removeprefix("'")
    return bool(re.fullmatch(_YES, word)) if re.fullmatch(f"{_YES}|{_NO}", word) else None


def number_in(cell: str) -> float | None:
    """With a decimal point or a decimal comma."""
    text = unicodedata.normalize("NFKC", cell).removeprefix("'").replace(",", ".")
    return (
        float(text)
        if re.fullmatch(r"(?i)([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?", text)
        else None
    )


def _is_a_mark(cells: Mapping[str, str]) -> bool:
    earned, points = yes_or_no(cells.get("earned", "")), number_in(cells.get("points", ""))
    return bool(cells.get("criterion")) and (earned, points) != (None, None)


def _has_unclosed_quote(row: Row, columns: Mapping[str, int], separator: str) -> bool:
    """An unclosed quotation mark swallows the rows below it, so they would be ignored."""
    lines = (line for cell in row.texts for line in cell.split("\n")[1:])
    rows = (line.replace('"', "").split(separator) for line in lines)
    return any(
        _is_a_mark({column: cells[at].strip() for column, at in columns.items() if at < len(cells)})
        for cells in rows
    )


def _has_split_number(row: Row, columns: Mapping[str, int], table: CsvTable) -> bool:
    """Without quotes, `0,5` would be read as 0 points, with a 5 in the next column."""
    if table.separator != "," or "points" not in columns:
        return False
    after = columns["points"] + 1
    is_for_text = after in (columns.get("file"), columns.get("reason")) or not table.header[after]
    return is_for_text and row[after - 1].isdigit() and row[after].isdigit()


def _pick(row: Row, columns: Mapping[str, int], table: CsvTable) -> dict[str, str]:
    cells = {column: row[columns.get(column)] for column in _HEADINGS}
    last = max(place for place, heading in enumerate(table.header.texts) if heading)
    if columns.get("reason") == last:  # A typed reason may hold a comma without quotes.
        cells["reason"] = f"{table.separator} ".join(filter(None, row.texts[last:]))
    if cells["code_version"]:  # It was exported, with apostrophes that guard against formulas.
        cells |= {
            column: without_apostrophes(cells[column]) for column in ("file", "line_text", "reason")
        }
    return cells
