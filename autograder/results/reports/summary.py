"""A class at a glance: its stars, its pass rates and its common mistakes."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from autograder.base.phrases import counted, number
from autograder.base.records import CriterionResult, Diagnosis, Grade


class PassRate(NamedTuple):
    criterion: CriterionResult
    earned: int
    judged: int

    @property
    def percent(self) -> int:
        """Rounded, but 0 only for nobody and 100 only for everybody."""
        if self.earned in (0, self.judged):
            return 100 if self.earned else 0
        return min(99, max(1, round(100 * self.earned / self.judged)))


class CommonMistake(NamedTuple):
    title: str
    hint: str  # Empty where it differs from student to student.
    grades: tuple[Grade, ...]


def criteria_of(grades: Sequence[Grade]) -> list[CriterionResult]:
    """One result for each criterion, in the rubric's order."""
    return list({result.id: result for grade in grades for result in grade.criteria}.values())


def bonus_last(grade: Grade) -> list[CriterionResult]:
    """The order for a row of stars, where the bonus stars come after a `+`."""
    return sorted(grade.criteria, key=lambda result: result.is_bonus)


def star_counts(grades: Sequence[Grade]) -> list[int]:
    """How many earned 0 stars, 1 star, and so on."""
    counts = Counter(grade.stars for grade in grades)
    most = max((grade.possible for grade in grades), default=0)
    return [counts[stars] for stars in range(most + 1)]


def pass_rates(grades: Sequence[Grade]) -> list[PassRate]:
    counts = Counter((result.id, result.earned) for grade in grades for result in grade.criteria)
    return [
        PassRate(each, counts[each.id, True], counts[each.id, True] + counts[each.id, False])
        for each in criteria_of(grades)
    ]


def mean_score(grades: Sequence[Grade]) -> str:
    """Empty if nobody has a score."""
    scores = [score for grade in grades if (score := grade.score) is not None]
    return number(sum(scores) / len(scores)) if scores else ""


def shows_points(grades: Sequence[Grade]) -> bool:
    return any(grade.shows_points or grade.penalty_reason for grade in grades)


def score_cell(grade: Grade) -> str:
    return "-" if grade.score is None else f"{number(grade.score)}/{number(grade.points_possible)}"


def to_mark(grades: Sequence[Grade]) -> list[str]:
    """A line for each manual criterion that still lacks marks."""
    counts = Counter((each.id, each.title) for grade in grades for each in grade.unmarked)
    return [
        f"{name}: {title} ({counted(count, 'submission')} still to mark)"
        for (name, title), count in counts.items()
    ]


def common_mistakes(grades: Sequence[Grade]) -> list[CommonMistake]:
    """The most common first. A student counts once, however many stars the mistake cost."""
    made_by: defaultdict[str, dict[str, Grade]] = defaultdict(dict)
    wordings: defaultdict[str, Counter[Diagnosis]] = defaultdict(Counter)
    for grade in grades:
        for result in grade.criteria:
            if result.diagnosis and result.earned is False:
                made_by[result.diagnosis.id][grade.id] = grade
                wordings[result.diagnosis.id][result.diagnosis] += 1
    mistakes = []
    for mistake_id, wording in wordings.items():
        usual = wording.most_common(1)[0][0]
        hint = usual.hint if len(wording) == 1 else ""
        mistakes.append(CommonMistake(usual.title, hint, tuple(made_by[mistake_id].values())))
    return sorted(mistakes, key=lambda mistake: (-len(mistake.grades), mistake.title))


def display_names(grades: Sequence[Grade]) -> dict[str, str]:
    """Each student's name by id, with the id added where two share a name."""
    uses = Counter(grade.name for grade in grades)
    return {
        grade.id: grade.name if uses[grade.name] == 1 else f"{grade.name} ({grade.id})"
        for grade in grades
    }
