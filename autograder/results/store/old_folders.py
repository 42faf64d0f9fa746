"""Convert a results folder from version 1.0 or 1.1. Only this module knows their files."""

import json
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import MsgspecError, convert

from autograder.base.errors import UsageError
from autograder.base.input_ledger import InputLedger, Question
from autograder.base.ledger import digest_of, parse_ledger
from autograder.base.output_names import RESULTS, STATE, inside
from autograder.base.phrases import listing
from autograder.base.records import Cell, Grade, Results, SourceFile, Submission
from autograder.base.stamps import entries_under, stamp_of
from autograder.exercise.model import Criterion
from autograder.results.overrides.mark import Mark, code_version
from autograder.results.reports.results_file import read_results
from autograder.results.similarity.matches import SimilarCode
from autograder.results.store.database import Store, Transaction
from autograder.results.store.decisions import Imported, SavedAnswer
from autograder.results.store.encoding import decode, encode
from autograder.results.store.history import put_step
from autograder.results.store.options import Options
from autograder.results.store.run import DOWNLOAD, Batch, Run, Verdict
from autograder.results.store.saved_runs import put_run

_MARKS, _ANSWERS, _RUN = "marks.db", "review-answers.json", f"{STATE}/run"
_BACKUP = f"{STATE}/version-1.1"
_LABEL = "A change made with version 1.1"
_NO_FILES = code_version(Submission("", ""))  # Version 1.1 gave such a hand-in no version.
# Version 1.1 stored no data files, so code that names one cannot be judged again.
_NAMES_A_FILE = re.compile(r"\w\.(?!py\b)[A-Za-z]\w{0,4}['\"]")
_FAULTS = (OSError, ValueError, LookupError, TypeError, sqlite3.Error, MsgspecError, UsageError)


def import_old_folder(out: Path, store: Store) -> None:
    """Call it with the folder locked, if it has no store. It does nothing to an empty folder."""
    old = [name for name in (_MARKS, _ANSWERS, _RUN) if (out / name).exists()]
    results = None
    with suppress(UsageError):  # An unreadable results.json is reported later in the run.
        results = read_results(out / RESULTS)
    if not (old or results):
        return
    with store.writing() as records:
        at_fault = _ANSWERS
        try:
            answers = _answers(out / _ANSWERS) if _ANSWERS in old else {}
            at_fault = _MARKS
            steps, marked = _put_marks(records, out / _MARKS, results)
            at_fault = _RUN
            run = _stored_run(out) if _RUN in old else results and _from_results(results, marked)
        except _FAULTS as error:
            raise UsageError(
                f"{out / at_fault} is damaged: put a backup in its place, or move it away."
            ) from error
        for exercise, saved in answers.items():
            put_step(records, exercise, steps[exercise] + 1, _LABEL, saved, can_undo=False)
        if run:
            put_run(records, _with_answers(run, answers.get(run.exercise, [])))
    for name in old:  # Or they would be converted again if the store were ever moved away.
        (out / _BACKUP).mkdir(exist_ok=True)
        with suppress(OSError):
            (out / name).replace(out / _BACKUP / Path(name).name)


def _answers(path: Path) -> dict[str, list[SavedAnswer]]:
    """The answers by exercise. They are saved by path until a run ties them to the content."""
    answers = defaultdict(list)
    for each in json.loads(path.read_bytes()):
        saved = convert({**each, "about": each["path"]}, SavedAnswer)
        answers[convert(each["exercise"], str)].append(saved)
    return answers


