"""The functions that the hidden cells call. One grading of the saved notebook serves them all.

Courses keep these calls in their databases, so `start` and `star` must stay as they are.
"""

import json
import os
import sys
from concurrent import futures
from functools import lru_cache
from pathlib import Path
from typing import Any, NoReturn

from autograder.base import result_text, slow_imports
from autograder.base.records import Results
from autograder.exercise.kit import Kit
from autograder.exercise.notebook_cells import OWN_PREFIX

WAIT_SECONDS = 25  # nbgrader interrupts a cell after 30.

_runs: list["futures.Future[Results]"] = []


class NoStar(AssertionError):
    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return str(self).splitlines()


def start(exercise: str, kit: str | None = None) -> None:
    """Start grading. This cell is worth no points, so it need not wait for the result."""
    run = _run(exercise, kit)
    wait()
    if run.done():
        (grade,) = _results(run).grades
        print(f"The grader ran your code: {result_text.score(grade)}.")
        for note in grade.notes:
            print("Note, which costs nothing:", "\n".join(result_text.finding_lines(note)))


def wait() -> None:
    futures.wait(_runs, WAIT_SECONDS)


def star(criterion: str, exercise: str, kit: str | None = None) -> float:
    """Give the points, or raise an error that says why there are none."""
    (grade,) = _results(_run(exercise, kit)).grades
    result = next((each for each in grade.criteria if each.id == criterion), None)
    if result is None:
        _stop(f"{exercise} no longer has the criterion {criterion}.")
    heading = (
        f"{'★' if result.earned else '☆'} {result_text.labelled_title(result, grade.shows_points)}"
    )
    report = "\n".join([heading, *result_text.explain(result)])
    # Anything on standard error would cost the point, unless the cell's result comes first.
    sys.stderr.flush()
    _shell().display_pub.clear_output()
    points = result.points or 0
    if not (result.earned or points):
        raise NoStar(report)
    print(report)
    return points if points % 1 else int(points)


def _run(exercise: str, kit: str | None) -> "futures.Future[Results]":
    if not (_runs and _is_autograde()):  # Elsewhere the notebook may have been saved anew.
        try:
            notebook = _notebook(exercise)
            _runs[:] = [_launch(notebook, notebook.read_bytes(), exercise, kit)]
        except BaseException as error:
            _stop(_cause(error))
    return _runs[0]


@lru_cache(maxsize=1)
def _launch(
    notebook: Path, content: bytes, exercise: str, kit: str | None
) -> "futures.Future[Results]":
    if _is_autograde():
        slow_imports.skip_unused()
        criteria = Kit.at(kit).exercise(exercise).criteria
        stars = {criterion.id for criterion in criteria if not criterion.kind.is_manual}
        _skip_student_cells(json.loads(content)["cells"], stars)
    others = sorted(path for path in notebook.parent.iterdir() if path.suffix != ".ipynb")
    from autograder import api  # Slow to import.

    return futures.ThreadPoolExecutor(1).submit(
        api.grade, [notebook, *others], exercise, kit=kit, take_as="single"
    )


def _notebook(exercise: str) -> Path:
    """nbgrader starts the kernel in the notebook's folder, and does not tell it the name."""
    folder = Path(_shell().starting_dir)
    if (usual := folder / f"{exercise}.ipynb").is_file():
        return usual
    call = f"exercise={exercise!r}".encode()
    renamed = [path for path in folder.glob("*.ipynb") if call in path.read_bytes()]
    if len(renamed) != 1:
        raise FileNotFoundError(f"Cannot tell which notebook to grade: name it {usual.name}.")
    return renamed[0]


def _skip_student_cells(cells: list[dict[str, Any]], stars: set[str]) -> None:
    """Keep the student's cells from running here, where they could end or alter the kernel."""
    tests, others = {}, set()
    for cell in cells:
        marks, source = cell["metadata"].get("nbgrader", {}), "".join(cell["source"]).strip()
        if marks.get("grade") and not marks["grade_id"].startswith(OWN_PREFIX):
            if cell["cell_type"] == "code":
                tests[marks["grade_id"]] = source
        else:
            others.add(source)
    if missing := stars - set(tests):
        _log(f"The test cells {', '.join(sorted(missing))} were deleted, and will get no score.")
    if set(tests) <= stars:  # A test cell of the instructor's own needs the student's code.
        skipped = others - set(tests.values())
        instead = [f"__import__('sys').modules[{__name__!r}].wait()\n"]
        _shell().input_transformers_cleanup.insert(
            0, lambda lines: instead if "".join(lines).strip() in skipped else lines
        )


def _results(run: "futures.Future[Results]") -> Results:
    try:
        results = run.result()
    except BaseException as error:
        _stop(_cause(error))
    (grade,) = results.grades
    if grade.unjudged:
        _stop(" ".join([result_text.attention_reason(grade), *results.warnings]))
    return results


def _cause(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "The grader was interrupted. If time ran out, raise c.Execute.timeout."
    return str(error) or repr(error)


def _stop(reason: str) -> NoReturn:
    """End the kernel, so that nbgrader reports an error. An exception would count as 0 points."""
    if not _is_autograde():
        raise NoStar(f"Not graded: {reason}")
    _log(f"Not graded: {reason}")
    os._exit(1)


def _log(message: str) -> None:
    """The kernel's log goes to the terminal of whoever runs nbgrader."""
    _shell().kernel.log.error("%s", result_text.printable(f"{_shell().starting_dir}: {message}"))


def _is_autograde() -> bool:
    return os.environ.get("NBGRADER_EXECUTION") == "autograde"


def _shell() -> Any:
    return sys.modules["IPython"].get_ipython()
