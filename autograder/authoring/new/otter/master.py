"""Walk through a master notebook's blocks: questions, with prompts, solutions and tests."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.authoring.new.otter import answers, cases
from autograder.base.errors import UsageError
from autograder.exercise.notebook_cells import Document
from autograder.exercise.tables import read_text

Cell = dict[str, Any]
BOUNDARY = re.compile(r"(?i)#\s+(begin|end)\s+(question|prompt|solution|tests)")
_CONFIG = re.compile(r"(?i)#\s+assignment\s+config")
_FENCED = re.compile(r"(?ms)^ *```otter *\n(.*?)^ *``` *$")
_IGNORED = re.compile(r"(?i)##\s*ignore\s*##|#\s*ignore")
_QUESTION_KEYS = {"name", "manual", "points", "check_cell", "export", "all_or_nothing"}
_TO_TYPE = "_Type your answer here, replacing this text._"


@dataclass
class _Question:
    name: str
    settings: dict[str, Any]
    tests: list[cases.Case] = field(default_factory=list)
    prompts: list[Cell] = field(default_factory=list)
    code_answers: list[Cell] = field(default_factory=list)
    written_answer: Cell | None = None


class Master:
    """`document` is the same notebook with nbgrader's metadata, and `settings` its config."""

    def __init__(self, master: Document, path: Path) -> None:
        self.settings: dict[str, Any] = {}
        self.remarks: list[str] = []
        self._path, self._question = path, _Question("", {})
        self._cells: list[Cell] = []
        self._blocks: list[str] = []
        code = (each["source"] for _, each in cells_in(master) if each["cell_type"] == "code")
        self.uses_numpy = any(re.search(r"\b(numpy|pandas|datascience)\b", each) for each in code)
        for number, cell in cells_in(master):
            try:
                self._read(cell)
            except UsageError as error:
                raise UsageError(f"{path}, cell {number}, {error}.") from error
        if self._blocks:
            raise UsageError(f"{path} lacks an `# END {self._blocks[-1].upper()}`.")
        self.document = master | {"cells": self._cells}

    def group(self, name: str) -> dict[str, Any]:
        """A group of settings, such as `generate`. Empty if it is just `true`."""
        return value if isinstance(value := self.settings.get(name), dict) else {}

    def _read(self, cell: Cell) -> None:
        text, is_raw = cell["source"], cell["cell_type"] == "raw"
        block = self._blocks[-1] if self._blocks else ""
        if is_raw and _CONFIG.match(text):
            own = cases.settings_in(text)
            if file := own.get("config_file"):
                self.settings |= cases.settings_in(read_text(self._path.parent / file))
            self.settings |= own
        elif is_raw and (boundary := BOUNDARY.match(text)):
            self._enter_or_leave(boundary[1].lower() == "begin", boundary[2].lower(), text)
        elif block == "tests" and cell["cell_type"] == "code":
            is_doctest = self.group("tests").get("ok_format", True)
            self._question.tests.append(cases.read_case(text, cell.get("outputs", ()), is_doctest))
        elif block == "tests":
            raise UsageError("is among the tests, but is not a code cell")
        elif cell["cell_type"] == "code":
            self._add_code(cell)
        elif block == "solution" and "otter_include" not in cell["metadata"].get("tags", ()):
            self._add_written_answer(cell)
        else:
            self._question.prompts += [cell] * (block == "prompt")
            self._cells.append(cell | {"source": answers.without_ignored(text)})

    def _enter_or_leave(self, is_start: bool, block: str, text: str) -> None:
        around = [] if block == "question" else ["question"]
        if self._blocks != (around if is_start else [*around, block]):
            raise UsageError(f"has a `{text.splitlines()[0]}` where Otter does not allow it")
        self._blocks = [*around, block] if is_start else around
        if block == "question" and is_start:
            settings = cases.settings_in(text)
            if "name" not in settings:
                raise UsageError("has a question without a name")
            self.remarks += [
                f"`{key}` is not a setting of a question, and is ignored as in Otter."
                for key in settings.keys() - _QUESTION_KEYS
            ]
            self._question = _Question(str(settings["name"]), settings)
        elif block == "question":
            self._end_question(self._question)
            self._question = _Question("", {})

    def _add_code(self, cell: Cell) -> None:
        """Cut answers from every code cell. Otter does so only inside a solution block."""
        whole = answers.without_ignored(cell["source"])
        if variable := self.group("seed").get("variable"):
            value = self.group("seed").get("student_value")
            whole = re.sub(rf"(?m)^([ \t]*{re.escape(variable)} *=)(?!=).*", rf"\1 {value}", whole)
        cell["source"] = text = answers.without_otter(whole)
        release = answers.for_students(text)
        if release != text:
            self._mark(cell, solution=True, release=release)
            self._question.code_answers.append(cell)
        self._cells += [cell] if text.strip() or not whole.strip() else []

    def _add_written_answer(self, cell: Cell) -> None:
        """The model answer goes into the cell in which students write theirs."""
        question = self._question
        if question.written_answer:
            question.written_answer["source"] += f"\n\n{cell['source']}"
        elif question.settings.get("manual"):
            prompt = question.prompts[-1] if question.prompts else None
            own = (
                self._cells.pop()
                if prompt and self._cells[-1]["source"] == prompt["source"]
                else None
            )
            question.written_answer = (own or {"cell_type": "markdown"}) | {
                "source": cell["source"]
            }
            self._mark(
                question.written_answer, solution=True, release=own["source"] if own else _TO_TYPE
            )
            self._cells.append(question.written_answer)

    def _end_question(self, question: _Question) -> None:
        total, name = question.settings.get("points"), question.name
        points = cases.points_of(total, question.tests) if question.tests else []
        if question.settings.get("manual"):
            if not (question.written_answer or question.code_answers):
                self._add_written_answer({"source": ""})
            cell = question.written_answer or question.code_answers[-1]
            left = max(total - sum(points), 0) if isinstance(total, int | float) else 0
            own = f"{name}-by-hand" if points else name
            cell["metadata"]["nbgrader"] |= {"grade": True, "grade_id": own, "points": left}
            self.remarks += [f"{own} is marked by hand, but has no points yet."] * (not left)
        elif not points:
            self.remarks.append(f"{name} has no tests and is not manual, so it gives no points.")
        if points:
            is_all_or_nothing = bool(question.settings.get("all_or_nothing"))
            graded = cases.graded_text(question.tests, points, is_all_or_nothing)
            public = cases.public_text(question.tests)
            start = f"{cases.PLAIN_NUMBERS}\n" * self.uses_numpy
            graded, public = (
                start * bool(re.search(r"repr\(|getvalue", each)) + each
                for each in (graded, public)
            )
            cell = {"cell_type": "code", "source": graded, "outputs": [], "execution_count": None}
            release = public or "# The tests of this question are hidden."
            total = round(sum(points), 9)
            self._mark(cell, grade=True, locked=True, grade_id=name, points=total, release=release)
            self._cells.append(cell)

    def _mark(self, cell: Cell, **marks: object) -> None:
        plain = dict.fromkeys(("grade", "solution", "locked", "task"), False)
        own = {"schema_version": 3, "grade_id": f"cell-{len(self._cells) + 1}", **plain, **marks}
        cell["metadata"] = cell.get("metadata", {}) | {"nbgrader": own}


def cells_in(document: Document) -> Iterator[tuple[int, Cell]]:
    """Each cell with its number. A fenced `otter` block counts as a raw cell, as in Otter."""
    for number, stored in enumerate(document["cells"], 1):
        cell = (
            {"metadata": {}} | stored | {"source": "".join(stored["source"]).replace("\r\n", "\n")}
        )
        parts = _FENCED.split(cell["source"])
        if len(parts) == 1:
            yield from [(number, cell)] * (not _IGNORED.match(cell["source"]))
            continue
        for index, text in enumerate(parts):
            kind = "raw" if index % 2 else "markdown"
            part: Cell = {"cell_type": kind, "metadata": {}, "source": text.strip("\n")}
            yield from [(number, part)] * bool(text.strip())
