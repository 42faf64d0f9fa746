"""Tell the instructor of each decision that does not count, or that another one contradicts."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from autograder.base.phrases import counted, in_points
from autograder.base.records import Grade
from autograder.base.result_text import printable
from autograder.results.overrides.applying import Overrides
from autograder.results.overrides.mark import Mark

_NAMES_IN_A_WARNING = 12  # A longer one would be cut short.


def dropped(before: Iterable[Mark], now: Sequence[Mark]) -> list[str]:
    """The rows that have been taken out of the overrides files."""
    keys = {mark.key for mark in now}
    gone = [described(mark) for mark in before if mark.key not in keys]
    return _listed(f"This run drops {counted(len(gone), 'override')} that the files had", gone)


def not_applied(overrides: Overrides, grades: Sequence[Grade]) -> list[str]:
    conflicts = [
        f"{described(won)} from {_source(won)}, over {_decision(lost)} from {_source(lost)}"
        for lost, won in overrides.conflicts
    ]
    by_id = {grade.id: grade for grade in grades}
    ids = {"", *(result.id for grade in grades[:1] for result in grade.criteria)}
    absent = [mark for mark in overrides.marks if mark.student not in by_id]
    idle = [mark for mark in overrides.marks if not (mark.is_comment or mark.criterion in ids)]
    decided = [(grade, each) for grade in grades for each in grade.criteria if each.override]
    changed = [
        f"{g.id} {each.id}" for g, each in decided if each.override and each.override.code_changed
    ]
    unplaced = [
        f"{grade.id}, {comment.place}"
        for grade in grades
        for comment in grade.comments
        if comment.place != comment.file and not comment.line
    ]
    return [
        *_listed("These marks conflict, and in each pair the first one counts", conflicts),
        *_listed("Marks kept for students who are not in this run", map(described, absent)),
        *_listed("Marks kept for criteria that are not in this run", map(described, idle)),
        *_listed("The code has changed since these marks, which still count", changed),
        *_listed(
            "These comments are shown on their own, because their line is not in the code", unplaced
        ),
    ]


def described(mark: Mark) -> str:
    return printable(" ".join(filter(None, (mark.student, mark.criterion, f"({_decision(mark)})"))))


def _decision(mark: Mark) -> str:
    if mark.is_comment:
        return f"comment `{mark.reason[:30]}`"
    if mark.points is not None:
        return in_points(mark.points)
    return "earned" if mark.earned else "not earned"


def _source(mark: Mark) -> str:
    return f"{Path(mark.source).name}, row {mark.row}" if mark.row else mark.source


def _listed(lead: str, items: Iterable[str]) -> list[str]:
    every, step = list(items), _NAMES_IN_A_WARNING
    return [f"{lead}: {'; '.join(every[at : at + step])}." for at in range(0, len(every), step)]
