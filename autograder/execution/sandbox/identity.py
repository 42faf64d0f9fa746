"""Choose the user and capabilities of student code on Linux, if the grader runs as root."""

import os
import struct
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from autograder.execution.sandbox import installation, libc
from autograder.execution.sandbox.trial_process import is_true_in_child, refused

NOBODY = 65534

# From linux/capability.h.
_CAPABILITY_VERSION = 0x20080522
_OPEN_ANY_FILE, _READ_ANY_FILE = 1 << 1, 1 << 2


@dataclass(frozen=True, slots=True)
class Identity:
    is_nobody: bool = False
    capabilities: int = 0

    def assume(self) -> None:
        if self.is_nobody:
            libc.prctl(libc.PR_SET_KEEPCAPS, 1)
            os.setgroups([])
            os.setresgid(NOBODY, NOBODY, NOBODY)
            os.setresuid(NOBODY, NOBODY, NOBODY)
        sets = struct.pack("=6I", self.capabilities, self.capabilities, 0, 0, 0, 0)
        libc.call("capset", struct.pack("=Ii", _CAPABILITY_VERSION, 0), sets)


def choose(scratch: Path, *, prefer_nobody: bool) -> Identity:
    """The weakest identity that can still import modules and use `scratch`. It then owns that.

    Python may sit in a home folder that others cannot enter, and then a capability has to stay.
    """
    if os.geteuid() != 0:
        return Identity()
    candidates = [Identity(True), Identity(True, _READ_ANY_FILE)] if prefer_nobody else []
    candidates += [Identity(False, kept) for kept in (0, _READ_ANY_FILE, _OPEN_ANY_FILE)]
    needed = _sample_of_installation()
    for identity in candidates:
        owner = NOBODY if identity.is_nobody else 0
        with suppress(OSError):  # A container may have no second user; the trial then fails.
            os.chown(scratch, owner, owner)
        if is_true_in_child(partial(_can_work, identity, scratch, needed)):
            return identity
    raise PermissionError(f"Student code could not read Python's own files or write to {scratch}.")


def is_shut_out(identity: Identity, private: Sequence[Path]) -> bool:
    """Whether file permissions alone keep this identity from all of `private`."""

    def is_closed(path: Path) -> bool:
        try:
            # A folder that cannot be listed may still be entered, so test that.
            return refused(os.stat, f"{path}/.") if os.path.isdir(path) else refused(_open, path)
        except FileNotFoundError:
            return False  # It may be readable once it is created.

    def all_are_closed() -> bool:
        identity.assume()
        return all(map(is_closed, private))

    return is_true_in_child(all_are_closed)


def _sample_of_installation() -> list[str]:
    """The module folders, and one file of each imported package there, except the grader."""
    folders = [os.path.join(folder, "") for folder in installation.module_folders()]
    files = [
        getattr(module, "__file__", None) or ""
        for name, module in list(sys.modules.items())
        if "." not in name and not __name__.startswith(f"{name}.")
    ]
    files.append(getattr(find_spec("pytest"), "origin", None) or "")  # It is imported later.
    prefixes = tuple(folders)
    return folders + [file for file in files if file.startswith(prefixes) and os.path.exists(file)]


def _can_work(identity: Identity, scratch: Path, needed: Sequence[str]) -> bool:
    identity.assume()
    for path in needed:
        _open(path)
    trial = scratch / f"trial-{os.getpid()}"
    trial.mkdir()
    trial.rmdir()
    return True


def _open(path: str | Path) -> None:
    os.close(os.open(path, os.O_RDONLY | os.O_NONBLOCK))
