"""Add the marks of an assistant's overrides file to those of the folder."""

import re
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.records import CriterionResult
from autograder.results.overrides.mark import Mark
from autograder.results.overrides.override_files import read_overrides
from autograder.results.review.marked_class import MarkedClass, key_for
from autograder.results.store.decisions import Imported


@dataclass(slots=True)
class Import:
    new: list[Mark] = field(default_factory=list)
    rows: list[Imported] = field(default_factory=list)  # Those that no earlier import had.
    reworded: list[Mark] = field(default_factory=list)  # Comments that new ones replace.
    known: int = 0


def read_import(marked: MarkedClass, files: Iterable[tuple[str, bytes]]) -> Import:
    """`files` are names with contents. No mark of the folder or of an earlier file is replaced."""
    found, history = Import(), marked.marking.history
    present = {mark.key: mark for mark in (*marked.marking.run.file_marks, *history.current(Mark))}
    seen = {each.key for each in history.current(Imported)}
    # An assistant's copy of the folder may still have a comment that was reworded here.
    removed = history.removed_keys()
    for name, content in files:
        marks = _marks_in(marked, name, content)
        withdrawn = [
            each
            for each in history.current(Mark)
            if each.is_comment and _sender(each.source) == _sender(name) and each not in marks
        ]
        for mark in marks:
            if (row := Imported(mark)).key in seen:
                found.known += 1
                continue
            seen.add(row.key)
            criterion, ours = marked.criteria.get(mark.criterion), present.get(mark.key)
            worth = criterion.points if criterion else mark.out_of
            differs = bool(ours and ours.decision(worth) != mark.decision(worth))
            found.rows.append(replace(row, waits=differs))
            if differs:
                continue
            if ours and mark.reason not in ("", ours.reason):
                mark = replace(mark, earned=None, points=None)  # They agree: keep both reasons.
            if mark.key in present or (mark.is_comment and mark.key in removed):
                found.known += 1
            else:
                present[mark.key] = mark
                found.new.append(mark)
                found.reworded += [old for old in withdrawn if old.key[:4] == mark.key[:4]]
    return found


def _sender(file_name: str) -> str:
    """A browser numbers a file that is downloaded again: `kim (1).csv`."""
    return re.sub(r" ?\(\d+\)", "", file_name)


def conflicts_of(marked: MarkedClass) -> dict[str, Mark]:
    """The imported marks that wait for a decision, by a key for forms."""
    return {
        key_for(str(Imported(mark).key)): mark
        for mark in (each.mark for each in marked.marking.history.current(Imported) if each.waits)
        if mark.student in marked.by_id and mark.criterion in marked.criteria
        if not _says_the_same(mark, marked.by_id[mark.student].results[mark.criterion])
    }


def _says_the_same(theirs: Mark, ours: CriterionResult) -> bool:
    """The folder's mark may have changed since the import."""
    agrees = theirs.decision(ours.points_possible) == (ours.earned, ours.points)
    return agrees and theirs.reason in ("", ours.override and ours.override.reason)


def _marks_in(marked: MarkedClass, name: str, content: bytes) -> list[Mark]:
    run = marked.marking.run
    students = [replace(each.work, people=each.grade.people) for each in marked.by_id.values()]
    rubric = replace(run.options, drop=()).weighted(run.rubric)
    with tempfile.TemporaryDirectory(prefix="grade-") as scratch:
        path = Path(scratch, "marks.csv")
        path.write_bytes(content)
        try:
            marks = read_overrides([path], students, rubric, run.former).marks
        except UsageError as error:
            raise UsageError(
                f"{str(error).replace(str(path), name)} Nothing was imported."
            ) from None
    work = {each.id: each for each in run.former} | run.work  # An export has those who left too.
    return [replace(mark, source=name).given_to(work[mark.student]) for mark in marks]
