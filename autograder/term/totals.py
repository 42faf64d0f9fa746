"""A student's scores over the term, and the total that they make."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from autograder.base.records import Grade
from autograder.term.students import Student
from autograder.term.term_file import Homework

State = Literal["scored", "missing", "excused", "waiting", "upcoming"]


@dataclass(frozen=True, slots=True)
class Score:
    """One student's result for one homework."""

    homework: Homework
    state: State
    grade: Grade | None = None
    due: datetime | None = None
    slip_days: int = 0
    is_dropped: bool = False

    @property
    def points(self) -> float | None:
        return self.grade.score_with_bonus(self.homework.bonus_worth) if self.grade else None

    @property
    def percent(self) -> float:
        if self.state != "scored" or not self.grade:
            return 0.0
        return 100 * (self.points or 0) / (self.grade.points_possible or 1)

    @property
    def counts(self) -> bool:
        is_known = self.state in ("scored", "missing")
        return is_known and self.homework.weight > 0 and not self.is_dropped


@dataclass(frozen=True, slots=True)
class StudentTotal:
    student: Student
    scores: tuple[Score, ...]  # In the order of the term's file.
    total: float | None  # In percent. None while any work waits, or nothing counts yet.

    @classmethod
    def of(cls, student: Student, scores: Sequence[Score], drop_lowest: int) -> "StudentTotal":
        if any(each.state == "waiting" and each.homework.weight for each in scores):
            return cls(student, tuple(scores), None)
        # Of equal scores, drop the one with more weight: that helps the student. Keep at least one.
        lowest = sorted(
            (each for each in scores if each.counts),
            key=lambda each: (round(each.percent, 6), -each.homework.weight),
        )
        dropped = {each.homework.name for each in lowest[:-1][:drop_lowest]}
        kept = lowest[len(dropped) :]
        weights = sum(each.homework.weight for each in kept)
        total = (
            sum(each.homework.weight * each.percent for each in kept) / weights if kept else None
        )
        marked = (replace(s, is_dropped=True) if s.homework.name in dropped else s for s in scores)
        return cls(student, tuple(marked), total)

    @property
    def slip_days_used(self) -> int:
        return sum(each.slip_days for each in self.scores)
