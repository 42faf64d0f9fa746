"""The points for a test cell: nbgrader's rules, except that a warning costs nothing."""

from autograder.base.phrases import in_points
from autograder.execution.runner import CellRun, GraderTrouble
from autograder.exercise.notebook_cells import NotebookCell


def share_of(run: CellRun, cell: NotebookCell, reference: CellRun | None) -> float:
    """The share of the cell's points, from 0 to 1. The self-check has no `reference`."""
    if run.has_failed or run.trouble or run.wildcard:
        return run.share
    # Writing to standard error fails the test, unless it does so for the author's answer too.
    if run.complaint and reference and not reference.complaint:
        return 0
    points, right = _points_in(run), _points_in(reference) if reference else None
    if reference and right is None and reference.number == cell.points:
        points = run.number  # nbgrader misses a NumPy number, and gives everybody full marks.
    is_part_missing = reference is None and cell.has_hidden_tests
    if points is None or not points >= 0 or not cell.points or is_part_missing:
        return 1
    if right is not None and right > cell.points:  # Then the cell's value is not a score.
        if points == right:
            return 1
    elif points <= cell.points or round(points - cell.points, 9) == 0:
        return min(round(points / cell.points, 12), 1)
    cause = f"the test cell gave {run.value}, but is worth {in_points(cell.points)}"
    raise GraderTrouble(cause, "End that cell with the points or with no value, or mark it by hand")


def _points_in(run: CellRun) -> float | None:
    try:
        return float(run.value)
    except ValueError:
        return None
