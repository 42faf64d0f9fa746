"""Confine the student's process with whatever the operating system offers."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from autograder.execution.interpreter import switched_off
from autograder.execution.sandbox.protections import EVERYTHING, Sandbox
from autograder.execution.sandbox.scratch import is_overfull

__all__ = ["Sandbox", "is_overfull", "prepare"]


def prepare(scratch: Path, private: Sequence[Path], cpu_seconds: int = 30) -> Sandbox:
    """Do the slow work once, for any number of forked children.

    `scratch` may be emptied between children but not replaced, as the rules hold on to the folder
    itself. `private` paths stay unreadable even inside the Python installation.
    """
    without = switched_off()
    scratch = scratch.resolve(strict=True)
    private = [Path(os.path.realpath(path)) for path in private]
    if "sandbox" not in without:
        if sys.platform == "linux":
            from autograder.execution.sandbox import linux

            return linux.prepare(scratch, private, without, cpu_seconds)
        if sys.platform == "darwin":
            from autograder.execution.sandbox import macos

            return macos.prepare(scratch, private, cpu_seconds)
        if sys.platform == "win32":
            from autograder.execution.sandbox import windows

            return windows.prepare(cpu_seconds)
    return Sandbox(off=EVERYTHING, steps=())
