"""The options and files that a results folder remembers from its earlier runs."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.output_names import STORE
from autograder.base.phrases import counted, listing, number
from autograder.grading.request import Request
from autograder.results.store.decisions import SavedAnswer
from autograder.results.store.history import History
from autograder.results.store.run import DOWNLOAD, Run

_LARGEST_COPY = 20 * 2**20  # The reader of each kind of file refuses a larger one.


def with_moved_paths(run: Run, out: Path | None) -> Run:
    """If the results were moved or copied along with the instructor's files, use the new paths."""
    old, new = run.folder, out and out.resolve()
    if not (old and new) or old == new:
        return replace(run, folder=new)
    moved, is_copy = {}, os.path.exists(old / STORE)
    for path in filter(None, (run.options.kit, *run.options.files)):
        with suppress(ValueError):  # It is on another drive.
            beside = Path(os.path.normpath(new / os.path.relpath(path, old)))
            if beside.exists() and (is_copy or not path.exists()):
                moved[path] = beside.resolve()
    sources = {str(path): str(beside) for path, beside in moved.items()}
    return replace(
        run,
        folder=new,
        options=run.options.with_paths(lambda path: moved.get(path, path)),
        rewritten=tuple(moved.get(path, path) for path in run.rewritten),
        file_marks=tuple(
            replace(m, source=sources.get(m.source, m.source)) for m in run.file_marks
        ),
    )


def with_options(request: Request, earlier: Run) -> Run:
    """The remembered options, updated by this call's. Their files are read again if they exist."""
    given = request.options.absolute()
    options = given.over(earlier.options.without(request.forget))
    if (options.column or options.bonus_worth) and not options.gradebook:
        raise UsageError("--column and --bonus-worth apply only together with --gradebook.")
    copies, remembered = {}, set(options.files).difference(given.files)
    rewritten = tuple(path for path in earlier.rewritten if path in remembered)
    for name, path in options.course_files.items():
        if path in rewritten:
            copies[name] = earlier.copies[name]
        elif path.is_file() and path.stat().st_size <= _LARGEST_COPY:
            with suppress(OSError):  # The error is reported later, when the file is parsed.
                copies[name] = path.read_bytes()
        elif name in earlier.copies and not (name in given.course_files or path.exists()):
            copies[name] = earlier.copies[name]
    return replace(earlier, options=options, copies=copies, rewritten=rewritten)


def with_rewritten_files(request: Request, run: Run, others: Iterable[Run]) -> Iterator[Run]:
    """The other exercises whose `policy.toml`, say, has been rewritten for this one."""
    given = request.options.absolute()
    if not any(each.origin.site == "moodle" for each in run.work.values()):
        given = replace(given, gradebook=None)  # Unlike a worksheet, a newer export serves all.
    for other in (each for each in others if each.exercise != run.exercise):
        shared = set(given.files).intersection(other.options.files).difference(other.rewritten)
        if paths := sorted(p for p in shared if _read_from(p, run) != _read_from(p, other)):
            yield replace(other, rewritten=(*other.rewritten, *paths))


def _read_from(path: Path, run: Run) -> list[object]:
    copies = (run.copies.get(n) for n, each in run.options.course_files.items() if each == path)
    return [*copies, *(mark for mark in run.file_marks if mark.source == str(path))]


def flags(request: Request, run: Run) -> Iterator[str]:
    """The remembered options that apply to this call."""
    given, options = request.options.absolute(), run.options
    files = [*(("overrides", path) for path in options.overrides), *options.course_files.items()]
    for name, path in (each for each in files if each[1] not in given.files):
        fate = "was rewritten for another exercise" if path in run.rewritten else "is gone"
        is_copy = path in run.rewritten or not path.exists()
        yield f"--{name} {path.name}" + f" (it {fate}, so the stored copy is used)" * is_copy
    if options.column and not given.column:
        yield f"--column {options.column}"
    if options.bonus_worth and given.bonus_worth is None:
        yield f"--bonus-worth {number(options.bonus_worth)}"
    for name, points in options.points.items():
        if name not in given.points:
            yield f"--points {name}={number(points)}"
    yield from (f"--drop {name}" for name in options.drop if name not in given.drop)
    newest = max(run.batches) if request.is_update else DOWNLOAD
    if ids := [name for name, at in run.counts.items() if at not in (DOWNLOAD, newest)]:
        yield f"{counted(len(ids), 'update')} ({listing(ids)})"


def tie_answers_to_content(history: History, run: Run) -> None:
    """Version 1.1 saved answers by path. Save each under the content now found at that path."""
    by_path = {each.path: each for each in run.ledger.answered if each.key != each.path}
    loose = [a for a in history.current(SavedAnswer) if a.about == a.path and a.path in by_path]
    if loose:
        tied = [replace(each, about=by_path[each.path].key) for each in loose]
        history.save("Answers tied to their content", tied, loose, can_undo=False)
