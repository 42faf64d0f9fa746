"""The instructor's version of the notebook, from which nbgrader makes the students'."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.phrases import in_points
from autograder.delivery.handout.files import CHECKER_FILE
from autograder.delivery.handout.notebook_cells import (
    as_bytes,
    code_cell,
    given_cells,
    set_up_cell,
    text_cell,
)
from autograder.delivery.handout.notebook_outline import Section, code_by_task, outline
from autograder.delivery.nbgrader.course_settings import CourseSettings
from autograder.delivery.nbgrader.solutions import with_solution
from autograder.exercise.mistakes import read_reference
from autograder.exercise.model import Exercise
from autograder.exercise.notebook_cells import OWN_PREFIX, Document

_HOW_TO_WORK = f"""\
## How to work

You need Python 3.10 or later, and pytest. Shift+Enter runs a cell.

1. Run the collapsed set-up cell below, and again whenever you restart the kernel. It needs the
   file `{CHECKER_FILE}` beside this notebook.
2. When a task names a file, its code is in the cell that starts with that name. Write your code
   at each `YOUR CODE HERE`, delete the `raise NotImplementedError()` there, and run the cell.
   There is no need to import from another cell.
3. Run the examples under the task. `cell 7` in a message is the one with `[7]` beside it.
   **Validate** runs all the examples on the saved notebook.
4. Save and submit. Every code cell counts, so delete experiments that you no longer want.

Keep this notebook's name, and do not copy or delete the cells that came with it; you may add new
ones. Each star is {{worth}}. The grader tries many more inputs than the examples do, but only what
this sheet asks for."""
_START = """\
try:
    from autograder.nbgrader_course.kernel import start
except BaseException as error:  # Stop autograde, or everyone would get 0 points.
    import os

    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        get_ipython().kernel.log.error("Not graded: the grader is not installed (%r).", error)
        os._exit(1)
    raise
start({arguments})"""
_STAR = """\
from autograder.nbgrader_course.kernel import star

star({criterion!r}, {arguments})"""


def source_bytes(exercise: Exercise, kit: Path | None, settings: CourseSettings) -> bytes:
    cells = list(_cells(exercise, kit, settings))
    for number, (cell, below) in enumerate(zip(cells, [*cells[1:], None], strict=True), 1):
        # nbgrader can put a deleted test cell back only if no locked text comes right before it.
        is_above_test = below and below["metadata"].get("nbgrader", {}).get("grade")
        if (
            cell["cell_type"] == "markdown"
            and not is_above_test
            and "nbgrader" not in cell["metadata"]
        ):
            _marked(cell, f"{OWN_PREFIX}text-{number}")
    ids = Counter(
        cell["metadata"]["nbgrader"]["grade_id"] for cell in cells if "nbgrader" in cell["metadata"]
    )
    for criterion in exercise.criteria:
        if not re.fullmatch(r"[A-Za-z0-9_-]+", criterion.id) or ids[criterion.id] > 1:
            raise UsageError(
                f"Rename the criterion {criterion.id!r}: an nbgrader cell needs an id of its own,"
                " made of ASCII letters, digits, _ and -."
            )
    return as_bytes(cells)


def _cells(exercise: Exercise, kit: Path | None, settings: CourseSettings) -> Iterator[Document]:
    arguments = f"exercise={exercise.name!r}" + (f", kit={str(kit)!r}" if kit else "")

    def hidden(comment: str, code: str) -> Document:
        begin, end = settings.hidden
        return code_cell("\n".join([f"# {' '.join(comment.split())}", begin, code, end]))

    introduction, *sections = outline(exercise)
    start = hidden("Grading starts here. Keep this cell first.", _START.format(arguments=arguments))
    yield _marked(start, f"{OWN_PREFIX}start", points=0)
    yield text_cell(introduction.text, exercise)
    worth = "worth the points that its cell names" if exercise.shows_points else "one point"
    yield text_cell(_HOW_TO_WORK.replace("{worth}", worth), exercise)
    # The checker is a separate file, or nbgrader would print it on every feedback page.
    packed = (
        f'__import__("pathlib").Path(get_ipython().starting_dir, "{CHECKER_FILE}").read_bytes()'
    )
    yield _marked(set_up_cell(exercise, packed), f"{OWN_PREFIX}set-up")
    tasks = [section.task for section in sections if section.task]
    reference = {
        file.path: code_by_task(exercise, file, tasks) for file in read_reference(exercise)
    }
    for section in sections:
        yield text_cell(section.text, exercise)
        if not section.task:
            continue
        name = section.criteria[0].id
        yield from _answers(section, reference, settings)
        examples = f"# Self-check: the examples of this task.\nself_check.require({section.task!r})"
        if not all(each.kind.is_manual for each in section.criteria):
            yield _marked(code_cell(examples), f"{OWN_PREFIX}examples-{name}", points=0)
        for each in section.criteria:
            star = "A bonus star" if each.is_bonus else "One star"
            star += f" ({in_points(each.points)})" * exercise.shows_points
            if each.kind.is_manual:
                task = text_cell(f"{star}, marked by hand: {each.title}", exercise)
                _marked(task, each.id, points=each.points)["metadata"]["nbgrader"].update(
                    grade=False, task=True
                )
                yield task
                continue
            comment = f"{star}, from hidden tests:"
            code = _STAR.format(criterion=each.id, arguments=arguments)
            yield _marked(hidden(f"{comment} {each.title}", code), each.id, points=each.points)
    yield from given_cells(exercise)


def _answers(
    section: Section, reference: dict[str, dict[str, str]], settings: CourseSettings
) -> Iterator[Document]:
    for number, stub in enumerate(section.code, 1):
        finished = reference[stub.path].get(section.task, "")
        source = with_solution(stub.text, finished, settings.solution)
        name = f"{OWN_PREFIX}answer-{section.criteria[0].id}-{number}"
        # nbgrader empties a solution cell that has no marked region.
        yield _marked(code_cell(source), name, True) if source != stub.text else code_cell(source)


def _marked(
    cell: Document, name: str, is_solution: bool = False, points: float | None = None
) -> Document:
    """Make it a solution cell, a test cell if it has `points`, and otherwise a locked cell."""
    cell["metadata"]["nbgrader"] = {
        "schema_version": 3,
        "grade_id": name,
        "grade": points is not None,
        "solution": is_solution,
        "locked": not is_solution,
        "task": False,
        **({} if points is None else {"points": points if points % 1 else int(points)}),
    }
    return cell
