"""The public functions: `grade` and `find_reassignments`."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

from autograder.base.console import say
from autograder.base.errors import UsageError
from autograder.base.records import Finding, Results, SourceFile
from autograder.grading.request import Request
from autograder.grading.steps import run_grading
from autograder.intake.wildcards import expand_wildcards
from autograder.results.reports.progress import progress
from autograder.results.store.options import Options
from autograder.source.pieces import parse

PathLike = str | os.PathLike[str]


def grade(
    paths: PathLike | Iterable[PathLike] = (),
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
    forget: str | Iterable[str] = (),
    update: bool = False,
    fresh: bool = False,
    show_progress: bool = False,
) -> Results:
    """Grade one submission or a class. Files are written only if `out` names a folder.

    With no paths, it regrades the work stored in `out`. The options match the `grade` command's.
    Bad arguments or input files raise `UsageError`.
    """
    options = Options(
        kit=Path(kit) if kit else None,
        overrides=tuple(_paths(overrides or ())),
        policy=Path(policy) if policy else None,
        people=Path(people) if people else None,
        gradebook=Path(gradebook) if gradebook else None,
        column=column,
        bonus_worth=bonus_worth,
        points=dict(points or {}),
        drop=_words(drop),
    )
    request = Request(
        paths=tuple(expand_wildcards(_paths(paths))),
        exercise=exercise,
        out=Path(out) if out else None,
        options=options,
        forget=_words(forget),
        take_as=take_as,
        is_update=update,
        is_fresh=fresh,
        jobs=jobs,
    )
    if not show_progress:
        return run_grading(request)
    with progress() as on_progress:
        return run_grading(request, say, on_progress)


def _words(words: str | Iterable[str]) -> tuple[str, ...]:
    return (words,) if isinstance(words, str) else tuple(words)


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
