"""The rubric's hints: each time a student asks about a task, they get one more."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from autograder.base.console import Line
from autograder.base.errors import UsageError
from autograder.base.name_folding import squashed
from autograder.base.packing import write_whole
from autograder.delivery.selfcheck.progress_text import task_name
from autograder.exercise.model import Criterion, Exercise


def criteria_named(exercise: Exercise, asked: str) -> list[Criterion]:
    """By a criterion's id, a task's number in any spelling, or the name of a function."""
    criteria, key = exercise.criteria, _key(asked)
    matches = (
        [each for each in criteria if each.id == asked and each.id != each.task]
        or [each for each in criteria if each.task and _key(each.task) == key]
        or [each for each in criteria if _key(each.id) == key]
        or [each for each in criteria if re.fullmatch(f"{key}[a-z]", _key(each.task))]
        or [each for each in criteria if asked in re.split(r"[ .]", " ".join(each.judges))]
    )
    if not (key and matches):
        tasks = dict.fromkeys(each.task_or_id for each in criteria)
        raise UsageError(f"There is no task {asked!r}; choose {', '.join(tasks)}.")
    return matches


def _key(name: str) -> str:
    return squashed(name).removeprefix("task")


def next_hints(criteria: Sequence[Criterion], record: Path) -> list[Line]:
    """The hints that were seen before, and a new one. `record` keeps count between runs."""
    hints = [(each, number) for each in criteria for number in range(len(each.hints))]
    if not hints:
        return [Line(f"{task_name(criteria[0])} has no hints: see the examples in README.md.")]
    seen = _read(record)
    unseen = [(each, number) for each, number in hints if number >= seen.get(each.id, 0)]
    try:
        for criterion, number in unseen[:1]:
            write_whole(record, json.dumps(seen | {criterion.id: number + 1}).encode())
    except OSError:
        unseen = []  # The count cannot be saved, so show all the hints now.
    lines = list(_lines([hint for hint in hints if hint not in unseen[1:]]))
    ending = "Ask again for the next hint." if unseen[1:] else "That was the last hint."
    return [*lines, Line(ending, "dim")]


def _lines(hints: Sequence[tuple[Criterion, int]]) -> Iterator[Line]:
    for criterion, number in hints:
        if number == 0:
            yield Line(f"{task_name(criterion)}. {criterion.title}", "bold")
        words = " ".join(criterion.hints[number].split())
        yield Line(f"  Hint {number + 1} of {len(criterion.hints)}: {words}", indent=4)


def _read(record: Path) -> dict[str, int]:
    try:
        return {key: int(count) for key, count in json.loads(record.read_bytes()).items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}
