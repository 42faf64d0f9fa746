"""Run the walkthroughs and store their outputs: `python notebooks/refresh.py [NOTEBOOK...]`."""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

HERE = Path(__file__).resolve().parent
WIDGET = "application/vnd.jupyter.widget-view+json"


def run(notebook: nbformat.NotebookNode) -> None:
    """Run a notebook from top to bottom in a new kernel, and keep what reads well unrun."""
    NotebookClient(
        notebook,
        timeout=300,
        resources={"metadata": {"path": HERE}},
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
    ).execute()
    notebook.metadata.language_info = {"name": "python"}
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            # Without its kernel a widget shows an error, in place of the still picture.
            output.get("data", {}).pop(WIDGET, None)


if __name__ == "__main__":
    for path in sys.argv[1:] or sorted(HERE.glob("*.ipynb")):
        walkthrough = nbformat.read(path, as_version=4)
        run(walkthrough)
        nbformat.write(walkthrough, path)
        print(f"Refreshed {Path(path).name}")
