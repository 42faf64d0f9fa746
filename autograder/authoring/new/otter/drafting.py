"""Draft an exercise from a master notebook, with the files and settings that its config names."""

import re
from collections.abc import Iterator
from pathlib import Path

from autograder.authoring.new.draft import Draft, support_file
from autograder.authoring.new.from_notebook import draft_from_document
from autograder.authoring.new.otter.master import BOUNDARY, Master, cells_in
from autograder.base.errors import UsageError
from autograder.exercise.kit_files import files_in
from autograder.exercise.notebook_cells import Document

_CHANGES_SCORES = ("plugins", "points_possible", "score_threshold", "grade_from_log")


def is_otter_master(document: Document, path: Path) -> bool:
    """Raises `UsageError` for Otter's other notebooks, which lack the solutions or the blocks."""
    cells = [cell for _, cell in cells_in(document)]
    if any(cell["cell_type"] == "raw" and BOUNDARY.match(cell["source"]) for cell in cells):
        return True
    if any(re.search(r"```\s*BEGIN QUESTION", cell["source"]) for cell in cells):
        raise UsageError(
            f"{path} has Otter's old format. Convert it with version 4 of Otter:"
            " python -m otter.assign.v0.convert"
        )
    if "otter" in document["metadata"]:
        raise UsageError(f"{path} was made by `otter assign`: import the master notebook.")
    return False


def draft_from_master(document: Document, path: Path, name: str) -> Draft:
    master = Master(document, path)
    metadata = document["metadata"] | {"before_each_cell": _seeding(master)}
    draft = draft_from_document(master.document | {"metadata": metadata}, path, name)
    draft.hidden["otter/__init__.py"] = support_file("otter_stand_in.py")
    draft.to_check = [
        *dict.fromkeys(master.remarks)
    ]  # Drop remarks on files: the config lists them.
    draft.faults += [
        f"The assignment's config has `{key}`, which may change the scores."
        for key in _CHANGES_SCORES
        if master.settings.get(key) or master.group("generate").get(key)
    ]
    for place, content in _files(master, path.parent, "autograder_files"):
        draft.public.pop(place, None)
        draft.hidden[place] = content
    for place, content in _files(master, path.parent, "files", "student_files"):
        draft.hidden.pop(place, None)
        draft.public[place] = content
    return draft


def _seeding(master: Master) -> str:
    own, general = master.group("seed"), master.group("generate")
    seed = own.get("autograder_value", general.get("seed"))
    if not isinstance(seed, int):
        return ""
    if variable := own.get("variable") or general.get("seed_variable"):
        return f"{variable} = {seed}"
    modules = ["__import__('random')", *["__import__('numpy').random"] * master.uses_numpy]
    return "\n".join(f"{module}.seed({seed})" for module in modules)


def _files(master: Master, folder: Path, *keys: str) -> Iterator[tuple[str, bytes]]:
    for name in (str(name) for key in keys for name in master.settings.get(key) or ()):
        if not (path := folder / name).exists():
            raise UsageError(f"The assignment's config names {name}, which is not in {folder}.")
        # What lies outside the notebook's folder goes beside it, as in Otter.
        top = path.parent if Path(name).is_absolute() or ".." in Path(name).parts else folder
        for file in files_in(path) if path.is_dir() else [path]:
            yield file.relative_to(top).as_posix(), file.read_bytes()
