"""What a course's `nbgrader_config.py` says about where and how a source notebook is written."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_config_path
from traitlets.config.loader import Config, JSONFileConfigLoader, PyFileConfigLoader

from autograder.base.errors import UsageError
from autograder.base.result_text import printable

CONFIG = "nbgrader_config.py"
SAFEGUARDS = """\
# A test cell that a student has deleted comes back, and is scored.
c.OverwriteCells.add_missing_cells = True
# A test cell that is skipped gets full marks, so leave no tag that skips one.
c.Execute.skip_cells_with_tag = __import__("secrets").token_hex()
# nbgrader empties the metadata of a copied cell, and then stops the whole run because it is empty.
def unmark_copies(notebook, resources):
    for cell in notebook.cells:
        if cell.metadata.get("nbgrader") == {}:
            del cell.metadata["nbgrader"]
    return notebook, resources
c.Autograde.sanitize_preprocessors.insert(2, unmark_copies)
"""
MarkerPair = tuple[str, str]  # The lines that open and close a region.


@dataclass(frozen=True, slots=True)
class CourseSettings:
    folder: Path  # The assignment's source folder.
    solution: MarkerPair
    hidden: MarkerPair
    has_safeguards: bool


def new_config(course: Path) -> str:
    course_id = re.sub(r"[^\w-]+", "_", course.resolve().name) or "course"
    return f"c = get_config()\n\nc.CourseDirectory.course_id = {course_id!r}\n\n{SAFEGUARDS}"


def config_files(course: Path) -> list[Path]:
    """The files that nbgrader reads. A later one overrides the earlier ones."""
    shared = [*map(Path, reversed(jupyter_config_path()))]
    paths = [each / "jupyter_config.py" for each in shared]
    paths += [each / CONFIG for each in (*shared, course)]
    return [each for path in paths for each in (path, path.with_suffix(".json")) if each.is_file()]


def read_settings(course: Path, assignment: str) -> CourseSettings:
    config = Config()
    for path in config_files(course):
        config.merge(_load(path))

    def get(section: str, key: str, default: Any) -> Any:
        return config[section].get(key, default)

    def marks(section: str, kind: str, default: str) -> MarkerPair:
        begin, end = (  # nbgrader spells it "delimeter".
            str(get(section, f"{side}_{kind}_delimeter", f"{side.upper()} {default}"))
            for side in ("begin", "end")
        )
        return _comment(begin), _comment(end)

    structure = "{nbgrader_step}/{student_id}/{assignment_id}"
    try:
        folder = course / get("CourseDirectory", "directory_structure", structure).format(
            nbgrader_step=get("CourseDirectory", "source_directory", "source"),
            student_id=".",
            assignment_id=assignment,
        )
    except (AttributeError, LookupError, ValueError) as error:
        raise UsageError(f"The directory_structure in {CONFIG} is not a valid pattern.") from error
    return CourseSettings(
        folder=folder,
        solution=marks("ClearSolutions", "solution", "SOLUTION"),
        hidden=marks("ClearHiddenTests", "test", "HIDDEN TESTS"),
        has_safeguards=all(
            key in config[section]
            for section, key in re.findall(r"(?m)^c\.(\w+)\.(\w+)", SAFEGUARDS)
        ),
    )


def _comment(mark: str) -> str:
    return mark if mark.startswith("#") else f"### {mark}"


def _load(path: Path) -> Config:
    """Run the file, as nbgrader itself does."""
    loader = JSONFileConfigLoader if path.suffix == ".json" else PyFileConfigLoader
    try:
        return loader(path.name, path=str(path.parent)).load_config()
    except (Exception, SystemExit) as error:
        cause = printable(f"{type(error).__name__}: {error}", 200)
        raise UsageError(f"{path} cannot be loaded ({cause}).") from error
