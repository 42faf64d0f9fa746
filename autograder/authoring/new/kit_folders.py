"""Create the two folders of a new exercise, and remove them again if that fails."""

import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from autograder.base.errors import UsageError

PARTS = ("exercises", "solutions")
Files = Mapping[str, Mapping[str, str | bytes]]  # By one of PARTS, and then by path.
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,59}")
_WINDOWS_DEVICE = re.compile(r"(?i)con|prn|aux|nul|com\d|lpt\d")


def check_name_and_place(name: str, kit: Path) -> None:
    if not _NAME.fullmatch(name):
        raise UsageError(
            f"{name!r} cannot name an exercise: use up to 60 letters (a to z), digits, _ or -,"
            " and start with a letter."
        )
    if _WINDOWS_DEVICE.fullmatch(name):
        raise UsageError(f"{name!r} cannot name an exercise: Windows reserves that name.")
    for folder in (kit, *(kit / part for part in PARTS)):
        if folder.exists() and not folder.is_dir():
            raise UsageError(f"{folder} is a file, but the kit needs a folder there.")
    for path in (path for part in PARTS for path in (kit / part).glob("*")):
        if path.name.lower() == name.lower():  # On macOS and Windows they are one folder.
            raise UsageError(f"{path} exists already; choose another name.")


@contextmanager
def new_folders(name: str, kit: Path) -> Iterator[None]:
    """Remove them after an error or Ctrl-C, as half an exercise would block the next try."""
    with ExitStack() as undo:
        for folder in (kit / part / name for part in PARTS):
            for above in reversed(folder.parents):
                if not above.exists():
                    undo.callback(_remove_if_empty, above)
            folder.mkdir(parents=True)
            undo.callback(shutil.rmtree, folder, ignore_errors=True)
        yield
        undo.pop_all()


def write_files(name: str, kit: Path, files: Files) -> None:
    for part, contents in files.items():
        for path, content in contents.items():
            (target := kit / part / name / path).parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content.encode() if isinstance(content, str) else content)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
