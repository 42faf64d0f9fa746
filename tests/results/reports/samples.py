"""Made-up grades for the tests of the reports."""

from dataclasses import replace

from autograder.base.records import (
    CriterionResult,
    Diagnosis,
    Grade,
    Outcome,
    Results,
    SourceFile,
    Submission,
)
from autograder.results.reports.folder import OutputFolder

IDS = ("task1", "task2", "bonus")
FROM_ZERO = Diagnosis("from_zero", "The fold starts from 0", "Start from `numbers[0]`.")
MESSAGE = "max_of([-2, -1]) returned 0, expected -1"
CODE = SourceFile("folds.py", "def max_of(numbers):\n    best = 0\n    best = 1\n    return best\n")


def criterion(name, mark="*", **fields):
    """`*` is earned, `-` lost, and `?` not judged."""
    result = CriterionResult(name, f"Title of {name}", True, Outcome.PASSED, name == "bonus")
    if mark == "-":
        result = replace(
            result, earned=False, outcome=Outcome.FAILED, message=MESSAGE, diagnosis=FROM_ZERO
        )
    if mark == "?":
        result = replace(
            result, earned=None, outcome=Outcome.GRADER_ERROR, message="The suite is broken."
        )
    return replace(result, **fields)


def grade(name, marks="***", **fields):
    criteria = tuple(map(criterion, IDS, marks))
    return replace(Grade(name, name.title(), "sample", criteria), **fields)


def results(*grades, **fields):
    return Results("sample", "Sample", grades, **fields)


def write(out, run, files=(CODE,), extras=()):
    with OutputFolder(out) as folder:
        for each in run.grades:
            folder.add_feedback(each, Submission(each.id, each.student, files), run.title)
        for name, content in extras:
            folder.add(name, [content])
        return folder.commit(run)


def snapshot(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
    }
