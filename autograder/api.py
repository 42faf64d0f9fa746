"""The whole job, from paths to results."""

import os
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from autograder.base.console import say
from autograder.base.errors import UsageError
from autograder.base.output_names import RESULTS
from autograder.base.phrases import counted
from autograder.base.records import Finding, Results, SourceFile
from autograder.exercise.kit import Kit
from autograder.exercise.model import Exercise
from autograder.intake import reading
from autograder.intake.wildcards import expand_wildcards
from autograder.judging.pool import Pool, all_cores
from autograder.results.publishing.run_options import RunOptions
from autograder.results.publishing.saved_answers import applying_to, read_answers
from autograder.results.reports.progress import progress
from autograder.results.reports.stored import exercise_in
from autograder.source.pieces import parse

if TYPE_CHECKING:
    from autograder.results.publishing.verdict_reuse import Reuse
    from autograder.results.reports.folder import OutputFolder

PathLike = str | os.PathLike[str]

_MOST_EARLY = 4  # Workers. A regrade seldom needs more.
RUNS_TOGETHER = (
    'This exercise has runs = "together": its tests ran inside each student\'s process, where a'
    " determined student could read them or forge their verdict. The reference, other students'"
    " work and this computer stay protected."
)


def grade(
    paths: PathLike | Iterable[PathLike],
    exercise: str | None = None,
    *,
    out: PathLike | None = None,
    jobs: int | None = None,
    kit: PathLike | None = None,
    take_as: Literal["single", "class"] | None = None,
    overrides: PathLike | Iterable[PathLike] | None = None,
    gradebook: PathLike | None = None,
    column: str | None = None,
    bonus_worth: float | None = None,
    people: PathLike | None = None,
    policy: PathLike | None = None,
    points: Mapping[str, float] | None = None,
    drop: str | Iterable[str] = (),
    update: bool = False,
    fresh: bool = False,
    show_progress: bool = False,
) -> Results:
    """Grade one submission or a class. Files are written only if `out` names a folder.

    The options are those of the `grade` command. A wrong call raises `UsageError`.
    """
    sources, override_files = expand_wildcards(_paths(paths)), _paths(overrides or ())
    if jobs is not None and jobs < 1:
        raise UsageError("--jobs must be 1 or more.")
    if take_as not in (None, "single", "class"):
        raise UsageError(f'take_as must be "single", "class" or None, not {take_as!r}.')
    if gradebook and not out:
        raise UsageError("A gradebook needs an output folder for its filled-in copy.")
    if update and not out:
        raise UsageError("An update needs the output folder of the earlier run.")
    options = RunOptions(
        kit=Path(kit) if kit else None,
        gradebook=Path(gradebook) if gradebook else None,
        people=Path(people) if people else None,
        policy=Path(policy) if policy else None,
        column=column,
        bonus_worth=bonus_worth,
        points=dict(points or {}),
        drop=(drop,) if isinstance(drop, str) else tuple(drop),
    )
    options = options.with_call(sources, exercise, take_as, override_files, update)
    with ExitStack() as stack:
        folder = kept = None
        if update and out:
            from autograder.results.publishing import stored_run, updating

            folder = _opened(stack, Path(out))  # First the lock, or another update could be lost.
            kept = stored_run.read_run(Path(out))
            options, exercise = options.over(kept.options), exercise or kept.rubric.name
        if (column or bonus_worth) and not options.gradebook:
            raise UsageError("--column and --bonus-worth apply only together with --gradebook.")
        chosen_kit = Kit.at(options.kit)
        candidates = [chosen_kit.exercise(exercise)] if exercise else chosen_kit.exercises()
        own_files = [*_paths(out or ()), *override_files, *options.course_files]
        private = [*sources, *own_files]
        cores = all_cores()
        # For a regrade, workers start on the spare cores while the class is being read.
        early, spare = stack.enter_context(ExitStack()), min(cores - 1, jobs or _MOST_EARLY)
        if expected := _last_exercise(out, candidates) if spare and not fresh else None:
            pool = early.enter_context(Pool(expected, spare, private))
        read = partial(
            reading.read,
            sources,
            candidates,
            take_as=take_as,
            is_part=update,
            leave_out=own_files,
            other_exercises=chosen_kit.readable_exercises,
        )
        saved = read_answers(Path(out)) if out else []
        taken = read(answers=(guess := applying_to(saved, exercise, sources)))
        if (answers := applying_to(saved, taken.exercise.name, sources)) != guess:
            taken = read(answers=answers)
        submissions, task = taken.submissions, taken.exercise
        if kept:
            updating.check_same_rubric(kept.rubric, task)
            submissions = tuple(updating.recognised(submissions, kept))
        reuse = None
        if out and (folder or os.path.isfile(Path(out, RESULTS))):
            reuse = _reuse(folder or _opened(stack, Path(out)), task, fresh)
        verdicts = reuse.find(submissions) if reuse else {}
        pending = [each for each in submissions if each.id not in verdicts]
        jobs = min(jobs or cores, sum(not each.problem for each in pending))
        if expected is not task or jobs > spare:
            early.close()
            pool = stack.enter_context(Pool(task, jobs, private))

        # Slow to import, so while the workers start.
        from autograder.results.publishing.publisher import Publisher

        if out:
            reuse = reuse or _reuse(_opened(stack, Path(out)), task, fresh)
            folder = reuse.folder
        publisher = Publisher(task, submissions, options, override_files, folder, kept, reuse)
        if show_progress:
            for notice in publisher.notices:
                say(f"Warning: {notice}")
            say(taken.description)
            if verdicts:
                count = f"{len(verdicts):,} of {counted(len(submissions), 'verdict')}"
                say(f"Reused {count}, for work that has not changed (--fresh grades everyone).")
        with progress(len(pending) if show_progress else 0) as advance:
            for submission, verdict in pool.grade(pending):
                if reuse:
                    reuse.note(submission, pool.repeatable.get(submission.id))
                verdicts[verdict.id] = verdict
                if cores > 1:  # On one core, pages are quicker in one go at the end.
                    publisher.add(verdict)
                advance()
        warnings = dict.fromkeys([*(reuse.warnings if reuse else ()), *pool.warnings])
        results = Results(
            exercise=task.name,
            title=task.title,
            grades=tuple(verdicts[submission.id] for submission in submissions),
            is_class=taken.is_class,
            strays=taken.strays,
            ledger=taken.ledger,
            warnings=(*taken.warnings, *warnings, *[RUNS_TOGETHER] * task.runs_together),
        )
        return publisher.finish(results, taken.versions)


def _last_exercise(out: PathLike | None, candidates: list[Exercise]) -> Exercise | None:
    name = exercise_in(Path(out)) if out else ""
    return next((each for each in candidates if each.name == name), None)


def _opened(stack: ExitStack, out: Path) -> "OutputFolder":
    from autograder.results.reports.folder import OutputFolder

    return stack.enter_context(OutputFolder(out))


def _reuse(folder: "OutputFolder", exercise: Exercise, fresh: bool) -> "Reuse":
    from autograder.judging.conditions import exercise_version, grader_version
    from autograder.results.publishing.verdict_reuse import Reuse

    return Reuse(folder, exercise_version(exercise), grader_version(), fresh)


def _paths(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    return [Path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def find_reassignments(source: str) -> tuple[Finding, ...]:
    """Where a piece of Python source breaks the no-reassignment rule."""
    from autograder.rules import reassignment

    parsed = parse(SourceFile("code.py", source))
    if parsed.broken:
        first = parsed.broken[0]
        raise UsageError(f"Line {first.line} has a syntax error: {first.message}.")
    return reassignment.check([parsed]).findings
