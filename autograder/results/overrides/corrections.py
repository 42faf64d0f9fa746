"""Tell which student and criterion each row of the overrides files means."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.name_folding import plain_id
from autograder.base.phrases import suggestion
from autograder.base.records import Submission
from autograder.base.result_text import printable
from autograder.exercise.model import Exercise
from autograder.results.overrides.applying import Overrides
from autograder.results.overrides.mark import Mark
from autograder.results.overrides.rows import number_in, read_rows, yes_or_no
from autograder.results.people import Students, UnclearName

_MOST_COMPLAINTS = 50


class _BadRow(Exception):
    """The rest of a sentence that starts with the row's number."""


class _Criteria:
    """All that a row may call the criteria. An exact id always wins."""

    def __init__(self, names_by_id: Mapping[str, Iterable[str]]) -> None:
        self._ids = names_by_id.keys()
        self._loose: defaultdict[str, set[str]] = defaultdict(set)
        for key, names in names_by_id.items():
            for name in filter(None, (key, *names)):
                self._loose[_loose(name)].add(key)

    def find(self, name: str) -> str:
        if not name:
            raise _BadRow("names no criterion")
        # In grades.csv an apostrophe guards a name that looks like a formula.
        for exact in (name, name.removeprefix("'")):
            if exact in self._ids:
                return exact
        matches = sorted(self._loose.get(_loose(name), ()))
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise _BadRow(f"names {_quoted(name)}, which could be {' or '.join(matches[:10])}")
        near = suggestion(name[:80], self._ids)
        raise _BadRow(f"names {_quoted(name)}, which matches no criterion{near}")


def read_overrides(
    paths: Path | Sequence[Path], submissions: Iterable[Submission], exercise: Exercise
) -> Overrides:
    """The rows of all the files. Any that is unclear, or contradicts another, is refused."""
    students = Students(submissions)
    criteria = _Criteria(
        {
            each.id: (each.title, each.task, each.task and f"task {each.task}")
            for each in exercise.criteria
        },
    )
    worth = {each.id: each.points for each in exercise.criteria}
    marks: list[Mark] = []
    firsts: dict[tuple[str | int, ...], tuple[Path, Mark]] = {}
    sentences = []
    for path in [paths] if isinstance(paths, Path) else paths:
        complaints: list[str] = []
        source = str(path.resolve())
        for row, cells in read_rows(path):
            if len(complaints) == _MOST_COMPLAINTS:
                complaints.append("later rows were not checked")
                break
            try:
                student = students.find(cells["student"], by_member=False)
                mark = _mark(student, cells, criteria, worth)
                marks.append(mark := replace(mark, source=source, row=row))
                other, first = firsts.setdefault(mark.key, (path, mark))
                if first.decision(mark.out_of) != mark.decision(mark.out_of):
                    where = f"row {first.row}" + f" of {other}" * (other != path)
                    raise _BadRow(f"contradicts {where} about {mark.criterion} of {mark.student}")
            except (_BadRow, UnclearName) as complaint:
                complaints.append(f"row {row} {complaint}")
        if complaints:
            sentences.append(f"In {path}, {'; '.join(complaints)}.")
    if sentences:
        raise UsageError(" ".join(sentences))
    return Overrides(marks, worth)


def _mark(
    student: str, cells: Mapping[str, str], criteria: _Criteria, worth: Mapping[str, float]
) -> Mark:
    earned, points = yes_or_no(cells["earned"]), number_in(cells["points"])
    line = number_in(cells["line"] or "0")
    is_comment = cells["reason"] and not (cells["earned"] or cells["points"])
    criterion = "" if is_comment and not cells["criterion"] else criteria.find(cells["criterion"])
    most = worth.get(criterion, 0.0)
    if earned is None and (cells["earned"] or not (cells["points"] or is_comment)):
        written = _quoted(cells["earned"]) if cells["earned"] else "nothing"
        raise _BadRow(f"has {written} under earned, not yes or no")
    if cells["points"] and (points is None or points > most):
        raise _BadRow(
            f"has {_quoted(cells['points'])} under points, not a number from 0 to {most:g}"
        )
    if line is None or not line.is_integer():
        raise _BadRow(f"has {_quoted(cells['line'])} under line, not a line's number")
    reason, file, version = cells["reason"], cells["file"], cells["code_version"]
    return Mark(student, criterion, earned, points, reason, file, int(line), most, version)


def _quoted(cell: str) -> str:
    return f"`{printable(cell, 80)}`"


def _loose(name: str) -> str:
    """Without letter case, spacing, and the leading zeros that a spreadsheet drops."""
    words = unicodedata.normalize("NFKC", name).casefold().replace("’", "'").replace("_", " ")
    return plain_id(" ".join(words.removeprefix("'").split()))
