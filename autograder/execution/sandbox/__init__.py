"""Confine the student's process with whatever the operating system offers."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from autograder.execution.sandbox.protections import (
    CHECKED_BY_PYTHON,
    EVERYTHING,
    Sandbox,
    switched_off,
)
from autograder.execution.sandbox.scratch import is_overfull

__all__ = ["Sandbox", "conditions", "is_overfull", "prepare"]


def conditions() -> list[object]:
    """The facts that decide which protections `prepare` can give. It starts no process."""
    if sys.platform == "win32":
        return [sys.getwindowsversion()]
    import resource

    kinds = sorted(name for name in vars(resource) if name.startswith("RLIMIT_"))
    # These two follow the machine's memory, and so may differ after a restart.
    kinds = [name for name in kinds if name not in ("RLIMIT_NPROC", "RLIMIT_SIGPENDING")]
    limits = [resource.getrlimit(getattr(resource, name)) for name in kinds]
    facts: list[object] = [os.uname()[2:], os.geteuid(), limits]
    if sys.platform == "linux":
        from autograder.execution.sandbox import landlock, seccomp

        facts += [landlock.version(), seccomp.available(), os.path.exists("/proc/self")]
    return facts


def prepare(
    scratch: Path,
    private: Sequence[Path],
    cpu_seconds: int = 30,
    off_before: Sequence[str] | None = None,
) -> Sandbox:
    """Do the slow work once, for any number of forked children.

    `scratch` may be emptied between children but not replaced, as the rules hold on to the folder
    itself. `private` paths stay unreadable even inside the Python installation. `off_before`
    is the `off` of an earlier call with the same paths. It spares macOS a second trial.
    """
    without = switched_off()
    scratch = scratch.resolve(strict=True)
    private = [Path(os.path.realpath(path)) for path in private]
    system = Sandbox(off=EVERYTHING, steps=())
    if "sandbox" not in without:
        if sys.platform == "linux":
            from autograder.execution.sandbox import linux

            system = linux.prepare(scratch, private, without, cpu_seconds)
        elif sys.platform == "darwin":
            from autograder.execution.sandbox import macos

            system = macos.prepare(scratch, private, cpu_seconds, off_before)
        elif sys.platform == "win32":
            from autograder.execution.sandbox import windows

            system = windows.prepare(scratch, cpu_seconds)
    if "audit" in without or CHECKED_BY_PYTHON.isdisjoint(system.off):
        return system
    from autograder.execution.sandbox.audit_hook import AuditHook

    return Sandbox(system.off, (*system.steps, AuditHook(scratch, private).install))
