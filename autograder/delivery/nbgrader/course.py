"""Add an assignment to a course's folder, and overwrite nothing there."""

import json
import zipfile
from dataclasses import dataclass
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.packing import write_whole
from autograder.delivery.handout.engine import engine_files
from autograder.delivery.handout.files import CHECKER_FILE, packed_checker
from autograder.delivery.nbgrader.course_settings import CONFIG, new_config, read_settings
from autograder.delivery.nbgrader.source import source_bytes
from autograder.exercise.model import Exercise
from autograder.exercise.notebook_cells import OWN_PREFIX


@dataclass(frozen=True, slots=True)
class AddedAssignment:
    notebook: Path
    written: tuple[Path, ...]  # Empty if identical files were there already.
    has_safeguards: bool
    is_kept: bool = False  # Left unchanged, because another version of the grader wrote it.


def add_to_course(exercise: Exercise, course: Path, kit: Path | None = None) -> AddedAssignment:
    if course.exists() and not course.is_dir():
        raise UsageError(f"{course} is a file; --course takes the course's folder.")
    if exercise.notebook:
        raise UsageError(
            f"{exercise.name} is an nbgrader notebook already: copy {exercise.notebook.path} and"
            " its data files into the course's source folder."
        )
    settings = read_settings(course, exercise.name)
    notebook = settings.folder / f"{exercise.name}.ipynb"
    files = {
        notebook: source_bytes(exercise, kit.resolve() if kit else None, settings),
        settings.folder / CHECKER_FILE: packed_checker(exercise),
    }
    # Adding a config file to a course that is in use would change how it behaves.
    names = (CONFIG, "nbgrader_config.json", "gradebook.db", "source")
    if is_new := not any((course / name).exists() for name in names):
        files[course / CONFIG] = new_config(course).encode()
    if _is_by_another_version(exercise, notebook):
        # It may be released already, and nbgrader cannot change the cells of a released notebook.
        return AddedAssignment(notebook, (), settings.has_safeguards, is_kept=True)
    present = [path for path in files if path.exists() or path.is_symlink()]
    for path in present:
        if not path.is_file() or path.read_bytes() != files[path]:
            raise UsageError(
                f"{path} already exists with other content, so nothing was written."
                " Move it out of the course to get a new one."
            )
    written = tuple(path for path in files if path not in present)
    # The config goes first: once `source` is there, a second try would take the course as in use.
    for path in sorted(written, key=lambda path: path != course / CONFIG):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, files[path])
    return AddedAssignment(notebook, written, is_new or settings.has_safeguards)


def _is_by_another_version(exercise: Exercise, notebook: Path) -> bool:
    """Whether the assignment has a cell for each star, but another version's self-check."""
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
        ids = {cell["metadata"].get("nbgrader", {}).get("grade_id") for cell in cells}
        with zipfile.ZipFile(notebook.with_name(CHECKER_FILE)) as archive:
            packed = {(name, archive.read(name)) for name in archive.namelist()}
    except Exception:  # Somebody else's files can fail in many ways.
        return False
    needed = {f"{OWN_PREFIX}start", *(criterion.id for criterion in exercise.criteria)}
    return needed <= ids and not packed.issuperset(engine_files())
