"""Digests of all that can change a verdict, besides the submission."""

import os
import site
import sys
import sysconfig
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.machinery import all_suffixes
from pathlib import Path

from autograder.base.ledger import digest, digest_of_facts
from autograder.base.output_names import STATE
from autograder.execution import sandbox
from autograder.execution.interpreter import import_path, kept_variables
from autograder.exercise.kit import PACKAGE
from autograder.exercise.model import Exercise
from autograder.judging.together.suite_bundle import SuiteBundle

_TOOLS_OWN = {"__pycache__", ".pytest_cache", ".ipynb_checkpoints", ".git", ".venv", ".DS_Store"}
_IMPORTED = (*all_suffixes(), ".pth", ".zip", ".egg", ".egg-link", ".egg-info", ".dist-info")


def exercise_version(exercise: Exercise) -> str:
    """By content, so that a kit which was moved or checked out again is the same."""
    folders = filter(None, (exercise.folder, exercise.solutions))
    return digest_of_facts([exercise.name, *map(_contents, folders), *_read_elsewhere(exercise)])


def grader_version() -> str:
    """The grader's code, Python, the installed packages and the system's protections."""
    python = (sys.version, sys.prefix, kept_variables(), time.tzname)
    installed = [list(_installed(folder)) for folder in import_path()]
    own = list(_stamps(_files(PACKAGE, "kit")))
    return digest_of_facts([own, python, installed, sandbox.conditions()])


def _read_elsewhere(exercise: Exercise) -> list[tuple[str, str]]:
    """A suite gets no files but those of its bundle, which may come from elsewhere in the kit."""
    try:
        files = SuiteBundle(exercise, exercise.suite_files).files if exercise.suite_files else {}
    except (OSError, SyntaxError, ValueError):  # Judging says what is wrong.
        return []
    own = f"../../exercises/{exercise.name}/"
    elsewhere = (name for name in files if name.startswith("..") and not name.startswith(own))
    return [(name, digest(files[name])) for name in sorted(elsewhere)]


def _contents(root: Path) -> dict[str, str]:
    contents = {}
    for path in filter(os.path.isfile, _files(root)):
        with suppress(OSError), open(path, "rb", 0) as file:  # What cannot be read decides nothing.
            contents[path.removeprefix(str(root))] = digest(file.read())
    return contents


def _files(root: Path | str, *left_out: str) -> Iterator[str]:
    seen = set()
    for folder, folders, names in os.walk(root, followlinks=True):
        status = os.stat(folder)
        real = (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(folder)
        if real in seen or STATE in folders:  # A circle of links, or an output folder.
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(set(folders).difference(_TOOLS_OWN, left_out))
        yield from (folder + os.sep + name for name in sorted({*names} - _TOOLS_OWN))


def _installed(folder: str) -> Iterator[tuple[str, int, int]]:
    """An installer leaves its trace at the top. Elsewhere, packages are edited by hand."""
    managed = (*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib"))
    is_managed = folder in map(os.path.realpath, managed)
    paths = [folder]
    with suppress(OSError):
        entries = [folder + os.sep + name for name in sorted(os.listdir(folder))]
        paths = [entry for entry in entries if entry.endswith(_IMPORTED)]
        for entry in entries:
            if entry != str(PACKAGE) and os.path.exists(start := f"{entry}{os.sep}__init__.py"):
                paths += [start] if is_managed else _files(entry)
    return _stamps(paths)


def _stamps(paths: Iterable[str]) -> Iterator[tuple[str, int, int]]:
    """By size and time, as Python itself tells that a module has changed."""
    for path in paths:
        with suppress(OSError):
            yield path, (status := os.stat(path)).st_size, status.st_mtime_ns
