"""The author's own notebook as students get it: without the answers, and with the self-check."""

from collections.abc import Sequence

from autograder.delivery.handout.notebook_cells import (
    as_bytes,
    check_cell,
    embedded,
    set_up_cell,
    text_cell,
)
from autograder.exercise.model import Exercise

_MOST_EMBEDDED = 10 * 2**20  # With more data, the notebook needs the handout's folder.
_FROM_THE_FOLDER = '__import__("pathlib").Path("_checker/self-check.dat").read_bytes()'
_HAND_IN = """\
## Before you hand in

Save the notebook, and run the cell below. It runs your cells from the top, as the grader will, and
shows which of the tests above pass. The grader may have more tests. Hand in this notebook."""


def with_self_check(exercise: Exercise, packed: bytes, files: Sequence[str]) -> bytes:
    """Add the self-check's cells. The set-up cell unpacks any of `files` that are missing."""
    assert exercise.notebook
    document = exercise.notebook.release()
    checker = embedded(packed) if len(packed) <= _MOST_EMBEDDED else _FROM_THE_FOLDER
    data = [name for name in files if name not in ("rubric.toml", "README.md")]
    ours = [set_up_cell(exercise, checker, data), text_cell(_HAND_IN, exercise)]
    ours.append(check_cell("all tasks", ""))
    for cell, name in zip(ours, ("set-up", "hand-in", "check"), strict=True):
        cell["id"] = f"kit-{name}"
    cells = document["cells"]
    top = int(cells[0]["cell_type"] != "code")  # Below the title.
    return as_bytes([*cells[:top], ours[0], *cells[top:], *ours[1:]], document["metadata"])
