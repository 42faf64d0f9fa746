"""The cells of an nbgrader source notebook, and their marked regions."""

import ast
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.base.decoding import decode
from autograder.base.errors import UsageError
from autograder.source.cells import notebook_source


@dataclass(frozen=True, eq=False)
class SourceCell:
    number: int
    is_code: bool
    text: str  # Code is without its magics.
    id: str
    is_solution: bool
    is_graded: bool
    is_task: bool
    points: float

    @property
    def is_manual(self) -> bool:
        return self.is_task or (self.is_graded and self.is_solution)

    @property
    def is_test(self) -> bool:
        return self.is_code and self.is_graded and not self.is_manual

    @property
    def statements(self) -> list[ast.stmt]:
        return ast.parse(self.text).body


def read_cells(path: Path) -> list[SourceCell]:
    try:
        notebook = json.loads(decode(path.read_bytes()))
        cells = [_cell(number, each) for number, each in enumerate(notebook["cells"], 1)]
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise UsageError(f"{path} is not a notebook that Jupyter can open.") from error
    for cell in cells:
        place = f"{path}, cell {cell.number},"
        if cell.is_test and re.search(r"(?m)^\s*#+ *(HASHED )?AUTOTEST\b", cell.text):
            raise UsageError(
                f"{place} has AUTOTEST lines. Use the notebook that"
                " `nbgrader generate_assignment --source_with_tests` makes of it."
            )
        for name in ("SOLUTION", "HIDDEN TESTS", "MARK SCHEME"):
            if cell.text.count(f"BEGIN {name}") != len(regions(cell.text, name)):
                raise UsageError(f"{place} has a BEGIN {name} without its END {name}.")
        if cell.is_code and (cell.is_test or cell.is_solution) and not is_python(cell.text):
            raise UsageError(f"{place} is not valid Python.")
    return cells


def is_python(text: str) -> bool:
    try:
        ast.parse(text)
    except (SyntaxError, ValueError):
        return False
    return True


def regions(text: str, name: str) -> list[re.Match[str]]:
    """From the line with BEGIN to the line with END. Group 1 is the indentation."""
    return list(re.finditer(rf"(?m)^([ \t]*).*BEGIN {name}.*\n((?:.*\n)*?).*END {name}.*", text))


def without_regions(text: str, *names: str) -> str:
    for name in names:
        for region in reversed(regions(text, name)):
            text = text[: region.start()] + text[region.end() + 1 :]
    return text


def _cell(number: int, cell: dict[str, Any]) -> SourceCell:
    marks = cell.get("metadata", {}).get("nbgrader", {})
    text, is_code = "".join(cell["source"]), cell["cell_type"] == "code"
    return SourceCell(
        number,
        is_code,
        notebook_source("", [(number, text)]).text if is_code else text,
        str(marks.get("grade_id") or f"cell_{number}"),
        bool(marks.get("solution") or (is_code and regions(text, "SOLUTION"))),
        bool(marks.get("grade")),
        bool(marks.get("task")),
        float(marks.get("points") or 0),
    )
