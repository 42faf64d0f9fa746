"""The steps of an audit, for an exercise that is a notebook."""

from collections.abc import Iterator
from dataclasses import replace

from autograder.authoring.verify import leaks
from autograder.authoring.verify.audit_result import AuditResult
from autograder.authoring.verify.known_work import check_reference, grade_each, lost_stars
from autograder.base.phrases import in_points
from autograder.execution.runner import NOT_JUDGED
from autograder.exercise.model import Exercise
from autograder.exercise.notebook import Notebook
from autograder.exercise.notebook_cells import cells_of
from autograder.judging.pool import Pool


def audit_notebook(
    exercise: Exercise, notebook: Notebook, *, is_quick: bool
) -> Iterator[AuditResult]:
    source, release = notebook.source(), notebook.release()
    with Pool(exercise, 1) as pool:
        yield leaks.check_handout(exercise, ())
        solved = check_reference(pool, [notebook.as_work(source)])
        problems = [each.replace(f"{NOT_JUDGED}: ", "") for each in solved.problems]
        yield replace(solved, problems=tuple(problems), remarks=())
        if solved.problems:
            return
        (grade,) = grade_each(pool, [[notebook.as_work(release)]])
    problems = [
        f"`{each.id}` gives {in_points(each.points)} without any answer."
        for each in grade.criteria
        if each.points
    ]
    advice = (
        "The notebook as it is handed out earns points, as it would in nbgrader or Otter."
        " Make these tests stricter, or give them `points = 0` in rubric.toml:"
    )
    yield AuditResult("The untouched notebook earns nothing", tuple(problems), advice=advice)
    if is_quick:
        return
    for cell, answer in zip(release["cells"], cells_of(source), strict=True):
        cell["source"] = answer.text if answer.is_answer else cell["source"]
    with Pool(replace(exercise, solutions=None), 1) as pool:
        (grade,) = grade_each(pool, [[notebook.as_work(release)]])
    problems = [*lost_stars(grade, grade.criteria)]
    yield AuditResult("The self-check passes the solution", tuple(problems))
