"""Tell the instructor of each decision that does not count, or that another one contradicts."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from autograder.base.phrases import counted, in_points
from autograder.base.records import Grade, Results
from autograder.base.result_text import printable
from autograder.results.overrides.applying import Overrides
from autograder.results.overrides.mark import Mark

_NAMES_IN_A_WARNING = 12  # A longer one would be cut short.


def marks_shown_in(results: Results) -> Iterator[Mark]:
    source = "the earlier run"
    for grade in results.grades:
        for each in grade.criteria:
            if override := each.override:
                decision = (each.earned, override.points, override.reason)
                yield Mark(grade.id, each.id, *decision, out_of=each.points_possible, source=source)
        for comment in grade.comments:
            place = (comment.file, comment.line)
            yield Mark(grade.id, comment.criterion, None, None, comment.text, *place, source=source)


def dropped(earlier: Results, overrides: Overrides) -> list[str]:
    """What the earlier results showed, and this run was not given."""
    said = {(mark.student, mark.criterion, mark.reason) for mark in overrides.marks}
    gone = [
        described(mark)
        for mark in marks_shown_in(earlier)
        if mark.key not in overrides.by_key
        and not (mark.is_comment and (mark.student, mark.criterion, mark.reason) in said)
    ]
    lead = f"This run drops {counted(len(gone), 'override')} of the earlier run"
    return _listed(f"{lead} (to keep overrides, pass their files with --overrides)", gone)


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
        *_listed("Marks conflict, and the first named counts", conflicts),
        *_listed("Marks kept for students who are not in this run", map(described, absent)),
        *_listed("Marks kept for criteria that are not in this run", map(described, idle)),
        *_listed("The code has changed since these marks, which still count", changed),
        *_listed("Comments shown apart from the code, as their line is not in it", unplaced),
    ]


def of_other_exercises(names: Collection[str]) -> list[str]:
    return [f"This folder keeps marks for {name}, which do not apply here." for name in names]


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
