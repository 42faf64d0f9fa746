"""Prepare an interpreter for a student's code, before any of that code is in it."""

import sys
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from autograder.execution.child import folds
from autograder.execution.protocol.channel import Needs

if TYPE_CHECKING:
    from autograder.execution.child.pytest_tools import PytestTools

_hidden_modules: dict[str, ModuleType] = {}  # Only to keep them alive.


def prepare(needs: Needs, scratch: Path, *, with_helpers: bool = True) -> "PytestTools | None":
    """Gives the `tools` for a `Server`, and hides the grader's modules from `import`."""
    tools = None
    if needs != "calls":
        from autograder.execution.child.pytest_tools import PytestTools

        tools = PytestTools(scratch, with_helpers=with_helpers and needs == "suite")
    folds.install()
    hide_the_grader()
    return tools


def hide_the_grader() -> None:
    sys.argv[:] = ["submission"]
    for name in [name for name in sys.modules if name.partition(".")[0] == "autograder"]:
        _hidden_modules[name] = sys.modules.pop(name)
