"""The steps of intake, in order: find the students, read their work, identify the exercise."""

import os
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from autograder.base.errors import UsageError
from autograder.base.input_ledger import Answer, InputLedger
from autograder.base.name_folding import squashed
from autograder.base.output_names import RESULTS
from autograder.base.phrases import counted, listing
from autograder.base.records import SourceFile, Submission
from autograder.exercise.model import Exercise
from autograder.intake import layout
from autograder.intake.accounting import InputSorter
from autograder.intake.candidates import Candidates
from autograder.intake.clutter import without_clutter
from autograder.intake.contents import read_contents
from autograder.intake.handins import FoundClass, HandIn
from autograder.intake.items import Folder, Item, from_paths, stem_of, tidy
from autograder.intake.owners import only_student_in
from autograder.intake.recognition import ExerciseCheck


class Intake(NamedTuple):
    submissions: tuple[Submission, ...]  # By id.
    exercise: Exercise
    is_class: bool
    description: str  # One sentence that says how the input was read.
    ledger: InputLedger
    versions: Mapping[str, Sequence[SourceFile]]  # Those that the questions offer, by path.


def read(
    paths: Sequence[Path],
    exercises: Sequence[Exercise],
    *,
    take_as: Literal["single", "class"] | None = None,
    leave_out: Sequence[Path] = (),
    answers: Mapping[str, Answer] | None = None,
    earlier_ids: Mapping[str, str] | None = None,
    other_exercises: Callable[[], Iterable[Exercise]] = tuple,
) -> Intake:
    """Read one submission or a class, for whichever of `exercises` the work is about.

    `answers` settle the questions of an earlier reading, by their keys. Work for one of the
    `other_exercises` needs attention. `earlier_ids` are the ids that earlier readings gave.
    """
    candidates = Candidates(exercises)
    named = from_paths(paths, leave_out)
    _check_output(list(named), leave_out, candidates)
    roots = layout.by_owner(named, candidates)
    items = without_clutter(roots) if len(roots) > 1 else roots
    what = listing(item.name for item in items) or "the given paths"
    found = layout.find_class(items, candidates) if take_as != "single" else None
    if take_as == "class" and not found:
        found = layout.as_class(items, candidates)
    group = found or FoundClass(_single(items, list(named), candidates))
    if not group.hand_ins:
        raise UsageError(f"There is nothing to grade in {what}: no Python file or notebook.")
    if group.doubt:
        raise UsageError(group.doubt)
    sorter = InputSorter(candidates, answers or {}, may_ask=take_as != "single")
    ledger, submissions = sorter.ledger_of(roots, group, earlier_ids or {}), sorter.submissions
    exercise = _exercise(submissions, what, candidates)

    def others() -> list[Exercise]:
        return [*exercises, *other_exercises()]

    # Another exercise's stub `team.py` must not make the folder `Team 1` a version of one work.
    is_picked = exercises[1:] and any(each.files for each in submissions)
    if is_picked and not all(map(Candidates([exercise]).handout_stem, candidates.stems_seen)):
        return read(
            paths,
            [exercise],
            take_as=take_as,
            leave_out=leave_out,
            answers=answers,
            earlier_ids=earlier_ids,
            other_exercises=others,
        )
    recognition = ExerciseCheck(exercise, others)
    is_class = found is not None or len(submissions) > 1
    count = counted(len(submissions), "submission")
    taken_as = f"{group.layout} of {count}" if is_class else "one submission"
    return Intake(
        submissions=tuple(map(recognition.checked, submissions)),
        exercise=exercise,
        is_class=is_class,
        description=f"Read {what} as {taken_as}.",
        ledger=ledger,
        versions=sorter.versions,
    )


def _check_output(inputs: list[Path], leave_out: Sequence[Path], candidates: Candidates) -> None:
    """The output folder is never read, so refuse one that holds somebody's work."""
    for out in filter(os.path.isdir, leave_out):
        ((real, folder),) = from_paths([out], ()).items()
        if inputs != [real] and any(map(real.is_relative_to, inputs)):
            is_earlier_output = os.path.exists(out / RESULTS)
            if not is_earlier_output and _holds_work([folder], candidates):
                raise UsageError(f"{out} may hold a student's work: choose another --out folder.")


def _holds_work(items: list[Item], candidates: Candidates) -> bool:
    return read_contents(items, candidates).may_be_work("document", "picture")


def _single(items: list[Item], paths: list[Path], candidates: Candidates) -> list[HandIn]:
    """The items as one hand-in, or as none if they are only folders with no work of any kind."""
    if all(isinstance(item, Folder) for item in items) and not _holds_work(items, candidates):
        return []
    if len(items) == 1:
        item = only_student_in(items[0], candidates)
        return [HandIn(stem_of(item) or "submission", (item,))]
    parent = os.path.commonprefix([path.parent.parts for path in paths])
    return [HandIn(tidy(parent[-1]) if parent[1:] else "submission", tuple(items))]


def _exercise(submissions: list[Submission], what: str, candidates: Candidates) -> Exercise:
    exercises = candidates.exercises
    if len(exercises) == 1:
        return exercises[0]
    # Only the first few are counted, so mix them: neighbours by name may be alike.
    mixed = sorted(submissions, key=lambda submission: zlib.crc32(submission.id.encode()))
    if chosen := candidates.commonest_exercise(submission.files for submission in mixed):
        return chosen
    if all(
        each.problem or not any(file.text.strip() for file in each.files) for each in submissions
    ):
        # Nothing will be judged, so it does not matter which exercise is chosen.
        return next(
            (each for each in exercises if squashed(each.name) in squashed(what)), exercises[0]
        )
    names = ", ".join(exercise.name for exercise in exercises)
    raise UsageError(
        f"It is unclear which exercise {what} is for: name it with --exercise ({names}). "
        "For an exercise of your own, add --kit DIR."
    )
