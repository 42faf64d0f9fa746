"""The class with its marks, kept in memory and brought up to date one student at a time."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.base.ledger import digest_of_facts
from autograder.base.name_folding import folded_words, squashed
from autograder.base.records import Grade, Submission
from autograder.base.result_text import needs_more_than_marks
from autograder.results.overrides.mark import Mark, code_version
from autograder.results.publishing.marking import Marking
from autograder.results.reports.summary import display_names
from autograder.results.review.hidden_names import NameHider, Vocabulary


def key_for(*texts: str) -> str:
    """A short digest, used in URLs and forms so that they hold no name or student's text."""
    return digest_of_facts(texts)[:12]


@dataclass
class MarkedStudent:
    key: str
    name: str
    work: Submission
    number: int = 0  # Shown when names are hidden. Its order reveals nothing of the name.

    def set_grade(self, grade: Grade) -> None:
        self.grade = grade
        self.results = {result.id: result for result in grade.criteria}
        self.has_problem = needs_more_than_marks(grade)
        self.outdated = [r.id for r in grade.criteria if r.override and r.override.code_changed]
        self.outdated += [each.criterion for each in grade.comments if each.code_changed]

    @property
    def alias(self) -> str:
        return f"Student {self.number}"

    @cached_property
    def form_value(self) -> str:
        """It holds the code's version, so that no mark is given to code that nobody has seen."""
        return f"{self.key}.{code_version(self.work)}"

    @cached_property
    def sections(self) -> set[str]:
        return {each.section for each in self.grade.people} - {""}

    @cached_property
    def groups(self) -> set[str]:
        return {self.grade.origin.group, *(each.group for each in self.grade.people)} - {""}

    @cached_property
    def search_text(self) -> str:
        return squashed(f"{self.name} {self.grade.id} {self.grade.origin.email}")


class MarkedClass:
    def __init__(self, out: Path) -> None:
        marking = Marking(out)
        self.marking, self.version = marking, 0
        self.criteria = {each.id: each for each in marking.exercise.criteria}
        self.marks: defaultdict[str, dict[tuple[str | int, ...], Mark]] = defaultdict(dict)
        # By criterion, points and text, in the order of first use. A comment has no points.
        self.uses: Counter[tuple[str, float | None, str]] = Counter()
        self._hiders: dict[str, NameHider] = {}
        self._read_marks()
        grades = self._grades(marking.run.work)
        names = display_names(grades)
        self.by_id = {
            g.id: MarkedStudent(key_for(g.id), names[g.id], marking.run.work[g.id]) for g in grades
        }
        for grade in grades:
            self.by_id[grade.id].set_grade(grade)
        self.by_key = {each.key: each for each in self.by_id.values()}
        self.in_name_order = sorted(self.by_id.values(), key=lambda each: folded_words(each.name))
        self.in_hidden_order = sorted(self.by_id.values(), key=lambda each: each.key)
        for number, student in enumerate(self.in_hidden_order, 1):
            student.number = number

    def refreshed(self) -> "MarkedClass":
        """Brought up to date with other tabs and finished runs. It never waits for a run."""
        if self.marking.is_outdated:
            return MarkedClass(self.marking.out)
        if changed := self._read_marks() & self.by_id.keys():
            for grade in self._grades(changed):
                self.by_id[grade.id].set_grade(grade)
        return self

    def mark_of(self, key: tuple[str | int, ...]) -> Mark | None:
        """The mark that counts: from the history, or else from an overrides file."""
        from_files = (mark for mark in self.marking.run.file_marks[::-1] if mark.key == key)
        return self.marks[str(key[0])].get(key) or next(from_files, None)

    def hider(self, student: MarkedStudent) -> NameHider:
        if student.key not in self._hiders:
            self._hiders[student.key] = NameHider(student.grade, student.work, self._vocabulary)
        return self._hiders[student.key]

    def without_names(self, texts: Iterable[str]) -> list[str]:
        """Those of the instructor's texts that name none of the students who got them."""
        kept = dict.fromkeys(texts)
        for student_id, marks in self.marks.items():
            for text in {mark.reason for mark in marks.values()} & kept.keys():
                student = self.by_id.get(student_id)
                if student is None or self.hider(student).text(text) != text:
                    del kept[text]
        return list(kept)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary([each.work for each in self.in_hidden_order])

    def _grades(self, ids: Iterable[str]) -> list[Grade]:
        return self.marking.grades(ids, [mark for i in ids for mark in self.marks[i].values()])

    def _read_marks(self) -> set[str]:
        """Returns the ids of those whose marks have changed."""
        changed = set()
        for step, key, mark in self.marking.history.refresh().changes(self.version):
            self.version, student_id = step, str(key[0])
            if not student_id:
                continue
            changed.add(student_id)
            if old := self.marks[student_id].pop(key, None):
                self.uses[self._use(old)] -= 1
            if isinstance(mark, Mark):
                self.marks[student_id][key] = mark
                self.uses[self._use(mark)] += 1
        return changed

    def _use(self, mark: Mark) -> tuple[str, float | None, str]:
        criterion = self.criteria.get(mark.criterion)
        points = None if mark.is_comment else mark.decision(criterion.points if criterion else 0)[1]
        return mark.criterion, points, mark.reason
