"""An exercise as one notebook for students, with the self-check inside it."""

from collections.abc import Iterator

from autograder.delivery.handout.files import handout_files, packed_checker
from autograder.delivery.handout.notebook_cells import (
    as_bytes,
    check_cell,
    code_cell,
    embedded,
    given_cells,
    set_up_cell,
    text_cell,
)
from autograder.delivery.handout.notebook_outline import outline
from autograder.exercise.model import Exercise
from autograder.exercise.notebook_cells import Document

_HOW_TO_WORK = """\
## How to work

You need Python 3.10 or later, and pytest. Shift+Enter runs a cell.

1. Run the collapsed set-up cell below, and run it again whenever you restart the kernel.
2. When a task names a file, its code is in the cell that starts with that name. Replace each
   `raise NotImplementedError` with your code, and run the cell. There is no need to import from
   another cell.
3. Run the self-check under the task. It tries the examples on the cells that you have run, and
   shows stars and hints.
4. At the end, save this notebook and hand it in. Every code cell counts, so delete experiments
   that you no longer want.

The grader tries many more inputs than the self-check does, but only what this sheet asks for."""
_HAND_IN = """\
## Before you hand in

Choose **Restart Kernel and Run All Cells**, look at your stars below, and save."""


def notebook_bytes(exercise: Exercise) -> bytes:
    if exercise.notebook:
        return handout_files(exercise)[exercise.notebook.path.name]
    return as_bytes(_cells(exercise))


def _cells(exercise: Exercise) -> Iterator[Document]:
    introduction, *sections = outline(exercise)
    yield text_cell(introduction.text, exercise)
    yield text_cell(_HOW_TO_WORK, exercise)
    yield set_up_cell(exercise, embedded(packed_checker(exercise)))
    for section in sections:
        yield text_cell(section.text, exercise)
        yield from (code_cell(module.text) for module in section.code)
        if section.task:
            yield check_cell("this task", repr(section.task))
    yield text_cell(_HAND_IN, exercise)
    yield check_cell("all tasks", "")
    yield from given_cells(exercise)
