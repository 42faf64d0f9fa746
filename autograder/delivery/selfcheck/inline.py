"""The self-check's part inside a student's kernel: remember the cells, and show the answer.

The set-up cell runs this file by its path. It imports nothing of the grader, which runs in
another process, so neither the student's names nor an installed grader can get in its way.
"""

import atexit
import importlib.util
import json
import os
import re
import runpy
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

# Not a parser, since a cell with a syntax error must give way to its correction too.
_DEFINED = re.compile(r"^(?:(?:async +)?def|class) +(\w+)", re.MULTILINE)
_ASSIGNED = re.compile(r"^(\w[\w, ]*?) *(?::[^=\n]+)?=[^=]", re.MULTILINE)
_IMPORT = re.compile(r"^(?:from|import) .*", re.MULTILINE)
_LAUNCH = (
    "import sys; sys.path[0] = sys.argv[1];"
    " from autograder.delivery.selfcheck.inline_answer import main; main(sys.argv[1])"
)


@dataclass(frozen=True)
class Run:
    number: int  # What Jupyter shows beside the cell.
    source: str
    cell_id: str | None = None  # Unknown before the set-up, and in some editors.


def current(runs: Sequence[Run]) -> list[Run]:
    """The latest version of each cell, in the order in which they were last run."""
    kept: list[Run] = []
    for run in reversed(runs):
        if not any(_replaces(later, run) for later in kept) and _may_stay(run, kept):
            kept.append(run)
    return kept[::-1]


def _replaces(later: Run, run: Run) -> bool:
    if later.cell_id and run.cell_id:
        return later.cell_id == run.cell_id
    if run.source.partition("\n")[0] != later.source.partition("\n")[0]:
        return False
    return not set(_DEFINED.findall(run.source)).isdisjoint(_DEFINED.findall(later.source))


def _may_stay(run: Run, later: Sequence[Run]) -> bool:
    """Without an id, a cell counts while it holds the last of some definition or import."""
    return bool(run.cell_id or _provided(run).difference(*map(_provided, later)))


@cache
def _provided(run: Run) -> frozenset[str]:
    patterns = (_DEFINED, _ASSIGNED, _IMPORT)
    return frozenset(found for pattern in patterns for found in pattern.findall(run.source))


class Log:
    """All that a kernel has run."""

    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self.runs = [Run(*each) for each in enumerate(shell.history_manager.input_hist_raw)]
        shell.events.register("pre_run_cell", self._add)

    def _add(self, info: Any) -> None:
        request = getattr(self._shell, "parent_header", None) or {}
        deleted = request.get("metadata", {}).get("deletedCells") or ()
        self.runs = [run for run in self.runs if run.cell_id not in deleted]
        if info.store_history:
            number = len(self._shell.history_manager.input_hist_raw)
            self.runs.append(Run(number, info.raw_cell, getattr(info, "cell_id", None)))


class CheckFailed(AssertionError):
    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return str(self).splitlines()


class SelfCheck:
    def __init__(self, shell: Any, log: Log, checker: Path, given: Sequence[str]) -> None:
        self._shell, self._log, self._checker, self._given = shell, log, checker, given

    def __call__(self, task: str | int = "") -> None:
        """Show the stars of one task, such as "2C", or of all tasks."""
        self._show(self._ask(task))

    def require(self, task: str) -> None:
        """The same, but an error if an example fails. `nbgrader validate` looks for errors."""
        answer = self._ask(task)
        if not answer["passed"]:
            raise CheckFailed(answer["text"])
        self._show(answer)

    def run(self, module: str) -> None:
        """Run a given module as a program, with your latest code."""
        for name in self._given:
            if name == module or _uses_cells(sys.modules.get(name), self._shell):
                sys.modules.pop(name, None)
        runpy.run_module(module, run_name="__main__")

    def _show(self, answer: dict[str, Any]) -> None:
        self._shell.display_pub.publish({"text/html": answer["html"], "text/plain": answer["text"]})

    def _ask(self, task: str | int) -> dict[str, Any]:
        if problem := next(self._problems(), ""):
            raise CheckFailed(problem)
        # nbgrader runs each saved cell once, so none is an old version of another.
        runs = self._log.runs if "NBGRADER_EXECUTION" in os.environ else current(self._log.runs)
        cells = [(run.number, run.source) for run in runs]
        process = subprocess.run(
            [sys.executable, "-c", _LAUNCH, str(self._checker)],
            input=json.dumps({"task": str(task), "cells": cells}).encode(),
            capture_output=True,
            cwd=self._checker.parent,
        )
        if process.returncode:
            cause = process.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise CheckFailed(f"The self-check could not run. {cause}")
        return dict(json.loads(process.stdout))

    def _problems(self) -> Iterator[str]:
        if sys.version_info < (3, 10):  # noqa: UP036
            yield "The self-check needs a kernel with Python 3.10 or later."
        importlib.invalidate_caches()
        if not importlib.util.find_spec("pytest"):
            yield "The self-check needs pytest. Run this in a new cell: %pip install pytest"
        if not self._checker.is_dir():
            yield "The self-check's files are gone. Run the set-up cell at the top again."


def _uses_cells(module: ModuleType | None, shell: Any) -> bool:
    """Whether a module holds a function or class of the student's, perhaps an old version."""
    own = shell.user_ns["__name__"]
    values = vars(module).values() if module else ()
    return any(getattr(value, "__module__", "") == own for value in values)


def set_up(
    exercise: str, stubs: Sequence[str], given: Sequence[str], data: Sequence[str] = ()
) -> SelfCheck:
    shell = sys.modules["IPython"].get_ipython()
    checker = Path(__file__).parents[3]
    atexit.register(shutil.rmtree, checker.parent, ignore_errors=True)
    for name in (*(f"{module}.py" for module in given), *data):
        shutil.copy(checker / "exercises" / exercise / name, checker.parent)
    for name in data:  # Beside the notebook too, where the student's `open` looks.
        if not os.path.lexists(name):
            shutil.copy(checker.parent / name, name)
    sys.path.insert(0, str(checker.parent))
    for name in stubs:  # So `from deck import Deck` finds what a cell has defined.
        sys.modules[name] = shell.user_module
    if not hasattr(shell, "self_check_log"):  # The set-up cell may be run again.
        shell.self_check_log = Log(shell)
    print("The self-check is ready.")
    return SelfCheck(shell, shell.self_check_log, checker, given)
