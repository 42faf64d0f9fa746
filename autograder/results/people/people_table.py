"""The table of people: whose work an oddly named folder is, and who is in a group."""

import re
from collections import defaultdict
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.records import Person
from autograder.results.people.students import Students, UnclearName
from autograder.results.typed_table import columns_of, read_typed_table

HEADINGS = {
    "submission": ("submission", "folder", "file", "repository", "group", "team", "id"),
    "student": ("student", "students", "member", "members", "login", "email", "name"),
    "section": ("section",),
}
MOST_COMPLAINTS = 50


def read_people(path: Path, students: Students) -> dict[str, list[Person]]:
    """By submission id, its people. Their names are as typed, so each may be a login instead."""
    found = read_typed_table(path, "a table of people", HEADINGS, ("submission", "student"))
    if found is None:
        return {}
    table, columns = found
    width = max(place for place, heading in enumerate(table.header.texts, 1) if heading)
    people: dict[str, dict[str, Person]] = defaultdict(dict)
    complaints = [
        f"row {row.number} stands above the headings"
        for row in table.above
        if row[columns["student"]] and row[columns["submission"]] in students
    ]
    for row in table.rows:
        if columns_of(row, HEADINGS) == columns:
            continue
        names = [
            name for part in re.split("[;\n]", row[columns["student"]]) if (name := part.strip())
        ]
        try:
            if row.has_stray_quote:
                raise UnclearName("has a quotation mark that is unclosed or misplaced")
            if any(row.texts[width:]):
                raise UnclearName("has more cells than the headings: give each student a row")
            members = people[students.find(row[columns["submission"]].rstrip("/\\"), "submission")]
            if not names:
                raise UnclearName("names no student")
            for name in names:
                members[name] = Person(row.number, name, section=row[columns.get("section")])
        except UnclearName as complaint:
            complaints.append(f"row {row.number} {complaint}")
            if len(complaints) >= MOST_COMPLAINTS:
                complaints.append("later rows were not checked")
                break
    if complaints:
        raise UsageError(f"In {path}, {'; '.join(complaints)}.")
    return {key: list(members.values()) for key, members in people.items()}
