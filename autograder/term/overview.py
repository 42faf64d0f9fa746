"""The term report's contents: open questions, students falling behind, and common mistakes."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import fmean, median
from typing import NamedTuple

from autograder.base import result_text
from autograder.base.phrases import counted, listing
from autograder.base.records import Outcome
from autograder.results.policy.policy_file import reworded_for_term
from autograder.results.reports.summary import PassRate, pass_rates, to_mark
from autograder.term.deadlines import NEVER
from autograder.term.running import Term
from autograder.term.term_file import Homework
from autograder.term.totals import Score, StudentTotal

FALL = 25  # A score that falls by more percentage points than this is worth a look.
_NOT_MET, _MOST_MISTAKES = "Not met: ", 20


class HomeworkSummary(NamedTuple):
    homework: Homework
    states: Counter[str]
    late: int
    percents: list[float]
    hardest: PassRate | None

    @property
    def tenths(self) -> list[int]:
        counts = Counter(min(9, int(percent // 10)) for percent in self.percents)
        return [counts[tenth] for tenth in range(10)]


class RepeatedMistake(NamedTuple):
    title: str
    counts: Counter[str]  # Students, by homework.
    repeaters: list[StudentTotal]  # Those who made it in more than one homework.


def waiting(term: Term) -> Iterator[tuple[str, str]]:
    """What only the instructor can settle, each with its homework if it has one."""
    yield from term.errors.items()
    yield from (("", question) for question in term.questions)
    for place, homework in enumerate(term.file.homeworks):
        if results := term.results.get(name := homework.name):
            scores = (each.scores[place] for each in term.standings)
            grades = {s.grade.id: s.grade for s in scores if s.grade and s.state == "waiting"}
            yield from ((name, message) for message in results.ledger.unowned_work)
            for grade in filter(result_text.needs_more_than_marks, grades.values()):
                reason = reworded_for_term(result_text.attention_reason(grade))
                yield name, f"{grade.name}: {reason}"
            yield from ((name, f"To mark by hand: {each}") for each in to_mark([*grades.values()]))
            if results.gradebook_has_gaps:
                yield name, "Some grades could not be entered in its gradebook: see its report."


def by_homework(term: Term) -> Iterator[HomeworkSummary]:
    for place, homework in enumerate(term.file.homeworks):
        scores = [each.scores[place] for each in term.standings]
        rates = pass_rates([each.grade for each in scores if each.grade])
        rates = [
            each for each in rates if each.earned < each.judged and not each.criterion.is_bonus
        ]
        yield HomeworkSummary(
            homework,
            Counter(each.state for each in scores),
            sum(bool(s.grade and (s.slip_days or s.grade.penalty != 0)) for s in scores),
            [each.percent for each in scores if each.state == "scored"],
            min(rates, key=lambda each: each.earned / each.judged, default=None),
        )


def falling_behind(term: Term, summaries: list[HomeworkSummary]) -> list[tuple[StudentTotal, str]]:
    """Each with the reason. Those who have stopped handing in come first."""
    medians = {each.homework.name: median(each.percents) for each in summaries if each.percents}
    found = []
    for standing in term.standings:
        scores = [each for each in standing.scores if each.state in ("scored", "missing")]
        scores.sort(key=lambda each: each.due or NEVER)
        missing = [each.homework.exercise.title for each in scores if each.state == "missing"]
        fall = _fall([each for each in scores if each.state == "scored"], medians)
        if missing or fall:
            absent = f"{counted(len(missing), 'homework')} missing: {listing(missing)}."
            urgency = (scores[-1].state != "missing", -len(missing), not fall, standing.total or 0)
            found.append((urgency, standing, f"{absent * bool(missing)} {fall}".strip()))
    return [(standing, why) for _, standing, why in sorted(found, key=lambda each: each[0])]


def _fall(scores: list[Score], medians: dict[str, float]) -> str:
    """Describe a fall in score beyond the class's own, or a hard homework would list everyone."""
    if len(scores) < 2:
        return ""
    *earlier, latest = scores
    before = fmean(each.percent for each in earlier)
    of_class = (
        fmean(medians[each.homework.name] for each in earlier) - medians[latest.homework.name]
    )
    if before - latest.percent - max(0, of_class) <= FALL:
        return ""
    return f"Fell from {before:.0f}% to {latest.percent:.0f}% in {latest.homework.exercise.title}."


def recurring_mistakes(term: Term) -> list[RepeatedMistake]:
    """Known mistakes, and where none is known, a criterion that several homeworks share."""
    made_by: dict[str, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for number, standing in enumerate(term.standings):
        for score in standing.scores:
            for result in score.grade.criteria if score.grade else ():
                if result.earned is False and result.diagnosis:
                    made_by[result.diagnosis.title][number].add(score.homework.name)
                elif result.earned is False and result.outcome is Outcome.FAILED:
                    made_by[f"{_NOT_MET}{result.title}"][number].add(score.homework.name)
    mistakes = [
        RepeatedMistake(
            title,
            Counter(name for names in students.values() for name in names),
            [term.standings[number] for number, names in students.items() if len(names) > 1],
        )
        for title, students in made_by.items()
    ]
    mistakes.sort(key=lambda m: (len(m.counts) < 2, -len(m.repeaters), -m.counts.total(), m.title))
    return [
        each
        for each in mistakes[:_MOST_MISTAKES]
        if (len(each.counts) if each.title.startswith(_NOT_MET) else each.counts.total()) > 1
    ]
