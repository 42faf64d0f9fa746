"""Keep the suite's code to the scratch folder while it acts on the student's word.

A suite may wrap `open` to see how it is called, and then the student chooses the file.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from threading import get_ident
from typing import Any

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

_confined: dict[int, tuple[Path, Sequence[Path]]] = {}  # By thread.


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


@cache
def _install() -> None:
    """Not before it is needed: a hook slows the whole process a little, and cannot be removed."""
    sys.addaudithook(_check)


def _check(event: str, arguments: tuple[Any, ...]) -> None:
    if not (_confined and (event in _PATHS or event in _REFUSED) and get_ident() in _confined):
        return
    if sys._getframe(1).f_globals.get("__name__") in _READ_CODE:
        return
    is_read = event == "open" and not arguments[2] & _WRITES
    if event in _REFUSED or not all(_is_open(p, is_read) for p in arguments[: _PATHS[event]]):
        raise PermissionError(13, "Permission denied")


def _is_open(name: Any, is_read: bool) -> bool:
    if isinstance(name, int):  # One of this process's descriptors.
        return False
    scratch, data_folders = _confined[get_ident()]
    path = Path(os.fsdecode(name or ".")).resolve()
    if is_read and path.suffix.lower() not in _SECRET_SUFFIXES:
        return any(path.is_relative_to(each.resolve()) for each in (scratch, *data_folders))
    return path.is_relative_to(scratch.resolve())
