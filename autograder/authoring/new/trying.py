"""Settle what only a run can tell: `seconds`, and which examples stand alone."""

import time
from dataclasses import replace
from pathlib import Path

from autograder.authoring.new.draft import Draft
from autograder.authoring.new.kit_folders import write_files
from autograder.authoring.verify.known_work import check_useless_work, grade_each
from autograder.base.phrases import listing
from autograder.exercise.kit import Kit
from autograder.exercise.mistakes import read_reference
from autograder.exercise.model import DEFAULT_SECONDS
from autograder.exercise.needed_packages import needed_packages
from autograder.judging.pool import Pool

MORE_SECONDS = 10


def settle_by_trying(draft: Draft, name: str, kit: Path) -> None:
    """The safest settings under which the reference does best."""

    def faults(settings: dict[str, object], as_handed_out: bool = False) -> list[str]:
        draft.settings = settings
        write_files(name, kit, draft.files(name))
        exercise = Kit.at(kit).exercise(name)
        with Pool(replace(exercise, solutions=None) if as_handed_out else exercise, 1) as pool:
            (grade,) = grade_each(pool, [read_reference(exercise)])
            passing_all = () if as_handed_out else check_useless_work(pool, exercise).problems
        lost = [each.id for each in grade.criteria if not each.earned]
        return [*lost, *passing_all * len(exercise.criteria)]

    draft.packages = needed_packages(kit / "exercises" / name, kit / "solutions" / name)
    start = time.monotonic()
    tried: list[tuple[int, dict[str, object]]] = [(len(faults({})), {})]
    if tried[0][0] and time.monotonic() - start > DEFAULT_SECONDS:  # It may have timed out.
        tried.append((len(faults({"seconds": MORE_SECONDS})), {"seconds": MORE_SECONDS}))
    left, draft.settings = min(tried, key=lambda each: each[0])
    # While the reference is wrong, an example that it fails may well be right.
    failing = [] if left else faults(draft.settings, as_handed_out=True)
    for criterion in draft.criteria:
        criterion.example *= criterion.id not in failing
    write_files(name, kit, draft.files(name))
    if bare := [each.id for each in draft.criteria if each.suite and not each.example]:
        draft.to_check.append(
            f"Write an example for {listing(bare)} in test_examples.py, or the self-check says "
            '"not checked".'
        )
