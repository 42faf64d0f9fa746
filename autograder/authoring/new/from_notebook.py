"""Draft a notebook exercise from an nbgrader source notebook."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from autograder.authoring.new.course_config import CourseConfig, read_course_config
from autograder.authoring.new.draft import Draft, DraftCriterion, title_for
from autograder.authoring.new.notebook_files import add_files
from autograder.authoring.new.notebook_titles import main_title, questions
from autograder.base.decoding import decode
from autograder.base.errors import UsageError
from autograder.exercise.model import MOST_POINTS
from autograder.exercise.notebook import parse_document
from autograder.exercise.notebook_cells import Document, NotebookCell, Role, cells_of
from autograder.exercise.notebook_release import USUAL_MARKERS, Markers, cut_regions, released

_AUTOTEST = re.compile(r"(?m)^\s*#+ *(HASHED )?AUTOTEST\b")
_STUB = re.compile(r"#+ *YOUR CODE HERE\s*(raise NotImplementedError|\Z)")
_START = re.compile(r"(?<![A-Z])(BEGIN|START)(?![A-Z])")
_NOT_SECRET = re.compile(r"(?i)public|visible|open|your|here|example|set-?up")


def draft_from_notebook(path: Path, name: str) -> Draft:
    config, document = read_course_config(path.parent), read_document(path)
    if config.header:
        document["cells"][:0] = read_document(config.header)["cells"]
    if config.footer:
        document["cells"] += read_document(config.footer)["cells"]
    return draft_from_document(document, path, name, config)


def read_document(path: Path) -> Document:
    return parse_document(path, decode(path.read_bytes()))


def draft_from_document(
    document: Document, path: Path, name: str, config: CourseConfig | None = None
) -> Draft:
    """`path` gives the notebook's name, and the folder in which its data files are."""
    config = config or CourseConfig()
    try:
        _clean_up(document, config.markers)
        release = cells_of(released(document, config.markers))
        if refusal := next(_refusals(document, release, config.markers), ""):
            raise UsageError(refusal)
    except UsageError as error:
        raise UsageError(f"{path} cannot be imported: {error}.") from error
    file = f"{path.stem}.ipynb"
    draft = Draft(main_title(release) or title_for(name))
    draft.settings = {"notebook": file, "seconds": config.seconds}
    draft.settings |= {f"markers.{kind}": pair for kind, pair in config.markers.items()}
    draft.hidden[file] = json.dumps(document, indent=1) + "\n"
    for cell, task, title in questions(release):
        title = _marks(document, cell.number).get("title") or title
        suite = "" if cell.is_manual else file
        draft.criteria.append(DraftCriterion(cell.name, title, suite, task, points=cell.points))
    draft.faults += [
        f"Cell {cell.number} has hidden tests but is not a graded cell, so they would give no"
        " points. Make it a test cell, and import again."
        for cell, kind, _ in cut_regions(document, config.markers)
        if kind == "hidden_tests" and not (cell.is_graded or cell.is_authors)
    ]
    add_files(draft, document, path, config.markers)
    return draft


def _marks(document: Document, number: int) -> dict[str, Any]:
    marks: dict[str, Any] = document["cells"][number - 1]["metadata"].get("nbgrader") or {}
    return marks


def _clean_up(document: Document, markers: Markers) -> None:
    """Update old metadata, and drop stored outputs except in cells that are marked by hand."""
    with_solution = {
        c.number for c, kind, _ in cut_regions(document, markers) if kind == "solution"
    }
    names: set[str] = set()
    for stored, cell in zip(document["cells"], cells_of(document), strict=True):
        marks = _marks(document, cell.number)
        if cell.number in with_solution and cell.role in (Role.PLAIN, Role.LOCKED):
            marks |= {"solution": True, "locked": False}
        if cell.is_graded:
            marks["points"] = _points(marks.get("points") or 0, cell.number)
        if cell.role is not Role.PLAIN or marks.get("solution"):
            name = cell.name or f"cell-{cell.number}"
            if name.lower() in names or not cell.name:
                marks["grade_id"] = name = name + f"-{cell.number}" * (name.lower() in names)
            names.add(name.lower())
            stored["metadata"]["nbgrader"] = marks
        else:  # A copy of a cell keeps the id, even after it was made an ordinary one.
            stored["metadata"].pop("nbgrader", None)
        if cell.is_code and not cell.is_manual:
            stored |= {"outputs": [], "execution_count": None}


def _points(written: Any, number: int) -> float:
    """Old notebooks have them as text."""
    try:
        if 0 <= float(written) <= MOST_POINTS:
            return float(written)
    except (TypeError, ValueError):
        pass
    raise UsageError(f"cell {number} has {written!r} as its points, which is not a valid number")


def _refusals(
    document: Document, release: Sequence[NotebookCell], markers: Markers
) -> Iterator[str]:
    cells, metadata = cells_of(document), document["metadata"]
    language = (metadata.get("kernelspec") or {}).get("language") or "python"
    if not language.lower().startswith("python"):
        yield f"it is written in {language}, and only Python can be graded"
    if not any(cell.is_graded for cell in cells):
        yield "it has no nbgrader test cell, so nothing in it can be graded"
    answers = [cell for cell in cells if cell.role is Role.ANSWER and cell.is_code]
    has_regions = any(USUAL_MARKERS["solution"][0] in cell.text for cell in answers)
    if answers and not has_regions and all(_STUB.search(cell.text) for cell in answers):
        yield "it has no solutions; use the notebook in nbgrader's source folder"
    for cell in cells:
        if cell.is_code and _AUTOTEST.search(cell.text):
            yield (
                f"cell {cell.number} has AUTOTEST lines; use the notebook that"
                " `nbgrader generate_assignment --source_with_tests` makes of it"
            )
    for cell, kind, _ in cut_regions(document, markers):
        if kind == "solution" and cell.role is Role.TEST:
            yield f"cell {cell.number} is a test cell, but has a solution region"
    for cell in release:
        if cell.is_graded and (marker := _unknown_marker(cell.text)):
            yield (
                f"cell {cell.number} has `{marker}`, which looks like a marker of your course, but"
                " no nbgrader_config.py above the notebook sets it. Set it there or, if students"
                " may see what follows it, delete that line"
            )


def _unknown_marker(text: str) -> str:
    """A comment such as `# BEGIN GRADING`, if another one ends that region."""
    lines: list[str] = [each.strip() for each in re.findall(r"(?m)^ *(?:#|==|<!--).*", text)]
    for line in filter(_START.search, lines):
        has_end = any(_START.sub(word, line) in lines for word in ("END", "STOP"))
        if has_end and not _NOT_SECRET.search(line):
            return line
    return ""
