"""Keep the suite's code to the scratch folder while it acts on the student's word.

The student chooses the file where a suite wraps `open`, or opens a path that their code returned.
"""

import os
import re
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import takewhile
from pathlib import Path
from threading import get_ident
from typing import Any

from autograder.execution.host.active import active_code, has_active_student

# Python's audit events, each with the number of its first arguments that are paths.
_PATHS = {"os.rename": 2, "open": 1} | {
    f"os.{name}": 1
    for name in "chdir chmod chown listdir mkdir remove rmdir scandir truncate utime".split()  # noqa: SIM905
}
_REFUSED = (
    *("os.exec", "os.fork", "os.link", "os.posix_spawn", "os.spawn", "os.startfile", "os.symlink"),
    *("os.system", "subprocess.Popen", "socket.bind", "socket.connect", "socket.sendto"),
)
_READ_CODE = ("importlib._bootstrap_external", "zipimport", "tokenize")
_SECRET_SUFFIXES = (".py", ".pyc", ".toml", ".ipynb")
_WRITES = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_SYSTEM = tuple(map(Path, (sys.prefix, sys.base_prefix, "/usr")))
_USES_FILES = re.compile(rb"open\b|\.(read_|write_|load|unlink)|shutil|\bos\b|filecmp|fileinput")

_confined: dict[int, tuple[Path, Sequence[Path]]] = {}  # By thread.
_opened_for_the_reference: set[str] = set()
_is_learning = False


@contextmanager
def confined_to(scratch: Path, data_folders: Sequence[Path]) -> Iterator[None]:
    """The data files in `data_folders` can still be read."""
    _install()
    thread = get_ident()
    is_outermost = thread not in _confined
    _confined[thread] = scratch, data_folders
    try:
        yield
    finally:
        if is_outermost:
            del _confined[thread]


def guard_tests(folder: Path) -> None:
    """From now on, tests keep to the scratch folder, to data, and to what `learning` notes."""
    if any(_USES_FILES.search(path.read_bytes()) for path in folder.glob("*.py")):
        _install()


@contextmanager
def learning() -> Iterator[None]:
    """What the tests open for the reference, no student has chosen."""
    global _is_learning
    _is_learning = True
    try:
        yield
    finally:
        _is_learning = False


@cache
def _install() -> None:
    """Not before it is needed: a hook slows the whole process a little, and cannot be removed."""
    sys.addaudithook(_check)


def _check(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _PATHS and event not in _REFUSED:
        return
    if sys._getframe(1).f_globals.get("__name__") in _READ_CODE:
        return
    is_read = event == "open" and not arguments[2] & _WRITES
    names = arguments[: _PATHS.get(event, 0)]
    if places := _confined.get(get_ident()):
        is_allowed = event not in _REFUSED and all(_is_open(n, is_read, *places) for n in names)
    else:
        is_watched = event in ("open", "os.remove", "os.rename") and _is_by_a_test()
        is_allowed = not is_watched or all(_is_open_to_a_test(n, is_read) for n in names)
    if not is_allowed:
        raise PermissionError(13, "Permission denied", *names[:1])


def _is_by_a_test() -> bool:
    """Not the grader's own doing, nor part of an import."""
    if not has_active_student():
        return False
    callers = (frame for frame, _ in traceback.walk_stack(sys._getframe(2)))
    frames = takewhile(
        lambda f: not str(f.f_globals.get("__name__")).startswith("autograder."), callers
    )
    codes = [each.f_code for each in frames]
    hidden = f"{active_code().program.exercise.solutions}{os.sep}"
    is_import = any(each.co_name == "<module>" for each in codes)
    return not is_import and any(each.co_filename.startswith(hidden) for each in codes)


def _is_open_to_a_test(name: Any, is_read: bool) -> bool:
    if isinstance(name, int) or name == os.devnull:
        return True
    path, exercise = os.path.realpath(os.fsdecode(name)), active_code().program.exercise
    if _is_learning:
        _opened_for_the_reference.add(path)
    if path in _opened_for_the_reference:
        return True
    folders = (exercise.folder, exercise.solutions or exercise.folder, *_SYSTEM)
    return _is_open(name, is_read, active_code().scratch, folders)


def _is_open(name: Any, is_read: bool, scratch: Path, data_folders: Sequence[Path]) -> bool:
    if isinstance(name, int):  # One of this process's descriptors.
        return False
    path = Path(os.fsdecode(name or ".")).resolve()
    if is_read and path.suffix.lower() not in _SECRET_SUFFIXES:
        return any(path.is_relative_to(each.resolve()) for each in (scratch, *data_folders))
    return path.is_relative_to(scratch.resolve())
