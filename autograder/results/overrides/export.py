"""Marks as an overrides file, for another copy of the results."""

import csv
import io
from collections.abc import Iterable, Mapping

from autograder.results.overrides.mark import Mark
from autograder.results.reports.spreadsheet import formula_safe

_HEADINGS = "student criterion earned points file line code_version line_text reason"
_LONGEST_LINE = 1000


def overrides_csv(marks: Iterable[Mark], worth: Mapping[str, float]) -> bytes:
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(_HEADINGS.split())
    for mark in sorted(marks, key=lambda mark: (mark.student, mark.criterion)):
        earned, points = mark.decision(worth.get(mark.criterion, mark.out_of))
        writer.writerow(
            [
                formula_safe(mark.student),
                formula_safe(mark.criterion),
                "" if mark.is_comment else "yes" if earned else "no",
                "" if mark.points is None else f"{points:.12g}",
                formula_safe(mark.file),
                mark.line or "",
                formula_safe(mark.code_version),
                formula_safe(mark.line_text[:_LONGEST_LINE]),
                "\n".join(map(formula_safe, mark.reason.splitlines())),
            ]
        )
    return file.getvalue().encode("utf-8-sig")
