"""Folders as dictionaries from a relative path to the file's content."""

import errno
import itertools
from pathlib import Path


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def write_files(folder, files):
    """Write `{path: content}`. A path that ends in `/` is an empty folder."""
    for name, content in files.items():
        path = folder / name
        (path if name.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
        if not name.endswith("/"):
            path.write_bytes(as_bytes(content))
    return folder


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def fill_disk(patch, writes_left=0):
    """After so many more calls, `Path.write_bytes` runs out of room halfway."""
    calls, write = itertools.count(), Path.write_bytes

    def write_what_fits(path, content):
        if next(calls) < writes_left:
            return write(path, content)
        write(path, content[: len(content) // 2])
        raise OSError(errno.ENOSPC, "No space left on device")

    patch.setattr(Path, "write_bytes", write_what_fits)
