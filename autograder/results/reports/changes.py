"""Whose stars or points differ between two runs into one folder."""

from collections.abc import Iterator

from autograder.base.records import Grade, Results
from autograder.base.result_text import score
from autograder.results.reports.summary import display_names

_BECAME = {True: "gained", False: "lost", None: "no longer judged on"}


def changes(earlier: Results, results: Results) -> Iterator[str]:
    if earlier.exercise != results.exercise:
        yield f"These results replace those of another exercise, {earlier.exercise}."
        return
    before = {grade.id: grade for grade in earlier.grades}
    names = display_names(earlier.grades) | display_names(results.grades)
    for grade in results.grades:
        old = before.pop(grade.id, None)
        if old is None:
            yield f"{names[grade.id]}: new, {score(grade)}"
        elif differences := "; ".join(_differences(old, grade)):
            yield f"{names[grade.id]}: was {score(old)}, now {score(grade)} ({differences})"
    for old in before.values():
        yield f"{names[old.id]}: was {score(old)}, now not among the submissions"


def _differences(old: Grade, new: Grade) -> Iterator[str]:
    was = {result.id: result.earned for result in old.criteria}
    changed = [result for result in new.criteria if result.earned != was.get(result.id)]
    for earned, verb in _BECAME.items():
        ids = [
            result.id + (" by override" if result.override else "")
            for result in changed
            if result.earned is earned
        ]
        if ids:
            yield f"{verb} {', '.join(ids)}"
    points = {result.id: result.points for result in old.criteria}
    if ids := [r.id for r in new.criteria if r not in changed and r.points != points.get(r.id)]:
        yield f"other points on {', '.join(ids)}"
    if old.penalty != new.penalty:
        yield "another penalty"
    if dropped := sorted(was.keys() - {result.id for result in new.criteria}):
        yield f"no longer counting {', '.join(dropped)}"
