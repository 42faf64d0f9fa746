"""The cells of a notebook, each with the role that nbgrader's metadata gives it."""

import json
import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any

OWN_PREFIX = "kit-"  # Starts the id of each cell that the grader adds, other than stars.
Document = dict[str, Any]  # A notebook's JSON, in nbformat 4.


class Role(Enum):
    PLAIN = "plain"  # The student may change or delete it.
    ANSWER = "answer"  # Test cells judge it.
    WRITTEN = "written"  # An answer, in words or in code, that a person marks.
    TASK = "task"  # A question that a person marks, and that has no cell for its answer.
    LOCKED = "locked"
    TEST = "test"


@dataclass(frozen=True, slots=True)
class NotebookCell:
    number: int  # Among all cells, from 1.
    kind: str  # code, markdown or raw.
    text: str
    name: str = ""  # nbgrader's `grade_id`, and the id of the criterion if the cell has one.
    id: str = ""  # Jupyter's own.
    role: Role = Role.PLAIN
    points: float = 0
    has_hidden_tests: bool = False  # In the students' version: hidden tests were cut from it.

    @property
    def is_code(self) -> bool:
        return self.kind == "code"

    @property
    def is_answer(self) -> bool:
        return self.role in (Role.ANSWER, Role.WRITTEN)

    @property
    def is_manual(self) -> bool:
        return self.role in (Role.WRITTEN, Role.TASK)

    @property
    def is_graded(self) -> bool:
        return self.is_manual or self.role is Role.TEST

    @property
    def is_authors(self) -> bool:
        """Whether the author's text counts, whatever the student's copy says."""
        return self.role in (Role.TASK, Role.LOCKED, Role.TEST)


def in_format_4(document: Document) -> Document:
    if "cells" in document:
        return document
    import nbformat  # It is slow to import, and only older formats need it.

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        old = nbformat.reader.reads(json.dumps(document))  # type: ignore[no-untyped-call]
        return dict(nbformat.convert(old, 4))  # type: ignore[no-untyped-call]


def cells_of(document: Mapping[str, Any]) -> tuple[NotebookCell, ...]:
    return tuple(_cell(number, cell) for number, cell in enumerate(document["cells"], 1))


def _cell(number: int, cell: Mapping[str, Any]) -> NotebookCell:
    metadata = cell.get("metadata", {})
    marks, kind = metadata.get("nbgrader") or {}, cell["cell_type"]
    points = marks.get("points")
    return NotebookCell(
        number,
        kind,
        re.sub(r"\r\n?", "\n", "".join(cell["source"])).encode(errors="replace").decode(),
        re.sub(r"^\W+|[^\w.-]+", "_", str(marks.get("grade_id") or "")),
        str(cell.get("id") or ""),
        _role(marks, kind),
        points if isinstance(points, int | float) else 0,
        bool(metadata.get("has_hidden_tests")),
    )


def _role(marks: Mapping[str, Any], kind: str) -> Role:
    if marks.get("task"):
        return Role.TASK
    if marks.get("grade"):
        return Role.WRITTEN if marks.get("solution") or kind != "code" else Role.TEST
    if marks.get("solution"):
        return Role.ANSWER
    return Role.LOCKED if marks.get("locked") else Role.PLAIN
