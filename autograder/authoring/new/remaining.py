"""Audit a new exercise, mend what the audit can tell how to, and say what is left for a person."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.authoring.new.draft import Draft
from autograder.authoring.new.kit_folders import write_files
from autograder.authoring.verify.audit import audit
from autograder.authoring.verify.verdict import Verdict
from autograder.base.phrases import counted, listing
from autograder.exercise.kit import Kit
from autograder.exercise.model import Exercise

MORE_SECONDS = 10
_MOST_SHOWN = 3


@dataclass(frozen=True, slots=True)
class Remaining:
    exercise: Exercise
    faults: tuple[str, ...]  # It does not grade rightly until these are mended.
    steps: tuple[str, ...]


def what_remains(name: str, kit: Path, draft: Draft) -> Remaining:
    while True:
        exercise = Kit.at(kit).exercise(name)
        failed = [each for each in audit(exercise, 1, is_quick=True) if each.problems]
        if not _mended(draft, failed):
            break
        write_files(name, kit, draft.files(name))
    faults = tuple(_worded(each) for each in failed if each.is_vital)
    if draft.faults:
        heading = "The import does not understand this, so tests or points may be missing:"
        faults = ("\n".join([heading, *(f"- {each}" for each in draft.faults)]), *faults)
    advice = (_worded(each) for each in failed if each.advice and not each.is_vital)
    return Remaining(exercise, faults, (*advice, *_steps(exercise, kit, draft.to_check)))


def _mended(draft: Draft, failed: Sequence[Verdict]) -> bool:
    """Give a slow solution more time, and drop the examples that do not stand alone."""
    is_slow = any("did not finish in time" in remark for each in failed for remark in each.remarks)
    if is_slow and draft.criteria and not draft.settings:
        draft.settings["seconds"] = MORE_SECONDS
        return True
    false = {name for verdict in failed for name in verdict.false_examples}
    dropped = [each for each in draft.criteria if each.example and each.id in false]
    for criterion in dropped:
        criterion.example = ""
    return bool(dropped)


def _steps(exercise: Exercise, kit: Path, to_check: Sequence[str]) -> Iterator[str]:
    if exercise.notebook:
        command = f"grade handout {exercise.name} --kit {shlex.quote(str(kit))} --out handouts"
        yield f"Run `{command}`, and read the notebook as students will."
    else:
        stubs = listing(each.path for each in exercise.stubs)
        yield f"Read README.md and {stubs}: they must say all that the tests check, and no answer."
        yield "Read test_examples.py, which students get too."
    yield from to_check
    by_tests = [each for each in exercise.criteria if not each.kind.is_manual]
    if bare := [each.id for each in by_tests if not exercise.has_example(each)]:
        yield f'The self-check says "not checked" for {listing(bare)}. Add an example if you can.'
    if bare := [each.id for each in by_tests if not each.hints]:
        yield f"Write `hints` for {listing(bare)} in rubric.toml, and look at titles and points."


def _worded(verdict: Verdict) -> str:
    # The warnings of a run name the line at which the reference fails.
    reasons = [each for each in verdict.remarks if "suite is broken" in each] or verdict.problems
    lines = [each.partition("\n")[0].removeprefix("A suite is broken. ") for each in reasons]
    more = [f"and {counted(len(lines) - _MOST_SHOWN, 'other')}"] * (len(lines) > _MOST_SHOWN)
    heading = verdict.advice or f"Not true yet: {verdict.claim[0].lower()}{verdict.claim[1:]}."
    return "\n".join([heading, *(f"- {each}" for each in (*lines[:_MOST_SHOWN], *more))])
