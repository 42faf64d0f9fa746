"""Blackboard's Grade Center download."""

import re

from autograder.base.records import Person
from autograder.results.delimited import CsvTable
from autograder.results.gradebooks.table_layout import Column, Layout

# Such as `Lab 3 [Total Pts: 10 Score] |66401`. The words may be translated.
GRADE_COLUMN = re.compile(
    r"(?P<title>.*)\[[^\[\]:]*:\s*(?P<maximum>[0-9.,]*)(?P<kind>[^\[\]]*)\]\s*(?:\|(?P<id>\w+))?",
    re.DOTALL,
)
NOT_POINTS = {"text", "letter", "percentage", "complete/incomplete"}


def read(table: CsvTable) -> Layout | None:
    found = [GRADE_COLUMN.fullmatch(header) for header in table.header.texts]
    columns = [_column(index, header) for index, header in enumerate(found) if header]
    if not columns:
        return None
    find = table.column
    last, first, login = find("Last Name"), find("First Name"), find("Username")
    if login is None:
        if last is not None or columns[0].index < 3 or not columns[0].id:
            return None
        last, first, login = 0, 1, 2  # Translated headers keep their places.
    number, email = find("Student ID"), find("Email", "Email Address")
    section = find("Section", "Child Course ID")
    people = [
        Person(
            index,
            f"{row[first]} {row[last]}".strip(),
            key=row[login],
            login=row[login],
            student_number=row[number],
            email=row[email],
            section=row[section],
        )
        for index, row in enumerate(table.rows)
        if row[login] not in ("", table.header[login])
    ]
    return Layout("blackboard", tuple(people), tuple(columns))


def _column(index: int, header: re.Match[str]) -> Column:
    kind, problem = header["kind"].strip(), ""
    if not header["maximum"]:
        problem = "is calculated by Blackboard"
    elif kind.casefold() in NOT_POINTS:
        problem = f"is shown as {kind}; set its primary display to Score and download it again"
    elif not header["id"]:
        problem = "has lost the |number that ends its header, so Blackboard would add a new column"
    return Column(index, header["title"].strip(), header["maximum"], header["id"] or "", problem)
