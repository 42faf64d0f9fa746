"""`grades.csv`: a row per submission, for a spreadsheet."""

import csv
import io
import re

from autograder.base.records import Grade, Results
from autograder.base.result_text import attention_reason, printable, verdict
from autograder.results.reports.summary import criteria_of, shows_points

_FIRST = ("id", "student", "site_id", "late", "status", "stars", "possible", "bonus")
_LAST = ("overrides", "attention")
_POINTS = ("points", "points_possible", "penalty", "score")  # Only where they differ from stars.
_PEOPLE = ("name", "section")  # Only with a gradebook or a table of people.
OPENING = "\ufeff" + ",".join(_FIRST)  # Without a byte order mark, Excel garbles accents.

# Where Excel's list separator is a semicolon, a new cell starts after each one.
_FORMULA = r'(?=[\s"]*[=+\-@＝＋－＠])'
_FORMULA_START = re.compile(f"(^|;){_FORMULA}")


def formula_safe(text: str) -> str:
    """A cell that no spreadsheet takes for a formula."""
    return _FORMULA_START.sub(r"\1'", printable(text))


def without_apostrophes(text: str) -> str:
    """Undo `formula_safe`."""
    return re.sub(rf"(?m)(^|;)'{_FORMULA}", r"\1", text)


def grades_csv(results: Results) -> str:
    ids = [result.id for result in criteria_of(results.grades)]
    points = [*_POINTS, *(f"points_{name}" for name in ids)] if shows_points(results.grades) else []
    people = _PEOPLE if any(grade.people for grade in results.grades) else ()
    last = (*_LAST, *points, *people)
    headings = [f"criterion_{name}" if name in (*_FIRST, *last) else name for name in ids]
    file = io.StringIO()
    file.write("\ufeff")
    writer = csv.writer(file)
    writer.writerow([*_FIRST, *map(formula_safe, (*headings, *last))])
    for grade in results.grades:
        who = map(formula_safe, (grade.name, grade.section) if people else ())
        writer.writerow([*_row(grade, ids), *(_points(grade, ids) if points else ()), *who])
    return file.getvalue()


def _points(grade: Grade, ids: list[str]) -> list[str]:
    by_id = {each.id: each.points for each in grade.criteria}
    cells = (grade.points, grade.points_possible, grade.penalty, grade.score, *map(by_id.get, ids))
    return ["" if points is None else f"{round(points, 4):.10g}" for points in cells]


def _row(grade: Grade, ids: list[str]) -> list[str | int | None]:
    earned = {each.id: int(each.earned) for each in grade.criteria if each.earned is not None}
    overrides = [
        f"{each.id} {verdict(each)}: {each.override.reason}".removesuffix(": ")
        for each in grade.criteria
        if each.override
    ]
    return [
        formula_safe(grade.id),
        formula_safe(grade.student),
        formula_safe(grade.origin.site_id),
        {True: "yes", False: "no", None: ""}[grade.origin.late],
        grade.status,
        grade.stars,
        grade.possible,
        grade.bonus,
        *map(earned.get, ids),
        formula_safe(" | ".join(overrides)),
        formula_safe(attention_reason(grade)) if grade.needs_attention else "",
    ]
