"""The folder that holds the student's files in the page."""

import importlib
import os
from collections.abc import Mapping
from pathlib import Path

FOLDER = Path("/work")


def put_work(files: Mapping[str, str]) -> None:
    """Replace the folder's modules with these. Data files that a program wrote are kept."""
    os.chdir("/")
    for path in FOLDER.rglob("*.py"):
        path.unlink()
    for name, text in files.items():
        (FOLDER / name).parent.mkdir(parents=True, exist_ok=True)
        (FOLDER / name).write_text(text, "utf-8", "replace")
    importlib.invalidate_caches()
