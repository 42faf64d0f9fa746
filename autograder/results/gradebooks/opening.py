"""Recognise a gradebook before grading starts, so that a wrong file costs no time."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import partial
from pathlib import Path

from autograder.base.decoding import encoding_of
from autograder.base.errors import UsageError
from autograder.base.records import Submission
from autograder.exercise.model import Exercise
from autograder.results.delimited import SEPARATORS, CsvTable, read_file, readings
from autograder.results.gradebooks import (
    blackboard_grade_center,
    brightspace_export,
    canvas_export,
    moodle_worksheet,
    table_layout,
)
from autograder.results.gradebooks.csv_gradebook import CsvGradebook
from autograder.results.gradebooks.gradebook import Gradebook
from autograder.results.gradebooks.nbgrader_database import open_database
from autograder.results.gradebooks.number_format import Notation, check_bonus_worth, parse_number
from autograder.results.gradebooks.table_layout import Column, Layout, SheetFile
from autograder.results.people.matching import Named, RowMatch, match_all

LARGEST_FILE = 20 * 2**20
MOST_CELLS = 1_000_000
MOST_TITLE_ROWS = 10

READERS = (canvas_export.read, brightspace_export.read, blackboard_grade_center.read)


def open_gradebook(
    path: Path,
    exercise: Exercise,
    submissions: Sequence[Submission],
    *,
    column: str | None = None,
    bonus_worth: float = 0.0,
    named: Named | None = None,
) -> Gradebook:
    """`bonus_worth` is how many ordinary stars a bonus star counts for."""
    check_bonus_worth(bonus_worth)
    data = read_file(path, "a gradebook", LARGEST_FILE)
    if data.startswith(b"SQLite format 3\0"):
        return open_database(path, exercise, submissions, column, bonus_worth, named)
    file = read_sheet(path, data, submissions)
    matches = match_all(file.layout.site, file.layout.people, submissions, exercise.name, named)
    return sheet_for(file, exercise, submissions, matches, column, bonus_worth)


def read_sheet(path: Path, data: bytes, submissions: Sequence[Submission] = ()) -> SheetFile:
    codec = encoding_of(data)
    whole = data.decode(codec, "replace")
    text = whole.removeprefix("\ufeff")
    table, layout = _recognise(text, path.name, submissions)
    _check_rows(table, layout, submissions, path.name)
    return SheetFile(path, codec, whole.removesuffix(text), table, layout)


def sheet_for(
    file: SheetFile,
    exercise: Exercise,
    submissions: Sequence[Submission],
    matches: Sequence[RowMatch],
    column: str | None,
    bonus_worth: float,
) -> CsvGradebook:
    """Choose the column for one exercise's grades."""
    path, table, layout, warnings = file.path, file.table, file.layout, []
    if column is None:
        chosen, is_named = table_layout.likely_column(exercise, submissions, file)
        if not is_named and layout.site != "moodle":
            warnings.append(f"The grades went into {chosen.title!r}, the only column for points.")
    else:
        chosen = table_layout.named_column(column, file)
    maximum = _maximum(chosen, layout, path.name)
    cells = (row[other.index] for other in (chosen, *layout.columns) for row in table.rows)
    notation = Notation.of([chosen.maximum, *cells])

    if table.above:
        warnings.append(f"Delete the lines above the header of {path.name} before you upload it.")
    return CsvGradebook(
        layout.site,
        layout.people,
        matches,
        file,
        chosen.index,
        maximum,
        notation,
        bonus_worth,
        warnings,
    )


def _recognise(text: str, file: str, submissions: Sequence[Submission]) -> tuple[CsvTable, Layout]:
    if sum(map(text.count, f"{SEPARATORS}\n\r")) > MOST_CELLS:
        raise UsageError(f"{file} has more than {MOST_CELLS:,} cells, the limit for a gradebook.")
    readers = (*READERS, partial(moodle_worksheet.read, submissions=submissions))
    for table in readings(text, MOST_TITLE_ROWS):
        if layout := next(filter(None, (read(table) for read in readers)), None):
            return table, layout
    raise UsageError(
        f"{file} does not have the headers of a gradebook from Canvas, Blackboard or Brightspace "
        "or of a Moodle assignment's grading worksheet, and is not nbgrader's database."
    )


def _check_rows(
    table: CsvTable, layout: Layout, submissions: Sequence[Submission], file: str
) -> None:
    for row in (table.header, *table.rows):
        if row.has_stray_quote:
            raise UsageError(f"{file}, row {row.number}: a quotation mark is open or misplaced.")
    if not layout.people:
        raise UsageError(f"{file} lists no students.")
    if not layout.columns:
        site = layout.site.title()
        raise UsageError(f"{file} has no column for points; add it in {site} and export again.")
    rows = [table.rows[person.row] for person in layout.people]
    # A separator at the end of every row is harmless; one more in some rows shifts their cells.
    width = max(len(table.header.cells), min(len(row.cells) for row in rows))
    for row in rows:
        if len(row.cells) > width or any(row.texts[len(table.header.cells) :]):
            raise UsageError(f"{file}, row {row.number}: it has more cells than the header.")
    needs_names = any(
        each.origin.site == "brightspace" and not each.origin.student_number for each in submissions
    )
    if needs_names and not any(person.name for person in layout.people):
        raise UsageError(
            f"{file} has no names, by which a Brightspace download is matched; "
            "export it again with Last Name and First Name."
        )


def _maximum(column: Column, layout: Layout, file: str) -> Decimal:
    maximum, problem = parse_number(column.maximum), column.problem
    # Moodle never groups thousands, and can be set to show three decimals.
    if layout.site != "moodle" and re.fullmatch(r"[1-9][.,][0-9]00", column.maximum):
        problem = (
            f"has the maximum {column.maximum}; write it as a whole number or with two decimals"
        )
    if column.maximum and maximum is None:
        problem = problem or f"has {column.maximum[:40]!r} as its points, not a number like 10.00"
    if problem or maximum is None or maximum <= 0:
        site = layout.site.title()
        problem = problem or f"states no points possible; set them in {site} and export it again"
        raise UsageError(f"The column {column.title!r} of {file} {problem}.")
    return maximum
