"""A download replaces the last one. An update is added, and stays through later downloads."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.name_folding import words
from autograder.base.records import Submission
from autograder.grading.changed_ids import possible_ids
from autograder.results.overrides.mark import code_version
from autograder.results.people.students import StudentFinder
from autograder.results.store.run import DOWNLOAD, Batch, Run


def with_download(run: Run, download: Batch) -> Run:
    last = run.batches.get(DOWNLOAD, Batch())
    is_unchanged = last.stamp == download.stamp
    batches = {DOWNLOAD: replace(download, read_at=last.read_at) if is_unchanged else download}
    # In another class, even the same name and code (say, the stub) may be another student's.
    gone, new = last.work.keys() - download.work.keys(), download.work.keys() - last.work.keys()
    is_another_class = gone and 2 * len(new) >= len(download.work)
    for number, update in run.batches.items():
        if number == DOWNLOAD:
            continue
        update = _under_the_downloads_ids(update, download)
        # What an update read from the student's place in the download has just been read again.
        work = {n: w for n, w in update.work.items() if not _is_own_place(update, download, n)}
        # Version 1.1 did not record what an update replaced, but an unchanged download shows it.
        noted = {n: _version(download, n) * is_unchanged for n in work} | {**update.replaces}
        if is_another_class:
            noted |= {name: "" for name, each in work.items() if not each.origin.site_id}
        if work or update.ledger.questions or update.ledger.answered:
            batches[number] = replace(update, work=work, replaces=noted)
    return replace(run, batches=batches)


def with_update(run: Run, update: Batch, number: int | None = None) -> Run:
    """Add an update. Give its `number` to replace it after it was read with new answers."""
    known, number = run.batches, number or max(run.batches) + 1
    before = {at: batch for at, batch in known.items() if at < number}
    present = {name: work for batch in before.values() for name, work in batch.work.items()}
    download, untimed = known[DOWNLOAD], {*update.untimed}
    for name, new in update.work.items():
        if name not in present or new.origin.site or _is_own_place(update, download, name):
            continue
        last = next(batch for batch in reversed(before.values()) if name in batch.work)
        if code_version(new) != code_version(present[name]) or name in last.untimed:
            untimed.add(name)
    work = {
        each.id: each
        for each in _matched_to_students([*update.work.values()], present, run.exercise)
    }
    replaces = {name: _version(download, name) for name in work} | {**update.replaces}
    update = replace(update, work=work, replaces=replaces, untimed=tuple(sorted(untimed)))
    others = {
        at: b for at, b in known.items() if at in (DOWNLOAD, number) or b.stamp != update.stamp
    }
    return replace(run, batches={**others, number: update})


def _under_the_downloads_ids(update: Batch, download: Batch) -> Batch:
    """A student who sent work by email may be in the download by now, under another id."""
    work, untimed = dict(update.work), update.untimed
    others = [each for name, each in download.work.items() if name not in work]
    absent = [each for name, each in work.items() if name not in download.work]
    names = StudentFinder(others if absent else ())
    for each in absent:
        ids = [name for name in possible_ids(each, others, names) if name not in work]
        if ids[1:]:  # Of namesakes, it is the one whose work it replaced.
            ids = [n for n in ids if _version(download, n) == update.replaces.get(each.id)]
        if len(ids) == 1 and each.origin.site != "moodle":
            new = download.work[ids[0]]
            work[new.id] = replace(_in_place_of(new, work.pop(each.id)), id=new.id)
            untimed = tuple(new.id if name == each.id else name for name in untimed)
    return replace(update, work=work, untimed=untimed)


def _version(download: Batch, name: str) -> str:
    return code_version(download.work[name]) if name in download.work else ""


def _is_own_place(update: Batch, download: Batch, name: str) -> bool:
    """Whether the update was read from where the download has this student's work."""
    inner = next((each.path for each in download.ledger.work if each.submission == name), None)
    if inner is None or not download.paths:
        return False
    root = download.paths[0]
    if download.paths[1:] or root.name == inner:
        root = Path(*os.path.commonprefix([path.parent.parts for path in download.paths]))
    place = root / inner
    return any(place.is_relative_to(path) or path.is_relative_to(place) for path in update.paths)


def _matched_to_students(
    submissions: Sequence[Submission], present: Mapping[str, Submission], exercise: str
) -> Iterator[Submission]:
    """New work replaces the work with the same id. A name that is merely similar is refused."""
    ids = {submission.id for submission in submissions}
    others = [known for known in present.values() if known.id not in ids]
    students = StudentFinder(others)
    modules = {file.path for known in others for file in known.files}
    for new in submissions:
        if old := present.get(new.id):
            _refuse_a_namesake(new, others)
            yield _in_place_of(old, new)
            continue
        if new.origin.site_id:  # It tells namesakes apart, and stays when a name changes.
            alike = possible_ids(new, others, students)
            alike += [n for n in students.called(new.student) if not present[n].origin.site_id]
        else:
            alike = [each for part in _parts(new.student) for each in students.called(part)]
        if alike or new.id == exercise or f"{new.id}.py" in modules:
            who = " or ".join([*dict.fromkeys(alike)][:10]) or "a student's name"
            raise UsageError(
                f"--update cannot tell whether {new.student} is {who}. Rename the file or folder"
                " to the student's id in grades.csv. Give a new student a distinct name."
            )
        yield new


def _in_place_of(old: Submission, new: Submission) -> Submission:
    """Emailed work keeps the id, name and course-site details of the work that it replaces."""
    is_plain = old.origin.site and not new.origin.site
    return replace(new, id=old.id, student=old.student, origin=old.origin) if is_plain else new


def _refuse_a_namesake(new: Submission, others: Iterable[Submission]) -> None:
    """Without site ids, only their paths tell two Adas apart, and an update has another path."""
    for other in () if new.origin.site_id else others:
        is_marked_id = other.id.rpartition("-")[0] == new.id and not other.origin.site_id
        if is_marked_id and other.student == new.student:
            raise UsageError(
                f"--update cannot tell whether {new.student} is {new.id} or {other.id}: put the"
                " work in its place in the class, and grade everyone, without --update."
            )


def _parts(name: str) -> list[str]:
    """A name, and each start and end of it: `bob (1)` and `folds_bob` may both be Bob's."""
    parts = words(name)
    cuts = (part for at in range(1, len(parts)) for part in (parts[:at], parts[at:]))
    return [name, *map(" ".join, cuts)]
