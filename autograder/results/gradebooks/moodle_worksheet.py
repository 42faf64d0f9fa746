"""The grading worksheet of a Moodle assignment.

Its headers are in the teacher's language, so columns are also found by their order: identifier,
[name, ids], status, [opens, due, cut-off], [group, ...], grade, maximum, [workflow],
can be changed, [last modified (submission), ...], last modified (grade), [comments].
"""

import re
from collections.abc import Sequence

from autograder.base.name_folding import squashed
from autograder.base.records import Person, Submission
from autograder.results.delimited import CsvTable, Row
from autograder.results.gradebooks.number_format import parse_number
from autograder.results.gradebooks.table_layout import Column, Layout

IDENTIFIER = re.compile(r"[^0-9]+(?P<number>[0-9]+)")
LAST_MODIFIED = re.compile(r".+[(（].+[)）]")
DATE = re.compile(r"\d{4}.*\d[:.h ]+\d\d")  # A year, and then a time of day.
SCALE = re.compile(r"\n| {3}")  # Its steps are on lines, which newer sites turn into spaces.
STATUS = ("Status", "Statut", "Estado", "Estat", "Stato", "Статус", "Egoera", "Trạng thái")
GROUP = re.compile("group|groupe|grupp?[aeo]?|groep|skupina|ryhma|группа|グループ|小组")
NO = re.compile("no|non|nein|nao|nee|nej|nei|nie|ne|ei|ez|нет|いいえ|否")


def read(table: CsvTable, submissions: Sequence[Submission]) -> Layout | None:
    find = table.column
    identifier = find("Identifier") or 0
    rows = {
        index: row for index, row in enumerate(table.rows) if IDENTIFIER.fullmatch(row[identifier])
    }
    headers = table.header.texts
    dates = [index for index, text in enumerate(headers) if LAST_MODIFIED.fullmatch(text)]
    if find("Identifier") is not None:
        grade, maximum = find("Grade"), find("Maximum grade", "Scale")
        comments = find("Feedback comments")
    elif dates and rows and len(rows) * 2 > len(table.rows):
        maximum = _maximum_column(list(rows.values()), before=dates[-1])
        grade = maximum and maximum - 1
        comments = dates[-1] + 1 if table.header[dates[-1] + 1] else None
    else:
        return None
    if grade is None:
        return None

    group = _group_column(headers[:grade], list(rows.values()), submissions)
    due = find("Due date") or _due_column(list(rows.values()), before=grade)
    status = find(*STATUS) or (due - 2 if due else (group or grade) - 1) or None
    no_date = "-" * any(row[due].strip("-") for row in rows.values())
    times = [index for index in dates if index > grade]
    handed_in = find("Last modified (submission)") or (times[0] if times[1:] else None)
    changeable = find("Grade can be changed")
    name = find("Full name", "First name") or _name_column(list(rows.values()), status)
    last_name = find("Last name", "Surname")
    login, number, email = find("Username"), find("ID number"), find("Email address")
    people = [
        Person(
            index,
            f"{row[name]} {row[last_name]}".strip(),
            key=IDENTIFIER.sub(r"\g<number>", row[identifier]),
            login=row[login],
            student_number=row[number],
            email=row[email] or _address(row.texts[:grade]),
            group=row[group],
            alias=row[identifier],
            handed_in=row[handed_in].strip("-"),
            status=row[status],
            due=row[due].strip("-") or no_date,
        )
        for index, row in rows.items()
    ]
    switches = [changeable] if changeable else [grade + 2, grade + 3]
    locked = [
        i for i, row in rows.items() if any(NO.fullmatch(squashed(row[at])) for at in switches)
    ]
    column = _grade_column(grade, headers[grade], [row[maximum] for row in rows.values()])
    marked = find("Last modified (grade)") or (times[-1] if times else None)
    graded = [i for i, row in rows.items() if row[grade].strip("-") or row[marked].strip("-")]
    return Layout(
        "moodle", tuple(people), (column,), frozenset(locked), comments, frozenset(graded)
    )


def _group_column(
    headers: Sequence[str], rows: Sequence[Row], submissions: Sequence[Submission]
) -> int | None:
    """Its header may be in any language, so look for the column that holds the folders' names."""
    folders = {_folder(each.student) for each in submissions if each.origin.site == "moodle"}
    plain = {_folder(each.student) for each in submissions if not each.origin.site}

    def folders_named(column: int) -> int:
        cells = [_folder(row[column]) for row in rows if row[column]]
        copies = {_folder(f"{row[column]}-{row[1]}") for row in rows if row[column]}
        # Plain folders may be named by login, and then each cell is different.
        wanted = folders | plain if len(set(cells)) < len(cells) else folders
        return len(wanted & {*cells, *copies})

    best = max(range(2, len(headers)), key=folders_named, default=None)
    if best and folders_named(best):
        return best
    return next((i for i, text in enumerate(headers) if GROUP.fullmatch(squashed(text))), None)


def _folder(name: str) -> str:
    return squashed(name) or name  # A group's name may consist only of symbols.


def _due_column(rows: Sequence[Row], before: int) -> int | None:
    """The second of the three columns of dates that an override for some students adds."""
    for first in range(2, before - 2):
        cells = {row[first + step].strip("-") for row in rows for step in range(3)} - {""}
        follows_status = all(row[first - 1].strip("-") for row in rows)
        if cells and follows_status and all(DATE.search(cell) for cell in cells):
            return first + 1
    return None


def _name_column(rows: Sequence[Row], status: int | None) -> int | None:
    """The second column, unless the marking is blind and it holds the status."""
    is_varied = 4 * len({row[1] for row in rows}) > len(rows)
    return 1 if status and status > 1 and is_varied else None


def _maximum_column(rows: Sequence[Row], before: int) -> int | None:
    """The last column with one number, or with the lines of one scale, in all its rows."""
    for column in range(before - 1, 1, -1):
        text, *others = {row[column] for row in rows}
        if not others and (parse_number(text) is not None or SCALE.search(text)):
            return column
    return None


def _grade_column(index: int, title: str, maxima: Sequence[str]) -> Column:
    stated = list(dict.fromkeys(filter(None, maxima)))
    numbers = {parse_number(text) for text in stated}
    problem = ""
    if any(map(SCALE.search, stated)):
        problem = "uses a scale; give the assignment the grade type Point and download it again"
    elif None in numbers or len(numbers) > 1:
        problem = f"needs one number as its maximum, not {', '.join(map(repr, stated[:3]))}"
    return Column(index, title, stated[0] if stated else "", problem=problem)


def _address(cells: Sequence[str]) -> str:
    return next((text for text in cells if re.fullmatch(r"[^@\s]+@[^@\s]+", text)), "")
