"""The people file (--people): whose work an oddly named folder is, and who is in a group."""

import re
from collections import defaultdict
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.records import Person
from autograder.results.delimited import Row
from autograder.results.instructor_table import (
    BadRow,
    columns_of,
    complaints_about,
    read_instructor_table,
)
from autograder.results.people.students import StudentFinder

HEADINGS = {
    "submission": ("submission", "folder", "file", "repository", "group", "team", "id"),
    "student": ("student", "students", "member", "members", "login", "email", "name"),
    "section": ("section",),
}


def read_people(path: Path, students: StudentFinder) -> dict[str, list[Person]]:
    """By submission id, its people. Their names are as typed, so each may be a login instead."""
    found = read_instructor_table(path, "a people file", HEADINGS, ("submission", "student"))
    if found is None:
        return {}
    table, columns = found
    width = max(place for place, heading in enumerate(table.header.texts, 1) if heading)
    people: dict[str, dict[str, Person]] = defaultdict(dict)

    def take(number: int, row: Row) -> None:
        submission, student = row[columns["submission"]], row[columns["student"]]
        if number < table.header.number:
            if student and submission in students:
                raise BadRow("is above the row of headings")
        elif columns_of(row, HEADINGS) != columns:
            if row.has_stray_quote:
                raise BadRow("has a quotation mark that is unclosed or misplaced")
            if any(row.texts[width:]):
                raise BadRow("has more cells than the headings: give each student a row")
            members = people[students.find(submission.rstrip("/\\"), "submission")]
            if not (names := [n for part in re.split("[;\n]", student) if (n := part.strip())]):
                raise BadRow("names no student")
            members |= {n: Person(number, n, section=row[columns.get("section")]) for n in names}

    rows = ((row.number, row) for row in (*table.above, *table.rows))
    if complaints := complaints_about(path, rows, take):
        raise UsageError(complaints)
    return {key: list(members.values()) for key, members in people.items()}