def _put_marks(
    records: Transaction, path: Path, results: Results | None
) -> tuple[Counter[str], dict[object, Mark]]:
    """Returns how many steps each exercise has, and every mark that was ever made."""
    steps, marks = Counter[str](), dict[object, Mark]()
    if not path.exists():
        return steps, marks
    unjudged = {each.id for each in results.grades if each.problem} if results else ()

    def read(text: str) -> Mark:
        mark = decode(text.encode(), Mark)
        is_for_no_files = mark.student in unjudged and not mark.code_version
        return replace(mark, code_version=_NO_FILES) if is_for_no_files else mark

    with closing(sqlite3.connect(path)) as old:
        if not old.execute("SELECT 1 FROM sqlite_master").fetchone():
            return steps, marks
        for number, exercise, can_undo in old.execute("SELECT * FROM actions ORDER BY number"):
            rows = old.execute("SELECT key, mark FROM marks WHERE action = ?", (number,)).fetchall()
            made = {(exercise, key): read(text) for key, text in rows if text}
            gone = (marks.get((exercise, key)) for key, text in rows if not text)
            marks |= made
            steps[exercise] += 1
            changes = (made.values(), filter(None, gone))
            put_step(records, exercise, steps[exercise], _LABEL, *changes, bool(can_undo))
        for exercise, text in old.execute("SELECT * FROM undecided ORDER BY rowid"):
            steps[exercise] += 1
            waiting = [Imported(read(text), waits=True)]
            put_step(records, exercise, steps[exercise], _LABEL, waiting, can_undo=False)
    return steps, marks


def _stored_run(out: Path) -> Run:
    written = parse_ledger((out / STATE / "written.json").read_bytes())

    def intact(name: str) -> Path:
        if digest_of(path := inside(out, f"{_RUN}/{name}")) != written[f"{_RUN}/{name}"]:
            raise ValueError(f"{name} is not as it was written")
        return path

    settings = json.loads(intact("run.json").read_bytes())
    verdicts, marks = read_results(intact("verdicts.json")), settings["overrides"]
    sources = list(dict.fromkeys(mark["source"] for mark in marks if mark["row"]))
    options = decode(encode({**settings["options"], "overrides": sources}), Options)
    stored = map(json.loads, intact("work.jsonl").read_bytes().splitlines())
    parts = {
        name: {"files": _files(files), "problem": problem, "doubt": doubt}
        for name, problem, doubt, files in stored
    }
    work = {
        g.id: Submission(g.id, g.student, origin=g.origin, **parts[g.id]) for g in verdicts.grades
    }
    incomplete = [n for n in work if any(_NAMES_A_FILE.search(f.text) for f in work[n].files)]
    run = _run_of(verdicts, work, [*settings["without_code"], *incomplete])
    reuse = json.loads(intact("reuse.json").read_bytes()) if f"{_RUN}/reuse.json" in written else ()
    tests = {name: exercise_version for name, _, exercise_version, _ in reuse}
    run = replace(
        run,
        verdicts={g.id: Verdict(g, tests.get(g.id, "")) for g in verdicts.grades},
        criteria=convert(settings["criteria"], tuple[Criterion, ...]),
        options=options,
        copies={n: intact(f"{n}/{p.name}").read_bytes() for n, p in options.course_files.items()},
        file_marks=convert(marks, tuple[Mark, ...]),
        versions={path: _files(each) for path, each in settings.get("versions", {}).items()},
        matches=tuple(
            convert([{"ids": ids, "score": score}, excerpts], SimilarCode)
            for (ids, score), excerpts in settings.get("matches", ())
        ),
    )
    return _in_batches(run, settings["options"]["calls"], out)


def _files(plain: Any) -> tuple[SourceFile, ...]:
    return tuple(SourceFile(name, text, tuple(Cell(*c) for c in at)) for name, text, at in plain)


def _in_batches(run: Run, calls: list[list[str]], out: Path) -> Run:
    """Tell the updates from the download, so that they stay through later runs."""
    updates = [path for call in calls if "--update" in call for path in _paths_in(call)]
    first = next((call for call in calls if "--update" not in call), [])
    paths, whole = _paths_in(first), run.batches[DOWNLOAD]
    # The ledger lists the download's students by id, and then those of each update.
    listed, stems = run.ledger.work, {path.stem for path in updates}
    order = [each.submission.casefold() for each in listed]
    end = next((at for at in range(1, len(order)) if order[at] < order[at - 1]), len(order) - 1)
    updated = {
        each.submission
        for at, each in enumerate(listed if updates else ())
        if at >= end or each.submission in stems or any((p / each.path).exists() for p in updates)
    }
    written = (out / _RUN / "run.json").stat().st_mtime_ns
    times = [status.st_mtime_ns for _, status in entries_under(paths, [out])]
    download = replace(
        whole,
        paths=paths,
        take_as="single" if "--single" in first else "class" if "--class" in first else None,
        stamp=stamp_of(paths, [out, *run.options.files]) if times and max(times) <= written else "",
        work={name: work for name, work in whole.work.items() if name not in updated},
        versions=run.versions,
    )
    if not updated:
        return replace(run, batches={DOWNLOAD: download})
    work = {name: whole.work[name] for name in sorted(updated)}
    ledger = InputLedger(tuple(each for each in listed if each.submission in updated))
    update = Batch(tuple(updates), work=work, ledger=ledger, incomplete=whole.incomplete)
    counts = {name: int(name in updated) for name in run.counts}
    return replace(run, batches={DOWNLOAD: download, 1: update}, counts=counts)


