"""Read overrides files into marks, finding the student and criterion of each row."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.name_folding import plain_id
from autograder.base.records import Submission
from autograder.exercise.model import Exercise
from autograder.results.instructor_table import BadRow, complaints_about
from autograder.results.overrides.applying import Overrides
from autograder.results.overrides.mark import Mark
from autograder.results.overrides.rows import number_in, read_rows, yes_or_no
from autograder.results.people.students import StudentFinder, one_id, quoted


def read_overrides(
    paths: Sequence[Path],
    submissions: Iterable[Submission],
    exercise: Exercise,
    former: Iterable[Submission] = (),
) -> Overrides:
    """The rows of all the files. Any that is unclear, or contradicts another, is refused."""
    students = StudentFinder(submissions, former)
    sources = {path: str(path.resolve()) for path in paths}
    worth = {each.id: each.points for each in exercise.criteria}
    marks: list[Mark] = []
    firsts: dict[tuple[str | int, ...], tuple[Path, Mark]] = {}

    def take(path: Path, row: int, cells: Mapping[str, str]) -> None:
        mark = _mark(students.find(cells["student"], by_member=False), cells, exercise, worth)
        marks.append(mark := replace(mark, source=sources[path], row=row))
        other, first = firsts.setdefault(mark.key, (path, mark))
        if first.decision(mark.out_of) != mark.decision(mark.out_of):
            where = f"row {first.row}" + f" of {other}" * (other != path)
            raise BadRow(f"contradicts {where} about {mark.criterion} of {mark.student}")

    complaints = [complaints_about(path, read_rows(path), partial(take, path)) for path in sources]
    if any(complaints):
        raise UsageError(" ".join(filter(None, complaints)))
    return Overrides(marks, worth)


def _mark(
    student: str, cells: Mapping[str, str], exercise: Exercise, worth: Mapping[str, float]
) -> Mark:
    earned, points = yes_or_no(cells["earned"]), number_in(cells["points"])
    line = number_in(cells["line"] or "0")
    is_comment = cells["reason"] and not (cells["earned"] or cells["points"])
    criterion = cells["criterion"]
    if criterion or not is_comment:
        criterion = one_id(criterion, worth, partial(_criteria_called, exercise), "criterion")
    most = worth.get(criterion, 0.0)
    if earned is None and (cells["earned"] or not (cells["points"] or is_comment)):
        written = quoted(cells["earned"]) if cells["earned"] else "nothing"
        raise BadRow(f"has {written} under earned, not yes or no")
    if cells["points"] and (points is None or points > most):
        raise BadRow(f"has {quoted(cells['points'])} under points, not a number from 0 to {most:g}")
    if line is None or not line.is_integer():
        raise BadRow(f"has {quoted(cells['line'])} under line, not a line number")
    reason, file, code = cells["reason"], cells["file"], (cells["code_version"], cells["line_text"])
    return Mark(student, criterion, earned, points, reason, file, int(line), most, *code)


def _criteria_called(exercise: Exercise, name: str) -> list[str]:
    return sorted(
        each.id
        for each in exercise.criteria
        for names in [(each.id, each.title, each.task, each.task and f"task {each.task}")]
        if _loose(name) in map(_loose, filter(None, names))
    )


@lru_cache
def _loose(name: str) -> str:
    """Without letter case, spacing, and the leading zeros that a spreadsheet drops."""
    words = unicodedata.normalize("NFKC", name).casefold().replace("’", "'").replace("_", " ")
    return plain_id(" ".join(words.removeprefix("'").split()))
