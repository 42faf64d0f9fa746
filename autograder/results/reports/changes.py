"""What differs between two runs into one folder."""

from collections.abc import Iterator

from autograder.base.output_names import FEEDBACK
from autograder.base.records import Grade, Results
from autograder.base.result_text import score
from autograder.results.reports.summary import display_names

_UNJUDGED = "no longer judged on"


def changes(earlier: Results, results: Results) -> Iterator[str]:
    if earlier.exercise != results.exercise:
        yield f"These pages replace those of {earlier.exercise}, whose work and marks are kept."
        return
    before = {grade.id: grade for grade in earlier.grades}
    names = display_names(earlier.grades) | display_names(results.grades)
    for grade in results.grades:
        old = before.pop(grade.id, None)
        if old is None:
            yield f"{names[grade.id]}: new, {score(grade)}"
        elif old != grade and (differences := "; ".join(_differences(old, grade))):
            yield f"{names[grade.id]}: was {score(old)}, now {score(grade)} ({differences})"
    for old in before.values():
        yield f"{names[old.id]}: was {score(old)}, now not among the submissions"


def _differences(old: Grade, new: Grade) -> Iterator[str]:
    was = {result.id: result.earned for result in old.criteria}
    changed = [result for result in new.criteria if result.earned != was.get(result.id)]
    by_verb: dict[str, list[str]] = {"gained": [], "lost": [], "did not earn": [], _UNJUDGED: []}
    for each in changed:
        verb = "gained" if each.earned else "lost" if was.get(each.id) else "did not earn"
        name = each.id + (" by override" if each.override else "")
        by_verb[_UNJUDGED if each.earned is None else verb].append(name)
    yield from (f"{verb} {', '.join(ids)}" for verb, ids in by_verb.items() if ids)
    points = {result.id: result.points for result in old.criteria}
    if ids := [r.id for r in new.criteria if r not in changed and r.points != points.get(r.id)]:
        yield f"points changed on {', '.join(ids)}"
    if old.penalty != new.penalty:
        yield "the penalty changed"
    if dropped := sorted(was.keys() - {result.id for result in new.criteria}):
        yield f"no longer counting {', '.join(dropped)}"


def removals(stale: list[str]) -> list[str]:
    """A removed feedback page is not listed, since its student is already listed as gone."""
    return [
        f"{name} from the earlier run was removed, since this run did not make it."
        for name in stale
        if not name.startswith(f"{FEEDBACK}/")
    ]
