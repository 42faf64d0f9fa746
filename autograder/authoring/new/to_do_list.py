"""Audit a new exercise, fix what can be fixed automatically, and list what the author must do."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.authoring.new.draft import Draft
from autograder.authoring.new.kit_folders import write_files
from autograder.authoring.verify.audit import audit
from autograder.authoring.verify.audit_result import AuditResult
from autograder.authoring.verify.known_work import check_reference
from autograder.base.phrases import counted, listing
from autograder.exercise.kit import Kit
from autograder.exercise.mistakes import read_reference
from autograder.exercise.model import DEFAULT_SECONDS, TIME_TO_SPARE, Exercise
from autograder.judging.pool import Pool

_LIMITS = (DEFAULT_SECONDS, 10, 40)
_MOST_SHOWN = 3


@dataclass(frozen=True, slots=True)
class ToDoList:
    exercise: Exercise
    faults: tuple[str, ...]  # It cannot be used until these are fixed.
    steps: tuple[str, ...]


def to_do_list_for(name: str, kit: Path, draft: Draft) -> ToDoList:
    if draft.criteria and not draft.settings:
        seconds = _seconds_needed(Kit.at(kit).exercise(name))
        if seconds != DEFAULT_SECONDS:
            draft.settings["seconds"] = seconds
            write_files(name, kit, draft.files(name))
    while True:
        exercise = Kit.at(kit).exercise(name)
        failed = [each for each in audit(exercise, 1, is_quick=True) if each.problems]
        if not _drop_false_examples(draft, failed):
            break
        write_files(name, kit, draft.files(name))
    faults = tuple(_as_text(each) for each in failed if each.blocks_use)
    if draft.faults:
        heading = "The import did not understand the following, so tests or points may be missing:"
        faults = ("\n".join([heading, *(f"- {each}" for each in draft.faults)]), *faults)
    advice = (_as_text(each) for each in failed if each.advice and not each.blocks_use)
    return ToDoList(exercise, faults, (*advice, *_steps(exercise, kit, draft.to_check)))


def _seconds_needed(exercise: Exercise) -> float:
    """Plain pytest has no time limit, so the new one must leave room for slower right work."""
    for seconds in _LIMITS[:-1]:
        with Pool(replace(exercise, seconds=seconds / TIME_TO_SPARE), 1) as pool:
            result = check_reference(pool, read_reference(exercise))
        if not (result.problems and "did not finish in time" in "".join(result.remarks)):
            return seconds
    return _LIMITS[-1]


def _drop_false_examples(draft: Draft, failed: Sequence[AuditResult]) -> bool:
    """Drop the examples that fail outside their suite, and say whether there were any."""
    false = {name for result in failed for name in result.false_examples}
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
        yield f"Read README.md and {stubs}: they must explain what is tested, and show no answer."
        yield "Read test_examples.py, which students get too."
    yield from to_check
    by_tests = [each for each in exercise.criteria if not each.kind.is_manual]
    if bare := [each.id for each in by_tests if not exercise.has_example(each)]:
        yield f'The self-check says "not checked" for {listing(bare)}. Add an example if you can.'
    if bare := [each.id for each in by_tests if not each.hints]:
        yield f"Write `hints` for {listing(bare)} in rubric.toml, and check titles and points."


def _as_text(result: AuditResult) -> str:
    # The warnings of a run name the line at which the reference fails.
    reasons = [each for each in result.remarks if "suite is broken" in each] or result.problems
    lines = [each.partition("\n")[0].removeprefix("A suite is broken. ") for each in reasons]
    more = [f"and {counted(len(lines) - _MOST_SHOWN, 'other')}"] * (len(lines) > _MOST_SHOWN)
    heading = result.advice or f'The check "{result.claim}" failed:'
    return "\n".join([heading, *(f"- {each}" for each in (*lines[:_MOST_SHOWN], *more))])
