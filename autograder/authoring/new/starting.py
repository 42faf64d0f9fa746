"""Write a new exercise into a kit: from the starter, or from the source given with `--from`."""

import re
import shutil
import tempfile
from pathlib import Path

from autograder.authoring.new.draft import Draft, title_for
from autograder.authoring.new.from_folder import draft_from_folder
from autograder.authoring.new.from_notebook import draft_from_notebook, read_document
from autograder.authoring.new.kit_folders import (
    PARTS,
    Files,
    check_name_and_place,
    new_folders,
    write_files,
)
from autograder.authoring.new.otter.drafting import draft_from_master, is_otter_master
from autograder.authoring.new.to_do_list import ToDoList, to_do_list_for
from autograder.base.errors import UsageError
from autograder.base.phrases import listing
from autograder.exercise.kit import PACKAGE, Kit
from autograder.exercise.kit_files import contents_by_path, files_in
from autograder.exercise.model import Exercise
from autograder.exercise.needed_packages import needed_packages
from autograder.exercise.tables import read_text

_GRADER_METADATA = re.compile(b'"nbgrader"|# BEGIN QUESTION')


def start_exercise(name: str, kit: Path, source: str | None) -> ToDoList | None:
    """Return what is left to do, or None for the starter, which needs no audit."""
    check_name_and_place(name, kit)
    made = _starter(name) if source is None else _read(source, name, kit)
    with new_folders(name, kit):
        if isinstance(made, Draft):
            write_files(name, kit, made.files(name))
            made.packages = needed_packages(*(kit / part / name for part in PARTS))
        write_files(name, kit, made.files(name) if isinstance(made, Draft) else made)
        draft = made if isinstance(made, Draft) else Draft(name)
        return None if source is None else to_do_list_for(name, kit, draft)


def _read(source: str, name: str, kit: Path) -> Draft | Files:
    path, shipped = Path(source).expanduser(), Kit.at()
    if source and (path / "rubric.toml").is_file():
        return _copy(Kit.at(path.resolve().parents[1]).exercise(path.resolve().name), name)
    if source and path.is_dir():
        notebooks = sorted(path.glob("*.ipynb"))
        has_marks = any(_GRADER_METADATA.search(each.read_bytes()) for each in notebooks)
        if not notebooks or (any(path.rglob("*test*.py")) and not has_marks):
            return draft_from_folder(path, title_for(name))
        if len(notebooks) > 1:
            choices = listing(each.name for each in notebooks)
            raise UsageError(f"An exercise is made of one notebook: name one of {choices}.")
        path = notebooks[0]
    if path.is_file() and path.suffix == ".py":  # Homework whose tests are its own doctests.
        with tempfile.TemporaryDirectory(prefix="grade-") as folder:
            if ">>>" not in read_text(Path(shutil.copy(path, folder))):
                raise UsageError(f"{path} has no doctests: name the folder that holds its tests.")
            return draft_from_folder(Path(folder), title_for(name))
    if path.is_file():
        if path.suffix.lower() != ".ipynb":
            raise UsageError(f"{path} is not a notebook: name a folder with a solution and tests.")
        if is_otter_master(document := read_document(path), path):
            return draft_from_master(document, path, name)
        return draft_from_notebook(path, name)
    for each in (Kit(kit), shipped):
        if source in each.names:
            return _copy(each.exercise(source), name)
    raise UsageError(
        f"{source!r} is not a folder, a notebook or one of {', '.join(shipped.names)}."
    )


def _copy(exercise: Exercise, name: str) -> Files:
    assert exercise.solutions
    hidden = contents_by_path(exercise.solutions)
    if ini := hidden.get("pytest.ini"):
        old, new = (f"exercises/{each}".encode() for each in (exercise.name, name))
        hidden["pytest.ini"] = ini.replace(old, new)
    return {"exercises": contents_by_path(exercise.folder), "solutions": hidden}


def _starter(name: str) -> Files:
    def filled(path: Path) -> str:
        text = path.read_text(encoding="utf-8")
        return text.replace("{{name}}", name).replace("{{title}}", title_for(name))

    starter = PACKAGE / "authoring/starter"
    return {part: {each.name: filled(each) for each in files_in(starter / part)} for part in PARTS}
