"""Work out from a kernel's history which cells the notebook now has, and in which order."""

import ast
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

from autograder.exercise.model import Exercise
from autograder.intake.size_limits import Unreadable
from autograder.intake.sources import read_notebook
from autograder.source.bindings import Definition, bindings, names_read
from autograder.source.cells import notebook_source
from autograder.source.pieces import Parsed, parse

SAVE_ADVICE = "The grader sees only the saved notebook, so save before you hand in."
_DEFINED = re.compile(r"^(?:(?:async +)?def|class) +(\w+)", re.MULTILINE)
_SAVED_ID = re.compile(r"[\w-]+")  # VS Code gives a kernel an address instead.


@dataclass(frozen=True, slots=True)
class CodeCell:
    number: int  # What Jupyter shows beside the cell.
    source: str
    cell_id: str | None = None  # Unknown before the set-up, and in some editors.
    time: float = 0


@dataclass(frozen=True, slots=True)
class SavedNotebook:
    """The notebook's file, as the grader reads it."""

    cells: tuple[CodeCell, ...] = ()  # Those with code, numbered as in the feedback.
    time: float = 0
    stored: Sequence[dict[str, Any]] = ()  # All cells, with their metadata.

    @classmethod
    def read(cls, path: str) -> "SavedNotebook":
        try:
            cells = json.loads(read_notebook("", Path(path).read_bytes()).document)["cells"]
        except (OSError, Unreadable):  # The check also works without the file.
            return cls()
        code = (each for each in enumerate(cells, 1) if each[1]["cell_type"] == "code")
        runs = (CodeCell(number, cell["source"].rstrip(), cell["id"]) for number, cell in code)
        return cls(tuple(runs), Path(path).stat().st_mtime, cells)

    def cell_of(self, run: CodeCell) -> CodeCell | None:
        """Find the saved cell by id, else by text or definitions: some editors send no id."""
        if _SAVED_ID.fullmatch(run.cell_id or "") and any(cell.cell_id for cell in self.cells):
            return next((cell for cell in self.cells if cell.cell_id == run.cell_id), None)
        same = [cell for cell in self.cells if cell.source == run.source]
        alike = [cell for cell in self.cells if _looks_edited(cell.source, run.source)]
        return next(iter(same + alike), None)

    def numbers_of(self, runs: Sequence[CodeCell]) -> dict[CodeCell, int]:
        """Each cell's number, counted from the top. Unsaved cells come after the last saved one."""
        if not self.cells:
            return {run: run.number for run in runs}
        later = count(self.cells[-1].number + 1)
        return {run: cell.number if (cell := self.cell_of(run)) else next(later) for run in runs}

    def never_run(self, runs: Sequence[CodeCell]) -> list[CodeCell]:
        were_run = {self.cell_of(run) for run in runs}
        sources = {run.source for run in runs}
        return [
            cell
            for cell in self.cells
            if cell not in were_run and cell.source not in sources and _is_work(cell)
        ]


def current(runs: Sequence[CodeCell], saved: SavedNotebook) -> list[CodeCell]:
    """The latest version of each cell. Running a cell again does not move it."""
    runs = [replace(run, source=run.source.rstrip()) for run in runs if _is_work(run)]
    has_ids = not {c.cell_id for c in saved.cells}.isdisjoint({r.cell_id for r in runs} - {None})
    kept: dict[CodeCell, int] = {}  # Each with the number of the cell's first run.
    for run in reversed(runs):
        cell = saved.cell_of(run)
        if later := next((each for each in kept if _is_same_cell(each, run, saved)), None):
            kept[later] = run.number
        elif run.cell_id:
            if cell or not (has_ids and saved.time > run.time):  # Otherwise it was deleted.
                kept[run] = run.number
        elif cell or names_defined(run.source).difference(*map(_names_replaced_by, kept)):
            kept[run] = run.number
    first_run = sorted(kept, key=kept.__getitem__)
    places = {run: cell.number for run in first_run if (cell := saved.cell_of(run))}
    from_top = iter(sorted(places, key=places.__getitem__))
    return _in_order_of_use([next(from_top) if r in places else r for r in first_run], places)


