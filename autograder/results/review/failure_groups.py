"""The submissions that lost a star in the same way."""

from collections.abc import Iterable
from dataclasses import dataclass

from autograder.base.records import CriterionResult, Outcome
from autograder.results.review.marked_class import MarkedStudent, key_for


@dataclass(frozen=True, slots=True)
class FailureGroup:
    key: str
    members: list[MarkedStudent]


def failure_groups(students: Iterable[MarkedStudent], criterion: str) -> list[FailureGroup]:
    """The largest first. Groups follow the grader's verdict, so marking does not change them."""
    groups: dict[tuple[str, ...], list[MarkedStudent]] = {}
    for student in students:
        result = student.results[criterion]
        if result.outcome not in (Outcome.PASSED, Outcome.MANUAL):
            groups.setdefault(_facts(result), []).append(student)
    found = [FailureGroup(key_for(criterion, *facts), each) for facts, each in groups.items()]
    return sorted(found, key=lambda group: (-len(group.members), group.key))


def _facts(result: CriterionResult) -> tuple[str, ...]:
    """Two causes can give one wrong value, so the recognised mistake counts as well."""
    return (
        result.outcome.value,
        result.failure_key or result.message,  # Version 1.0.0 kept only the message.
        result.diagnosis.id if result.diagnosis else "",
        *sorted({finding.kind for finding in result.findings} - {""}),
    )
