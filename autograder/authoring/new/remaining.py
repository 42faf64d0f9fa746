"""Audit a new exercise in bounded time, and say what is left for a person."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from autograder.authoring.new.draft import Draft
from autograder.authoring.verify.audit import audit
from autograder.authoring.verify.verdict import Verdict
from autograder.base.phrases import counted, listing
from autograder.exercise.model import Exercise
from autograder.judging.pool import all_cores

SECONDS = 10  # After these no more mutants are begun; `grade verify` tries them all.
_MOST_SHOWN = 3
_TRIED_ALREADY = re.compile(r"^A suite is broken\. |; if plain pytest passes it[^)]*")


@dataclass(frozen=True, slots=True)
class Remaining:
    faults: tuple[str, ...]  # It does not grade rightly until these are mended.
    steps: tuple[str, ...]


def what_remains(exercise: Exercise, draft: Draft) -> Remaining:
    verdicts = list(audit(exercise, min(all_cores(), 2), SECONDS))
    failed = [each for each in verdicts if each.problems]
    faults = tuple(_worded(each) for each in failed if each.is_vital)
    if draft.faults:
        heading = "The import does not understand this, so tests or points may be missing:"
        faults = ("\n".join([heading, *(f"- {each}" for each in draft.faults)]), *faults)
    advice = (_worded(each) for each in failed if each.advice and not each.is_vital)
    return Remaining(faults, (*_steps(exercise, draft.to_check), *advice))


def _steps(exercise: Exercise, to_check: Sequence[str]) -> Iterator[str]:
    if exercise.notebook:
        yield f"Run `grade handout {exercise.name}`, and read the notebook as students will."
    else:
        stubs = listing(each.path for each in exercise.stubs)
        yield f"Read README.md and {stubs}: they must say all that the tests check, and no answer."
        yield "Read test_examples.py, which students get too."
    yield from to_check
    if bare := [each.id for each in exercise.criteria if not (each.hints or each.kind.is_manual)]:
        yield f"Write `hints` for {listing(bare)} in rubric.toml, and look at titles and points."


def _worded(verdict: Verdict) -> str:
    # The warnings of a run name the line at which the reference fails.
    reasons = [each for each in verdict.remarks if "suite is broken" in each] or verdict.problems
    lines = [_TRIED_ALREADY.sub("", each.partition("\n")[0]) for each in reasons]
    more = [f"and {counted(len(lines) - _MOST_SHOWN, 'other')}"] * (len(lines) > _MOST_SHOWN)
    heading = verdict.advice or f"Not true yet: {verdict.claim[0].lower()}{verdict.claim[1:]}."
    return "\n".join([heading, *(f"- {each}" for each in (*lines[:_MOST_SHOWN], *more))])
