"""The notebook of a notebook exercise, which is handed out and graded as a notebook."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from autograder.base.errors import UsageError
from autograder.base.records import SourceFile
from autograder.exercise.notebook_cells import Document, NotebookCell, cells_of, in_format_4
from autograder.exercise.notebook_release import USUAL_MARKERS, Markers, released
from autograder.exercise.tables import TomlTable, read_text

CELL_SECONDS = 30.0  # What nbgrader allows.
_IMPORT = re.compile(r"(?m)^[ \t]*(?:from +([\w.]+) +)?import +([\w.]+|\*)")
_MAGIC = re.compile(r"(?m)^[ \t]*(\w+ *= *)?%%?(?!matplotlib|time)[a-z]{2}")
_CODE = re.compile(r"(?m)^\s*[^#\s]")
_CHECK = re.compile(r"(?im)^[^#\n]*(assert|raise|check|test|verify|\b(eq|ok)_\()")


@dataclass(frozen=True, slots=True)
class Notebook:
    """It must hold no solutions: a student's process is forked from one that has this object."""

    path: Path  # The author's notebook or, in a handout, the students' version.
    is_released: bool
    markers: Markers  # The course's own markers, if it has any.
    cells: tuple[NotebookCell, ...]  # As students get them.
    imports: tuple[str, ...]  # Such as `matplotlib.pyplot`.

    def source(self) -> Document:
        """With the solutions and hidden tests, except in a handout."""
        return parse_document(self.path, read_text(self.path))

    def release(self) -> Document:
        return self.source() if self.is_released else released(self.source(), self.markers)

    def as_work(self, document: Document) -> SourceFile:
        """The source or the release, as if a student had handed it in."""
        return SourceFile(self.path.name, "", (), json.dumps(document))

    def cell(self, name: str) -> NotebookCell | None:
        return next((cell for cell in self.cells if cell.name == name), None)

    def has_example(self, name: str) -> bool:
        """Whether the part of a test cell that students see checks anything."""
        cell = self.cell(name)
        signs = _CHECK if cell and cell.has_hidden_tests else _CODE
        return bool(cell and signs.search(cell.text))


def read_notebook(rubric: TomlTable, folder: Path, solutions: Path | None) -> Notebook:
    name, table = rubric.get("notebook", str), rubric.table("markers")
    if not name.endswith(".ipynb") or Path(name).name != name:
        rubric.refuse("notebook", "must be a file's name, such as `homework.ipynb`")
    table.allow_only(*USUAL_MARKERS)
    markers = {kind: table.texts(kind) for kind in table.values}
    for kind in (kind for kind, pair in markers.items() if len(pair) != 2):
        table.refuse(kind, "must be two strings: the start marker and the end marker")
    path = (solutions or folder) / name
    document = parse_document(path, read_text(path))
    try:
        cells = cells_of(released(document, markers) if solutions else document)
    except UsageError as error:
        raise UsageError(f"{path}: {error}.") from error
    names = [cell.name for cell in cells if cell.name or cell.is_graded]
    for cell in cells:
        if cell.is_graded and (not cell.name or names.count(cell.name) > 1):
            raise UsageError(f"{path}: cell {cell.number} needs a `grade_id` of its own.")
    code = "\n".join(cell.text for cell in cells_of(document) if cell.is_code)
    imports = {".".join(filter(None, found)) for found in _IMPORT.findall(code)}
    imports |= {"IPython"} if _MAGIC.search(code) else set()
    return Notebook(path, solutions is None, markers, cells, tuple(sorted(imports)))


def parse_document(path: Path, text: str) -> Document:
    try:
        defaults: Document = {"metadata": {}, "nbformat": 4, "nbformat_minor": 0}
        document = defaults | in_format_4(json.loads(text))
        document["cells"] = [{"metadata": {}} | cell for cell in document["cells"]]
        cells_of(document)
    except Exception as error:  # A wrong structure can fail in any way.
        raise UsageError(f"{path} is not a notebook that Jupyter can open.") from error
    return document
