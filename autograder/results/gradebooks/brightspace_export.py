"""Brightspace's grade export."""

import re

from autograder.base.records import Person
from autograder.results.delimited import CsvTable
from autograder.results.gradebooks.table_layout import Column, Layout

# Such as `Lab 3 Points Grade <Numeric MaxPoints:10 Weight:5>`.
GRADE_COLUMN = re.compile(
    r"(?P<title>.*)\sPoints\sGrade(?:\s*<(?P<kind>\w+)(?:\sMaxPoints:(?P<maximum>[0-9.,]+))?.*>)?",
    re.DOTALL | re.IGNORECASE,
)


def read(table: CsvTable) -> Layout | None:
    find = table.column
    login, number = find("Username"), find("OrgDefinedId")
    found = [GRADE_COLUMN.fullmatch(header) for header in table.header.texts]
    columns = [_column(index, header) for index, header in enumerate(found) if header]
    if (login is None and number is None) or not (columns or find("End-of-Line Indicator")):
        return None
    last, first, email = find("Last Name"), find("First Name"), find("Email")
    section = find("Sections", "Section")
    people = [
        Person(
            index,
            f"{row[first]} {row[last]}".strip(),
            login=row[login].removeprefix("#"),
            student_number=row[number].removeprefix("#"),
            email=row[email],
            section=row[section],
        )
        for index, row in enumerate(table.rows)
        if (row[login] or row[number]) and row.texts != table.header.texts
    ]
    return Layout("brightspace", tuple(people), tuple(columns))


def _column(index: int, header: re.Match[str]) -> Column:
    kind = header["kind"] or "Numeric"
    problem = "" if kind.casefold() == "numeric" else f"is a {kind} item, not a numeric one"
    return Column(index, header["title"].strip(), header["maximum"] or "", problem=problem)