def _paths_in(call: list[str]) -> tuple[Path, ...]:
    return tuple(Path(word) for word in call if not word.startswith("--"))


def _from_results(results: Results, marked: dict[object, Mark]) -> Run:
    """Rebuild as much of a run as possible from results.json alone."""
    criteria = tuple(
        Criterion(
            each.id,
            each.title,
            "manual" if each.is_manual else "suite",
            is_bonus=each.is_bonus,
            points=each.points_possible,
            is_partial=each.is_partial,
        )
        for grade in results.grades[:1]
        for each in grade.criteria
    )
    in_history = {mark.key for mark in marked.values()}
    marks = tuple(m for g in results.grades for m in _marks_in(g) if m.key not in in_history)
    if results.uploads:  # Its warnings may be about the gradebook too.
        lost = "This folder has no copy of a gradebook: if you used one, pass --gradebook again."
        results = replace(results, warnings=(lost,))
    verdicts = replace(results, grades=tuple(map(_unmarked, results.grades)))
    work = {g.id: Submission(g.id, g.student, origin=g.origin) for g in results.grades}
    return replace(_run_of(verdicts, work, list(work)), criteria=criteria, file_marks=marks)


def _run_of(verdicts: Results, work: dict[str, Submission], incomplete: list[str]) -> Run:
    questions = tuple(
        replace(each, key=each.key or each.path) for each in verdicts.ledger.questions
    )
    ledger, warnings = replace(verdicts.ledger, questions=questions), verdicts.warnings
    if incomplete:
        warnings += (
            f"The folder has not kept all the files of {listing(incomplete)}."
            " Their grades stay as they are until you run `grade` on their files again.",
        )
    batch = Batch(work=work, is_class=verdicts.is_class, ledger=ledger, warnings=warnings)
    return Run(
        verdicts.exercise,
        verdicts.title,
        batches={DOWNLOAD: replace(batch, incomplete=tuple(incomplete))},
        counts=dict.fromkeys(work, DOWNLOAD),
        ledger=ledger,
        verdicts={grade.id: Verdict(grade) for grade in verdicts.grades},
        warnings=warnings,
    )


def _with_answers(run: Run, answers: list[SavedAnswer]) -> Run:
    """An answer whose question is still open has not been applied yet."""
    still_open = {(each.path, each.message) for each in run.ledger.questions}
    applied = [each for each in answers if (each.path, each.question) not in still_open]
    ledger = replace(run.ledger, answered=tuple(map(_question_of, applied)))
    batches = {**run.batches, DOWNLOAD: replace(run.batches[DOWNLOAD], ledger=ledger)}
    return replace(
        run, ledger=ledger, batches=batches, answers={a.about: a.answer for a in applied}
    )


def _question_of(saved: SavedAnswer) -> Question:
    answer = saved.answer
    return Question(
        "which_version" if answer.action == "grade_version" else "which_student",
        saved.path,
        saved.question,
        (answer,),
        key=saved.about,
        answer=answer,
    )


def _marks_in(grade: Grade) -> Iterator[Mark]:
    source = "the earlier run"
    for each in grade.criteria:
        if override := each.override:
            decision = (each.earned, override.points, override.reason)
            yield Mark(grade.id, each.id, *decision, out_of=each.points_possible, source=source)
    for comment in grade.comments:
        place = (comment.file, comment.line)
        yield Mark(grade.id, comment.criterion, None, None, comment.text, *place, source=source)


def _unmarked(grade: Grade) -> Grade:
    criteria = tuple(
        replace(each, earned=each.override.was_earned, override=None) if each.override else each
        for each in grade.criteria
    )
    return replace(grade, criteria=criteria, comments=())
