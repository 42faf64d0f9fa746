"""The part of the self-check that runs in a student's kernel: record cells, and show results.

The set-up cell runs this file by its path. It imports nothing of the grader, which runs in
another process, so it cannot clash with the student's names or with an installed grader.
"""

import atexit
import importlib.util
import json
import os
import runpy
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any
from uuid import uuid4

_WORKING = "Checking ... Code that never finishes is stopped after some seconds, so please wait."
_LAUNCH = (
    "import sys; sys.path[0] = sys.argv[1];"
    " from autograder.delivery.selfcheck.inline_report import main; main(sys.argv[1])"
)


class CellLog:
    """Every cell that the kernel has run: its execution count, text, id and time."""

    def __init__(self, shell: Any) -> None:
        self._shell = shell
        history = enumerate(shell.history_manager.input_hist_raw)
        self.runs: list[tuple[int, str, str | None, float]] = [(*e, None, 0) for e in history]
        shell.events.register("pre_run_cell", self._add)

    def _add(self, info: Any) -> None:
        request = getattr(self._shell, "parent_header", None) or {}
        deleted = request.get("metadata", {}).get("deletedCells") or ()
        self.runs = [run for run in self.runs if run[2] not in deleted]
        if info.store_history:
            number = len(self._shell.history_manager.input_hist_raw)
            self.runs.append((number, info.raw_cell, getattr(info, "cell_id", None), time.time()))


class CheckFailed(AssertionError):
    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return str(self).splitlines()


class SelfCheck:
    def __init__(self, shell: Any, log: CellLog, checker: Path, given: Sequence[str]) -> None:
        self._shell, self._log, self._checker, self._given = shell, log, checker, given

    def __call__(self, task: str | int = "") -> None:
        """Show the stars of one task, such as "2C", or of all tasks."""
        self._check(task, must_pass=False)

    def require(self, task: str) -> None:
        """Like calling it, but raise an error if an example fails, for `nbgrader validate`."""
        self._check(task, must_pass=True)

    def run(self, module: str) -> None:
        """Run a given module as a program, with your latest code."""
        for name in self._given:
            if name == module or _uses_cells(sys.modules.get(name), self._shell):
                sys.modules.pop(name, None)
        runpy.run_module(module, run_name="__main__")

    def _check(self, task: str | int, must_pass: bool) -> None:
        show = partial(self._shell.display_pub.publish, transient={"display_id": uuid4().hex})
        show({"text/plain": _WORKING})
        shown = {"text/plain": ""}
        try:
            answer = self._ask(task)
            if must_pass and not answer["passed"]:
                raise CheckFailed(answer["text"])
            shown = {"text/html": answer["html"], "text/plain": answer["text"]}
        finally:
            show(shown, update=True)

    def _notebook(self) -> str:
        """The saved notebook: the one that the editor names, or the only one for this exercise."""
        folder = Path(self._shell.starting_dir)
        for variable in ("__vsc_ipynb_file__", "__session__"):
            path = folder / Path(str(self._shell.user_ns.get(variable, ""))).name
            if path.is_file():
                return str(path)
        (exercise,) = (self._checker / "exercises").iterdir()
        set_up = f"({exercise.name!r}, stubs=".encode()
        with suppress(OSError, ValueError):
            (path,) = (each for each in folder.glob("*.ipynb") if set_up in each.read_bytes())
            return str(path)
        return ""

    def _ask(self, task: str | int) -> dict[str, Any]:
        if problem := next(self._problems(), ""):
            raise CheckFailed(problem)
        request = {"task": str(task), "runs": self._log.runs, "notebook": self._notebook()}
        process = subprocess.run(
            [sys.executable, "-c", _LAUNCH, str(self._checker)],
            input=json.dumps(request).encode(),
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
    files = checker / "exercises" / exercise
    for module in given:
        shutil.copy(files / f"{module}.py", checker.parent)
    for name in data:  # Beside the notebook too, where the student's `open` looks.
        if not os.path.lexists(name):
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(files / name, name)
    sys.path.insert(0, str(checker.parent))
    for name in stubs:  # So `from deck import Deck` finds what a cell has defined.
        sys.modules[name] = shell.user_module
    if not hasattr(shell, "self_check_log"):  # The set-up cell may be run again.
        shell.self_check_log = CellLog(shell)
    print("The self-check is ready.")
    return SelfCheck(shell, shell.self_check_log, checker, given)
