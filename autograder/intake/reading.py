"""The steps of intake, in order: find the students, read their work, tell the exercise."""

import os
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from autograder.base.errors import UsageError
from autograder.base.name_folding import squashed
from autograder.base.phrases import counted, listing
from autograder.base.records import Submission
from autograder.exercise.model import Exercise
from autograder.intake import layout
from autograder.intake.candidates import Candidates
from autograder.intake.clutter import without_clutter
from autograder.intake.contents import read_contents
from autograder.intake.filenames import split
from autograder.intake.handins import Class, HandIn
from autograder.intake.ids import unique_ids
from autograder.intake.items import Folder, Item, from_paths, stem_of, tidy
from autograder.intake.submission import read_submission


@dataclass(frozen=True, slots=True)
class Intake:
    submissions: tuple[Submission, ...]  # By id.
    exercise: Exercise
    is_class: bool
    description: str  # One sentence: what the input was taken for.
    strays: tuple[str, ...]  # Files that belong to nobody.


def read(
    paths: Sequence[Path],
    exercises: Sequence[Exercise],
    *,
    take_as: Literal["single", "class"] | None = None,
    leave_out: Sequence[Path] = (),
) -> Intake:
    """Read one submission or a class, for whichever of `exercises` the work is about."""
    candidates = Candidates(exercises)
    named = from_paths(paths, leave_out)
    items = layout.by_owner(named, candidates)
    if len(items) > 1:
        items = without_clutter(items)
    what = listing(item.name for item in items) or "the given paths"
    found = layout.find_class(items, candidates) if take_as != "single" else None
    if take_as == "class" and not found:
        found = layout.insist_on_class(items, candidates)
    group = found or Class(_single(items, list(named), candidates))
    if not group.hand_ins:
        raise UsageError(f"There is nothing to grade in {what}: no Python file or notebook.")
    if group.doubt:
        raise UsageError(group.doubt)
    pairs = zip(unique_ids(group.hand_ins), group.hand_ins, strict=True)
    submissions = [read_submission(hand_in, each_id, candidates) for each_id, hand_in in pairs]
    submissions.sort(key=lambda submission: submission.id.casefold())
    exercise = _exercise(submissions, what, candidates)
    count = counted(len(submissions), "submission")
    taken_as = f"{found.layout} of {count}" if found else "one submission"
    return Intake(
        submissions=tuple(_checked(each, exercise, candidates) for each in submissions),
        exercise=exercise,
        is_class=found is not None,
        description=f"Read {what} as {taken_as}.",
        strays=tuple(sorted(group.strays)),
    )


def _single(items: list[Item], paths: list[Path], candidates: Candidates) -> list[HandIn]:
    """The items as one hand-in, or as none if they are only folders with no work of any kind."""
    if all(isinstance(item, Folder) for item in items):
        contents = read_contents(items, candidates)
        documents = any(split(file.name)[1] != "other" for _, file in contents.others)
        if not (contents.code or contents.unreadable or contents.refusal or documents):
            return []
    if len(items) == 1:
        item = layout.sole_student(items[0], candidates)
        return [HandIn(stem_of(item) or "submission", (item,))]
    parent = os.path.commonprefix([path.parent.parts for path in paths])
    return [HandIn(tidy(parent[-1]) if parent[1:] else "submission", tuple(items))]


def _exercise(submissions: list[Submission], what: str, candidates: Candidates) -> Exercise:
    exercises = candidates.exercises
    if len(exercises) == 1:
        return exercises[0]
    # Only the first few vote, so mix them: neighbours by name may be alike.
    mixed = sorted(submissions, key=lambda submission: zlib.crc32(submission.id.encode()))
    if chosen := candidates.vote(submission.files for submission in mixed):
        return chosen
    if all(submission.problem for submission in submissions):
        # Nothing will be judged, so any exercise serves to report them.
        return next(
            (each for each in exercises if squashed(each.name) in squashed(what)), exercises[0]
        )
    names = ", ".join(exercise.name for exercise in exercises)
    raise UsageError(f"Nothing in {what} tells the exercise: name it with --exercise ({names}).")


def _checked(submission: Submission, exercise: Exercise, candidates: Candidates) -> Submission:
    if len(candidates.exercises) > 1 and (
        other := candidates.other_than(exercise, submission.files)
    ):
        return replace(submission, problem=f"This is work for {other}, not for {exercise.name}.")
    return submission
