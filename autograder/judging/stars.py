"""Decide which stand-ins a criterion gets, and combine verdicts into a grade. It runs no code."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from autograder.base.private_details import without_private_details
from autograder.base.records import CriterionResult, Finding, Grade, Outcome, Submission
from autograder.execution.runner import GraderTrouble
from autograder.exercise.model import Criterion, Exercise


def in_building_order(exercise: Exercise) -> list[Criterion]:
    with_suite = [criterion for criterion in exercise.criteria if criterion.suite]
    return sorted(with_suite, key=lambda criterion: len(exercise.prerequisites(criterion)))


def stand_ins_for(criterion: Criterion, failed: Collection[Criterion]) -> frozenset[str]:
    """The reference never stands in for what the criterion itself judges."""
    return frozenset(name for each in failed for name in each.targets) - set(criterion.targets)


def not_known_right(exercise: Exercise, results: Mapping[str, CriterionResult]) -> frozenset[str]:
    """The targets whose own star was lost, or that another criterion needed a stand-in for."""
    owners: dict[str, Criterion] = {}
    for criterion in exercise.criteria:
        for name in criterion.judges:
            owners.setdefault(name, criterion)
    lost = (name for name, owner in owners.items() if not results[owner.id].earned)
    helped = (result for result in results.values() if result.by_follow_through)
    stood_in = (exercise.criterion(each) for result in helped for each in result.stand_ins)
    return frozenset(
        {name.partition(".")[0] for name in lost} | {n for each in stood_in for n in each.targets}
    )


def result_for(criterion: Criterion, outcome: Outcome, message: str = "") -> CriterionResult:
    earned = None if outcome is Outcome.GRADER_ERROR else outcome is Outcome.PASSED
    if criterion.kind.is_manual:  # It waits for a person, even if nothing else could be judged.
        earned, outcome = None, Outcome.MANUAL
    return CriterionResult(
        criterion.id,
        criterion.title,
        earned,
        outcome,
        criterion.is_bonus,
        message,
        points_possible=criterion.points,
        is_partial=criterion.is_partial,
    )


def unjudged(criterion: Criterion, message: str, for_the_student: str) -> CriterionResult:
    """`message` is for the instructor alone, so it may name a suite or quote an error."""
    result = result_for(criterion, Outcome.GRADER_ERROR, message)
    return replace(result, findings=(Finding(without_private_details(for_the_student)),))


def ungraded(submission: Submission, exercise: Exercise, problem: str) -> Grade:
    criteria = tuple(result_for(each, Outcome.GRADER_ERROR) for each in exercise.criteria)
    notes = tuple(map(Finding, submission.notes))
    return Grade(
        submission.id,
        submission.student,
        exercise.name,
        criteria,
        submission.origin,
        notes,
        problem,
    )


def solves_a_task(exercise: Exercise, grade: Grade) -> bool:
    """Whether any criterion with a suite earned points, or could not be judged."""
    results = (each for each in grade.criteria if exercise.criterion(each.id).suite)
    return any(each.earned is not False or each.points for each in results)


def without_manual(grade: Grade) -> Grade:
    """The part of a grade that the grader decides."""
    return replace(grade, criteria=tuple(each for each in grade.criteria if not each.is_manual))


def with_second_try(exercise: Exercise, first: Grade, second: Grade, ids: Collection[str]) -> Grade:
    """`second` decides the criteria in `ids`, those that build on them and those with no suite."""

    def is_open(criterion: Criterion) -> bool:
        family = (criterion, *exercise.prerequisites(criterion))
        return not criterion.suite or any(each.id in ids for each in family)

    results = zip(exercise.criteria, first.criteria, second.criteria, strict=True)
    criteria = tuple(new if is_open(criterion) else old for criterion, old, new in results)
    reasons = (each.message for each in criteria if each.outcome is Outcome.GRADER_ERROR)
    problem = next((each or second.problem for each in reasons), "")
    return replace(second, criteria=criteria, problem=problem)


def with_question(grade: Grade, criterion: Criterion, trouble: GraderTrouble) -> Grade:
    question = unjudged(criterion, str(trouble), trouble.for_the_student)
    criteria = tuple(question if each.id == criterion.id else each for each in grade.criteria)
    return replace(grade, criteria=criteria, problem=grade.problem or question.message)


def merge_readings(exercise: Exercise, grades: Sequence[Grade], doubt: str) -> Grade:
    """Merge the grades of rival definitions. A criterion on which they differ is a question."""
    criteria = tuple(
        results[0]
        if len({(result.earned, result.points) for result in results}) == 1
        else unjudged(criterion, doubt, doubt)
        for criterion, *results in zip(
            exercise.criteria, *(g.criteria for g in grades), strict=True
        )
    )
    if criteria == grades[0].criteria:
        return grades[0]
    return replace(grades[0], criteria=criteria, problem=doubt)
