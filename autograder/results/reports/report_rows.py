"""The score cells of a row in the class report. A template would take five times as long."""

from markupsafe import Markup

from autograder.base.phrases import number
from autograder.base.records import CriterionResult, Grade
from autograder.base.result_text import points_of, verdict
from autograder.results.reports.summary import score_cell

MARKS = {True: "★", False: "☆", None: "?"}
_CLASSES = {True: "earned", False: "lost", None: "unjudged"}


def cells(grade: Grade, shows_points: bool) -> Markup:
    """They hold only numbers and the grader's own words, so nothing needs escaping."""
    stars, bonus = grade.stars, grade.bonus or 0
    row = '<td data-key="-1">–</td>'
    if stars is not None:
        total = f"{stars}/{grade.possible}" + f" +{bonus}" * bool(bonus)
        row = f'<td data-key="{stars * 1000 + bonus}">{total}</td>'
    if shows_points:
        key, shown = (-1, "–") if grade.score is None else (grade.score, score_cell(grade))
        row += f'<td data-key="{key}">{shown}</td>'
    return Markup(row + "".join([_cell(result, shows_points) for result in grade.criteria]))


def _cell(result: CriterionResult, shows_points: bool) -> str:
    kind = _CLASSES[result.earned] + " overridden" * bool(result.override and not result.is_manual)
    title = f"{verdict(result)}, {points_of(result)}" if shows_points else verdict(result)
    key, shown = "", MARKS[result.earned]
    if not result.earned and (points := result.points):
        key, shown = f' data-key="{1 + points / result.points_possible}"', number(points)
    return f'<td class="{kind}" title="{title}"{key}>{shown}</td>'
