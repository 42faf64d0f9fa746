"""Write a term's folder: `term.html`, `term.csv`, the students' pages and the gradebook."""

import csv
import io
import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timezone
from functools import partial
from pathlib import Path
from statistics import fmean, median
from urllib.parse import quote

import filelock

from autograder.base.errors import UsageError
from autograder.base.ledger import digest, digest_of
from autograder.base.output_names import RESULTS, STATE, TERM_PAGE, inside
from autograder.base.phrases import number
from autograder.results.policy.local_times import written
from autograder.results.reports.pages import TEMPLATES, page
from autograder.results.reports.results_file import read_results
from autograder.results.reports.spreadsheet import formula_safe
from autograder.results.store.database import Store
from autograder.term import overview
from autograder.term.deadlines import NEVER
from autograder.term.running import Term
from autograder.term.term_file import Homework, TermFile
from autograder.term.totals import Score

TERM_TABLE, STUDENTS = "term.csv", "students"
_LAST_FOLDER = ".results-folder"
_CELLS = {"missing": "missing", "excused": "excused", "waiting": "", "upcoming": ""}


@contextmanager
def locked(out: Path, file: TermFile) -> Iterator[None]:
    """Lock the term's folder, after checking that it holds nothing that a term would overwrite."""
    if (out / RESULTS).exists():
        raise UsageError(
            f"{out} holds the results of a single homework. Use another folder, as in `--out term`."
            f" To keep their marks, first move {out} to term/{read_results(out).exercise}."
        )
    earlier = term_file_of(out)
    if earlier and earlier.exists() and earlier != file.path.resolve():
        raise UsageError(f"{out} holds another term, that of {earlier}: choose another --out.")
    if file.gradebook and file.gradebook.resolve().parent == out.resolve():
        raise UsageError(f"Move {file.gradebook} out of {out}, where its filled-in copy goes.")
    (out / STATE).mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(out / STATE / "term.lock", timeout=0).acquire()
    except filelock.Timeout:
        raise UsageError(f"Another run is writing to {out}: wait for it to end.") from None
    with lock:
        yield


def term_file_of(out: Path) -> Path | None:
    """The file that a term's folder was made from."""
    path = Store(out).get("", "term_file", str).get("") if (out / TERM_PAGE).exists() else None
    return Path(os.path.normpath(out.resolve() / path)) if path else None


def last_folder(file: TermFile) -> Path | None:
    """Where a term from Canvas was last graded, so that `grade post` does not start afresh."""
    note = file.fetched / _LAST_FOLDER
    folder = note.exists() and Path(os.fsdecode(note.read_bytes()))
    return folder if folder and term_file_of(folder) == file.path.resolve() else None


def write(term: Term) -> None:
    out, store = term.out, Store(term.out)
    before = store.get("", "term_output", str)
    files = {name: text.encode() for name, text in _pages(term)}
    files |= {TERM_TABLE: _table(term).encode("utf-8-sig"), **term.uploads}
    digests = {name: digest(content) for name, content in files.items()}
    (out / STUDENTS).mkdir(exist_ok=True)
    for name in dict.fromkeys([*files, *before]):
        path = inside(out, name)
        present = digest_of(path)
        if present == digests.get(name):
            continue
        if present and present != before.get(name):
            term.notes.append(f"{name} had been edited, and is kept as {_set_aside(path)}.")
        if name in files:
            (unfinished := out / STATE / "unfinished").write_bytes(files[name])
            unfinished.replace(path)
        else:
            path.unlink(missing_ok=True)
    if digests != before:
        store.put("", "term_output", dict.fromkeys(before, "") | digests)
    source = str(term.file.path.resolve())
    with suppress(ValueError):  # Relative where it can be, so that both may move together.
        source = os.path.relpath(source, out.resolve())
    store.put("", "term_file", {"": source})
    if term.indexes:
        (term.file.fetched / _LAST_FOLDER).write_bytes(os.fsencode(out.resolve()))


def _set_aside(path: Path) -> str:
    copies = (path.with_stem(f"{path.stem}.edited-{count}") for count in itertools.count(1))
    return path.rename(next(each for each in copies if not os.path.lexists(each))).name


def _table(term: Term) -> str:
    def cell(score: Score) -> str:
        return _CELLS.get(score.state, number(score.percent))

    writer = csv.writer(text := io.StringIO())
    names = (formula_safe(each.name) for each in term.file.homeworks)
    writer.writerow(["id", *names, "slip_days_used", "total", "name", "section", "dropped"])
    for each in term.standings:
        student, total = each.student, "" if each.total is None else number(each.total)
        dropped = " ".join(score.homework.name for score in each.scores if score.is_dropped)
        about = map(formula_safe, (student.name, student.person.section, dropped))
        scores = map(cell, each.scores)
        writer.writerow([formula_safe(student.id), *scores, each.slip_days_used, total, *about])
    return text.getvalue()


def _pages(term: Term) -> Iterator[tuple[str, str]]:
    render = partial(page, term=term, quote=_quoted, when=_when)
    for standing in term.standings:
        heading = f"{standing.student.name}: the term so far"
        body = render("term_student", heading, standing=standing)
        yield f"{STUDENTS}/{standing.student.id}.html", body
    summaries = list(overview.by_homework(term))
    body = render(
        "term",
        "Term report",
        script=(TEMPLATES / "report.js").read_text(encoding="utf-8"),
        styles=["report"],
        waiting=list(overview.waiting(term)),
        behind=overview.falling_behind(term, summaries),
        summaries=summaries,
        mistakes=overview.recurring_mistakes(term),
        totals=[each.total for each in term.standings if each.total is not None],
        mean=fmean,
        median=median,
    )
    yield TERM_PAGE, body


def _quoted(name: str) -> str:
    return quote(name, errors="replace")


def _when(time: datetime | None, homework: Homework) -> str:
    return written(time, homework.rules.zone or timezone.utc) if time and time < NEVER else ""
