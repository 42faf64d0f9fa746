"""`check = "manual"`: a person decides the star."""

from autograder.base.records import CriterionResult, Outcome
from autograder.exercise.model import Criterion
from autograder.judging import stars


def judge(run: object, criterion: Criterion) -> CriterionResult:
    return stars.result_for(criterion, Outcome.MANUAL)
