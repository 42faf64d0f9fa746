"""The files of an exercise, without backups, caches and hidden files."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

_CLUTTER = re.compile(
    r"(?i)[.#].*|~\$.*|.*(~|\.(py[co]|bak|orig|rej|swp|tmp))|__pycache__|__macosx"
    r"|thumbs\.db|desktop\.ini"
)


def is_clutter(name: str) -> bool:
    return bool(_CLUTTER.fullmatch(name))


def contents_by_path(folder: Path, prefix: str = "") -> dict[str, bytes]:
    return {prefix + p.relative_to(folder).as_posix(): p.read_bytes() for p in files_in(folder)}


def files_in(folder: Path, above: tuple[str, ...] = ()) -> Iterator[Path]:
    real = os.path.realpath(folder)
    if real in above or (folder / "pyvenv.cfg").exists():
        return
    for path in sorted(folder.iterdir()):
        if is_clutter(path.name):
            continue
        if path.is_dir():
            yield from files_in(path, (*above, real))
        elif path.is_file():
            yield path
