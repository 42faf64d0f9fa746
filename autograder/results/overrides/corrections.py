"""Tell which student and criterion each row means, and apply it to their grade."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.name_folding import plain_id
from autograder.base.phrases import suggestion
from autograder.base.records import CriterionResult, Grade, Override, Submission
from autograder.base.result_text import printable
from autograder.exercise.model import Exercise
from autograder.results.overrides.rows import read_rows, yes_or_no
from autograder.results.people import Students, UnclearName

_MOST_COMPLAINTS = 50


@dataclass(frozen=True, slots=True)
class Correction:
    earned: bool
    reason: str
    row: int


@dataclass(frozen=True, slots=True)
class Overrides:
    corrections: Mapping[tuple[str, str], Correction]  # By submission id and criterion id.

    def apply(self, grade: Grade) -> Grade:
        return replace(grade, criteria=tuple(self._applied(grade, each) for each in grade.criteria))

    def _applied(self, grade: Grade, result: CriterionResult) -> CriterionResult:
        correction = self.corrections.get((grade.id, result.id))
        if correction is None:
            return result
        was_earned = result.override.was_earned if result.override else result.earned
        override = Override(correction.reason, was_earned)
        return replace(result, earned=correction.earned, override=override)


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


def read_overrides(path: Path, submissions: Iterable[Submission], exercise: Exercise) -> Overrides:
    students = Students(submissions)
    criteria = _Criteria(
        {
            each.id: (each.title, each.task, each.task and f"task {each.task}")
            for each in exercise.criteria
        },
    )
    corrections: dict[tuple[str, str], Correction] = {}
    complaints: list[str] = []
    for number, (student, criterion, earned, reason) in read_rows(path):
        if len(complaints) == _MOST_COMPLAINTS:
            complaints.append("later rows were not checked")
            break
        try:
            key = students.find(student), criteria.find(criterion)
            correction = Correction(_is_earned(earned), reason, number)
            first = corrections.setdefault(key, correction)
            if first.earned != correction.earned:
                raise _BadRow(f"contradicts row {first.row} about {key[1]} of {key[0]}")
        except (_BadRow, UnclearName) as complaint:
            complaints.append(f"row {number} {complaint}")
    if complaints:
        raise UsageError(f"In {path}, {'; '.join(complaints)}.")
    return Overrides(corrections)


def _is_earned(cell: str) -> bool:
    earned = yes_or_no(cell)
    if earned is None:
        raise _BadRow(f"has {_quoted(cell) if cell else 'nothing'} under earned, not yes or no")
    return earned


def _quoted(cell: str) -> str:
    return f"`{printable(cell, 80)}`"


def _loose(name: str) -> str:
    """Without letter case, spacing, and the leading zeros that a spreadsheet drops."""
    words = unicodedata.normalize("NFKC", name).casefold().replace("’", "'").replace("_", " ")
    return plain_id(" ".join(words.removeprefix("'").split()))
