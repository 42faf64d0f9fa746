"""The whole job, from paths to results."""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from autograder import intake
from autograder.base.console import say
from autograder.base.errors import UsageError
from autograder.base.records import Finding, Results, SourceFile
from autograder.exercise.kit import Kit
from autograder.judging.pool import Pool, all_cores
from autograder.results.overrides import read_overrides
from autograder.results.reports.progress import progress
from autograder.rules import reassignment
from autograder.source.pieces import parse

if TYPE_CHECKING:
    from autograder.results.gradebooks import Gradebook
    from autograder.results.reports.folder import OutputFolder

PathLike = str | os.PathLike[str]


def grade(
    paths: PathLike | Iterable[PathLike],
    exercise: str | None = None,
    *,
    out: PathLike | None = None,
    jobs: int | None = None,
    kit: PathLike | None = None,
    take_as: Literal["single", "class"] | None = None,
    overrides: PathLike | None = None,
    gradebook: PathLike | None = None,
    column: str | None = None,
    bonus_worth: float = 0.0,
    show_progress: bool = False,
) -> Results:
    """Grade one submission or a class. Files are written only if `out` names a folder.

    The options are those of the `grade` command. A wrong call raises `UsageError`.
    """
    sources = [Path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    if jobs is not None and jobs < 1:
        raise UsageError("--jobs must be 1 or more.")
    if take_as not in (None, "single", "class"):
        raise UsageError(f'take_as must be "single", "class" or None, not {take_as!r}.')
    if gradebook and not out:
        raise UsageError("A gradebook needs an output folder for its filled-in copy.")
    if (column or bonus_worth) and not gradebook:
        raise UsageError("--column and --bonus-worth apply only together with --gradebook.")
    chosen_kit = Kit.at(kit)
    candidates = [chosen_kit.exercise(exercise)] if exercise else chosen_kit.exercises()
    own_files = [Path(path) for path in (out, overrides, gradebook) if path]
    taken = intake.read(sources, candidates, take_as=take_as, leave_out=own_files)
    submissions, task = taken.submissions, taken.exercise
    jobs = min(jobs or all_cores(), len(submissions))

    with Pool(task, jobs, [*sources, *own_files]) as pool, ExitStack() as stack:
        from autograder.results.reports.folder import (
            OutputFolder,  # Slow, so while the workers start.
        )

        corrections = read_overrides(Path(overrides), submissions, task) if overrides else None
        book = None
        if gradebook:
            from autograder.results.gradebooks import open_gradebook

            book = open_gradebook(
                Path(gradebook), task, submissions, column=column, bonus_worth=bonus_worth
            )
        folder = stack.enter_context(OutputFolder(Path(out))) if out else None
        if show_progress:
            say(taken.description)
        grades = {}
        with progress(len(submissions) if show_progress else 0) as advance:
            for submission, judged in pool.grade(submissions):
                grades[judged.id] = corrections.apply(judged) if corrections else judged
                if folder:
                    folder.add_feedback(grades[judged.id], submission, task.title)
                advance()
        results = Results(
            exercise=task.name,
            title=task.title,
            grades=tuple(grades[submission.id] for submission in submissions),
            is_class=taken.is_class,
            strays=taken.strays,
            warnings=tuple(pool.warnings),
        )
        return folder.commit(_with_uploads(results, book, folder)) if folder else results


def _with_uploads(results: Results, book: "Gradebook | None", folder: "OutputFolder") -> Results:
    """Add the files that go back to the course site."""
    files: tuple[tuple[str, bytes], ...] = ()
    if book:
        filled = book.fill(results.grades, folder.feedback_page)
        files, warnings = filled.files, (*results.warnings, *filled.warnings)
        results = replace(results, warnings=warnings, gradebook_has_gaps=filled.needs_attention)
    elif any(each.origin.site == "moodle" for each in results.grades):
        from autograder.results.gradebooks import feedback_zip

        if upload := feedback_zip(results.grades, folder.feedback_page):
            files = (upload,)
    for name, content in files:
        folder.add_file(name, content)
    return replace(results, uploads=tuple(name for name, _ in files))


def find_reassignments(source: str) -> tuple[Finding, ...]:
    """Where a piece of Python source breaks the no-reassignment rule."""
    parsed = parse(SourceFile("code.py", source))
    if parsed.broken:
        first = parsed.broken[0]
        raise UsageError(f"Line {first.line} has a syntax error: {first.message}.")
    return reassignment.check([parsed]).findings
