"""A grade in the form of Gradescope's `results.json`."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from autograder.base import result_text
from autograder.base.records import CriterionResult, Grade, Submission
from autograder.delivery.gradescope.bundle_settings import BundleSettings
from autograder.delivery.selfcheck import progress_text
from autograder.delivery.selfcheck.progress import Progress, State
from autograder.exercise.model import Criterion, Exercise
from autograder.judging.stars import ungraded, without_manual

# The grader's own reason may quote a hidden suite, so only the staff's log has it.
NO_VERDICT = "The grader could not grade your work. That does not mean that it is wrong."

_EXAMPLES_ONLY = (
    'The results named "Examples" come from the self-check, and are not your grade. The hidden'
    " tests try more inputs. You will see their results when your instructor releases them."
)
_NOT_A_GRADE = (
    "The score shown is not your grade: Gradescope needs a number, but you have lost no star for"
    " the ungraded part. If you can fix the problem, submit again. If not, tell your instructor."
)


def results_json(
    grade: Grade,
    exercise: Exercise,
    settings: BundleSettings,
    reason: str = "",
    examples: Progress | None = None,
) -> str:
    """`reason` is what the student may be told about a grade that needs attention.

    `examples` is the self-check of the same work, to be shown while the grade is held back.
    """
    tests = [_test(result, exercise.criterion(result.id), settings) for result in grade.criteria]
    by_hand = [result.title for result in grade.unmarked]
    grade = without_manual(grade)  # The staff mark these in Gradescope, apart from this score.
    is_visible = settings.shows_all_at_once(exercise)
    # The spec does not promise that `visibility` hides the top-level output.
    lines = (
        [result_text.printable(f"{exercise.title}: {result_text.score(grade)}")]
        if is_visible
        else []
    )
    if examples:
        tests = [*_example_tests(exercise, examples, settings), *tests]
        lines.append(_EXAMPLES_ONLY)
    if grade.needs_attention:
        notice = [
            "NEEDS ATTENTION",
            *result_text.printable_lines(reason or NO_VERDICT),
            _NOT_A_GRADE,
        ]
        lines += notice
        if not is_visible and all(result.earned is None for result in grade.criteria):
            # This reveals no result, and after the due date it would be too late to act on it.
            name, output = "Your submission was not graded", "\n".join(notice)
            tests.insert(0, {"name": name, "output": output, "visibility": "visible"})
    if by_hand:
        lines.append(
            result_text.printable(
                f"Not included here, as it is marked by hand: {'; '.join(by_hand)}."
            )
        )
    # Notes can quote the student's errors, and so the hidden tests that caused them.
    if notes := grade.notes if is_visible else examples.notes if examples else ():
        lines.append("Notes, which cost nothing:")
        lines += [line for note in notes for line in result_text.finding_lines(note)]
    results = {
        "score": round(sum(test.get("score", 0) for test in tests), 6),
        "output": "\n".join(lines),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "hidden" if settings.visibility == "hidden" else "visible",
        "stdout_visibility": "hidden",
        "extra_data": {"status": grade.status},
        "tests": tests,
    }
    return json.dumps(results, indent=2) + "\n"


def unjudged_json(exercise: Exercise, settings: BundleSettings, reason: str) -> str:
    grade = ungraded(Submission("submission", "submission"), exercise, reason)
    return results_json(grade, exercise, settings, reason)


def _example_tests(
    exercise: Exercise, examples: Progress, settings: BundleSettings
) -> Iterator[dict[str, Any]]:
    """They have no score, and so add nothing to the total."""
    for status in examples.statuses:
        criterion = status.criterion
        if settings.visibility_of(criterion) != "visible":
            name = f"Examples. {_task_of(criterion)}{criterion.title}"
            passed = {"status": "passed" if status.looks_earned else "failed"}
            yield {
                "name": result_text.printable(name + progress_text.label(exercise, status)),
                "output": "\n".join(progress_text.details(status)),
                "visibility": "visible",
                "tags": ["examples"],
            } | (passed if status.looks_earned or status.state is State.LOST else {})


def _task_of(criterion: Criterion) -> str:
    return f"Task {criterion.task}: " if criterion.task[:1].isdigit() else ""


def _test(
    result: CriterionResult, criterion: Criterion, settings: BundleSettings
) -> dict[str, Any]:
    if not result_text.is_judged(result):  # Its finding is the grader's own reason.
        result = replace(result, findings=())
    test: dict[str, Any] = {
        "name": result_text.printable(_task_of(criterion) + result_text.labelled_title(result)),
        "output": "\n".join([*result_text.explain(result), *result_text.dialogue_lines(result)]),
        "output_format": "text",
        "visibility": settings.visibility_of(criterion),
        "tags": [result.id],
    }
    if result.points is None:
        return test  # Without a score, Gradescope shows a note and not a failed test.
    worth = settings.bonus_worth if result.is_bonus else 1
    return test | {
        "score": _plain(worth * result.points),
        "max_score": 0 if result.is_bonus else _plain(result.points_possible),
        "status": "passed" if result.earned else "failed",
    }


def _plain(points: float) -> float:
    return int(points) if points == int(points) else round(points, 6)