def differences(
    exercise: Exercise, runs: Sequence[CodeCell], saved: SavedNotebook
) -> Iterator[str]:
    """A message for each difference between the file and the kernel."""
    latest = {run: saved.cell_of(run) for run in runs}
    unsaved = []
    for run, cell in latest.items():
        if cell and cell.source != run.source and saved.time > run.time:
            yield f"Cell [{run.number}] was edited after it was run. Run it again."
        elif cell.source != run.source if cell else saved.cells and names_defined(run.source):
            unsaved.append(run)
    if unsaved:
        numbers = ", ".join(f"[{run.number}]" for run in unsaved)
        yield f"You ran cell {numbers}, but have not saved since. {SAVE_ADVICE}"
    given = {line.strip() for stub in exercise.stubs for line in stub.text.split("\n")}
    given.add("raise NotImplementedError()")  # As nbgrader writes it.
    for cell in saved.never_run(runs):
        is_python = _parsed(cell.source).statements or _parsed(cell.source).broken
        if is_python and not given.issuperset(_code_lines(cell)):
            yield not_run_yet(cell)


def not_run_yet(cell: CodeCell) -> str:
    """Name a cell by one of its lines, since a cell that was never run shows no number."""
    lines = _code_lines(cell)
    line = next((each for each in lines if _DEFINED.match(each)), lines[0])
    return f"The cell with `{line[:60]}` has not been run yet. Run it."


def _code_lines(cell: CodeCell) -> list[str]:
    return [each for line in cell.source.split("\n") if (each := line.strip())[:1] not in "#"]


def _is_work(run: CodeCell) -> bool:
    """An emptied cell counts too, since it removes the code that the cell had."""
    return not run.source.lstrip().startswith(("# Self-check", "self_check"))


def _is_same_cell(later: CodeCell, run: CodeCell, saved: SavedNotebook) -> bool:
    if later.cell_id and run.cell_id:
        return later.cell_id == run.cell_id
    if (cell := saved.cell_of(run)) and (other := saved.cell_of(later)):
        return cell == other
    return run.source == later.source or _looks_edited(run.source, later.source)


def _names_replaced_by(run: CodeCell) -> frozenset[str]:
    """The names that it redefines. `class Team(Team)` still needs the earlier definition."""
    return names_defined(run.source) - _read(run.source)


def _looks_edited(old: str, new: str) -> bool:
    starts_alike = old.partition("\n")[0] == new.partition("\n")[0]
    before, after = (set(_DEFINED.findall(text)) or names_defined(text) for text in (old, new))
    return starts_alike and not before.isdisjoint(after)


def _in_order_of_use(runs: list[CodeCell], places: dict[CodeCell, int]) -> list[CodeCell]:
    """Put each cell whose position is unknown after the cells that define the names it uses."""
    ordered: list[CodeCell] = []
    seen = set()

    def place(run: CodeCell) -> None:
        if run not in seen:
            seen.add(run)
            for name in sorted(_read(run.source)):
                home = next((each for each in runs if name in names_defined(each.source)), run)
                if not (run in places and home in places):
                    place(home)
            ordered.append(run)

    for run in runs:
        place(run)
    return ordered


@cache
def _parsed(source: str) -> Parsed:
    return parse(notebook_source("", [(1, source)]))


@cache
def _read(source: str) -> frozenset[str]:
    """The names from other cells that a cell needs while it runs."""
    names, own = set[str](), set[str]()
    for statement in _parsed(source).statements:
        parts: list[ast.AST] = [statement]
        if isinstance(statement, Definition):
            parts = [*statement.decorator_list, *getattr(statement, "bases", ())]
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            parts = [statement.value] if statement.value else []
        elif isinstance(statement, ast.Import | ast.ImportFrom):
            parts = []
        names |= set[str]().union(*map(names_read, parts)) - own
        own |= {name for name, _ in bindings(statement)}
    return frozenset(names)


@cache
def names_defined(source: str) -> frozenset[str]:
    parsed = _parsed(source)
    names = {name for statement in parsed.statements for name, _ in bindings(statement)}
    return frozenset(names.union(*(broken.names for broken in parsed.broken)))
