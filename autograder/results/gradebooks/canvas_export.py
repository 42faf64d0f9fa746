"""Canvas's gradebook export. Its headers are the same in every language."""

import re

from autograder.base.name_folding import squashed
from autograder.base.records import Person
from autograder.results.delimited import CsvTable
from autograder.results.gradebooks.table_layout import Column, Layout

ASSIGNMENT = re.compile(r"(?P<title>.*)\((?P<id>[0-9]+)\)", re.DOTALL)
TOTAL = re.compile(r"(Current|Final|Override) (Score|Points|Grade)")


def read(table: CsvTable) -> Layout | None:
    find = table.column
    name, first_name, key = find("Student", "LastName"), find("FirstName"), find("ID")
    if name is None or key is None:
        return None
    login, number = find("SIS Login ID"), find("SIS User ID")
    section = find("Section")
    people, points = [], None
    for index, row in enumerate(table.rows):
        if squashed(row[name]) == "pointspossible":
            points = row
        elif (row[name] or row[key]) and row[name] != table.header[name]:
            full_name = f"{row[first_name]} {row[name]}".strip()
            ids = row[key], row[login], row[number]
            people.append(Person(index, full_name, *ids, section=row[section]))
    columns = [
        Column(index, found["title"].strip(), points[index] if points else "", found["id"])
        for index, header in enumerate(table.header.texts)
        if (found := ASSIGNMENT.fullmatch(header)) and not TOTAL.search(header)
    ]
    return Layout("canvas", tuple(people), tuple(columns))
