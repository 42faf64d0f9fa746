"""Run the walkthroughs and store their outputs: `python notebooks/refresh.py [NOTEBOOK...]`."""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

HERE = Path(__file__).resolve().parent


def run(notebook: nbformat.NotebookNode, folder: Path) -> None:
    """Run a notebook from top to bottom in a new kernel."""
    NotebookClient(
        notebook,
        timeout=300,
        resources={"metadata": {"path": folder}},
        record_timing=False,
        coalesce_streams=True,
    ).execute()
    notebook.metadata.language_info = {"name": "python"}


if __name__ == "__main__":
    for path in sys.argv[1:] or sorted(
        [*HERE.glob("*.ipynb"), *HERE.glob("after_deadline/*.ipynb")]
    ):
        walkthrough = nbformat.read(path, as_version=4)
        run(walkthrough, Path(path).parent)
        nbformat.write(walkthrough, path)
        print(f"Refreshed {Path(path).name}")
