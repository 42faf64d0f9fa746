"""A student's copy of the author's notebook: the saved file, with the edits that were run since."""

import json
from collections.abc import Sequence

from autograder.base.records import SourceFile
from autograder.delivery.selfcheck.kernel_cells import SAVE_ADVICE, CodeCell, SavedNotebook
from autograder.exercise.notebook import Notebook
from autograder.intake.sources import read_notebook


def current_notebook(
    notebook: Notebook, runs: Sequence[CodeCell], saved: SavedNotebook
) -> tuple[SourceFile, list[str]]:
    """The notebook to check, and any warnings about unsaved cells."""
    runs = [run for run in runs if run.source.strip() and not run.source.startswith("# Self-check")]
    texts = {cell["source"].strip() for cell in saved.stored}
    newer = [run for run in runs if run.time > saved.time]
    edits = {run.cell_id: run.source for run in newer}
    unsaved = [run for run in newer if run.source.strip() not in texts]
    if not saved.stored or any(not run.cell_id or ":" in run.cell_id for run in unsaved):
        # Some editors do not say which cell they run. Then all that the kernel has run is checked.
        cells = [{"source": run.source, "id": run.cell_id} for run in runs]
    else:
        cells = [cell | {"source": edits.get(cell["id"], cell["source"])} for cell in saved.stored]
    ids = {cell["id"] for cell in cells}
    added = {run.cell_id: run.number for run in unsaved if run.cell_id not in ids}
    warnings = [f"Cell [{n}] is new. Save, and check again." for n in added.values()]
    work = read_notebook(notebook.path.stem, json.dumps({"cells": cells}).encode())
    return work, warnings or [SAVE_ADVICE] * bool(unsaved)
