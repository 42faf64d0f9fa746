"""The cells to run for a student: their own, and the author's tests and locked cells among them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import filterfalse

from autograder.base.records import SourceFile
from autograder.execution.runner import CellCode, CellRun
from autograder.exercise.notebook import Notebook
from autograder.exercise.notebook_cells import Document, NotebookCell, Role, cells_of
from autograder.judging.notebook.script_cells import script_cells
from autograder.source.cell_matching import cells_in, is_same_text, matched
from autograder.source.cells import python_of

_SELF_CHECK = re.compile(r"# Self-check (set-up:|of .*\nself_check\()")
_USES_IPYTHON = re.compile(r"get_ipython|InteractiveShell")
_MAGIC = re.compile(r"\s*(?:[\w., ]+=\s*)?(%%?\w+.*)")
# Leaving these out, or running only their Python, changes nothing that a test could notice.
_HARMLESS = re.compile(
    r"(%timeit(?!.* -\w*o)|%%?(matplotlib|time|(re)?load_ext +autoreload|autoreload|config|pip"
    r"|conda|xmode|whos?|pinfo2?|lsmagic|html|latex|markdown|javascript|js|svg|capture\s*$))(?!\w)"
)
_SHELL = re.compile(r"([\w., ]+= *)?(!|%%?(bash|sh|script|system|sx)\b|%%!)")
_EXPORTED = re.compile(r"""(?m)^ *get_ipython\(\)\.system\(['"](.*)['"]\)""")  # `!` in a script.
# These only print. A package that `pip` would have installed is noticed when it is imported.
_NO_EFFECT = re.compile(
    r"! *((ls|dir|pwd|cat|head|tail|wc|echo|date|which|tree|nvidia-smi|\S+ --version)\b[^>&;|]*"
    r"(\| *(head|tail|wc)\b[^>&;|]*)?"
    r"|.*\b(pip3?|conda) +(install|list|show|freeze)\b(?!.*(&&|;)).*)"
)
# These check nothing. If a test needs what they do, it fails for the author's solution too.
_HANDLES_FILES = re.compile(r"! *(rm|mkdir|cp|mv|touch|echo|wget|curl|unzip|tar)\b[^&;|]*")


@dataclass(frozen=True, slots=True)
class CellStep:
    code: CellCode
    own: NotebookCell | None  # None for a cell that the student deleted.
    released: NotebookCell | None  # None for one that they added.

    @property
    def is_unchanged(self) -> bool:
        return bool(self.own and self.released and is_same_text(self.own, self.released))

    @property
    def is_answer(self) -> bool:
        return self.released is None or self.released.is_answer

    @property
    def shell_commands(self) -> list[str]:
        """Those that would have an effect in a kernel. The grader runs none."""
        text, python = self.code.text, self.code.python
        lines = filter(_SHELL.match, _skipped_lines(_EXPORTED.sub(r"!\1", text), python))
        in_python = re.findall(r"(?m)^[^#\n]*?\b(os\.system\(.*)", python)
        return [*filterfalse(_NO_EFFECT.fullmatch, lines), *in_python]

    @property
    def shell_check(self) -> str:
        """The first shell command that may check the student's work, such as `!pytest`."""
        return next(filterfalse(_HANDLES_FILES.fullmatch, self.shell_commands), "")


StepRun = tuple[CellStep, CellRun]


class CellPlanner:
    def __init__(self, notebook: Notebook, source: Document) -> None:
        self._released, self._source = notebook.cells, cells_of(source)
        self._before = str(source["metadata"].get("before_each_cell", ""))
        self._skipped = {
            cell
            for cell, stored in zip(notebook.cells, source["cells"], strict=True)
            if "skip-execution" in str(stored["metadata"].get("tags")) and not cell.is_answer
        }

    def of(self, work: SourceFile, seconds: Mapping[str, float]) -> Iterator[CellStep]:
        """`seconds` has the time limits by cell name, and the default under the empty name."""
        cells = cells_in(work) or script_cells(self._released, work.text)
        starts = {cell.number: cell.first_line for cell in work.cells}
        if not work.document:  # A script's cells are its text, in pieces.
            line = 1
            for part in cells:
                starts[part.number], line = line, line + part.text.count("\n")
        cells = [cell for cell in cells if not _SELF_CHECK.match(cell.text)]
        for own, released in matched(self._released, cells):
            is_authors = bool(released and released.is_authors)
            cell = self._source[released.number - 1] if released and is_authors else own
            is_test = is_authors and cell is not None and cell.role is Role.TEST
            if cell is None:
                continue
            # As in nbgrader, an answer runs even if it was made a text cell by accident.
            is_only_copy = cell.name and [each.name for each in cells].count(cell.name) == 1
            if not (released if released and is_only_copy else cell).is_code:
                continue
            if not is_test and (not cell.text.strip() or released in self._skipped):
                continue
            python = python_of(cell.text)
            is_in_file = not is_authors and cell.number in starts
            whose = "the author's" if is_authors else "your"
            code = CellCode(
                text=cell.text,
                python=python,
                needs_ipython=_needs_ipython(cell.text, python),
                path=work.path if is_in_file else f"<{whose} cell {cell.number}>",
                first_line=starts[cell.number] if is_in_file else 1,
                seconds=seconds.get(cell.name if is_test else "", seconds[""]),
                is_own=not is_authors,
                is_test=is_test,
                before=self._before,
            )
            yield CellStep(code, own, released)


def _skipped_lines(text: str, python: str) -> list[str]:
    """The lines that are not Python: magics and shell commands."""
    pairs = zip(text.split("\n"), python.split("\n"), strict=False)
    return [line.strip() for line, kept in pairs if line.strip() != kept.strip()]


def _needs_ipython(text: str, python: str) -> bool:
    magics = (found[1] for line in _skipped_lines(text, python) if (found := _MAGIC.match(line)))
    return bool(_USES_IPYTHON.search(python)) or not all(map(_HARMLESS.match, magics))
