"""Tell quickly whether files have changed, by their sizes and times."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from stat import S_ISDIR

from autograder.base.ledger import digest_of_facts

# They can hold thousands of files, none of which is graded.
_TOOLS_FOLDERS = {".git", ".venv", "venv", "node_modules", "__pycache__"}


def stamp_of(paths: Iterable[Path], leave_out: Iterable[Path] = ()) -> str:
    facts = [
        (path,)
        if S_ISDIR(status.st_mode)
        else (path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        for path, status in entries_under(paths, leave_out)
    ]
    return digest_of_facts(sorted(facts))


def entries_under(
    paths: Iterable[Path], leave_out: Iterable[Path] = ()
) -> Iterator[tuple[str, os.stat_result]]:
    """The paths that exist, and all inside them. Links inside them are not followed."""
    unwanted, folders = set(map(os.path.abspath, leave_out)), []
    for path in map(os.path.abspath, paths):
        with suppress(OSError):
            yield path, os.stat(path)
            folders.append(path)
    while folders:
        with suppress(OSError), os.scandir(folders.pop()) as entries:
            for each in (each for each in entries if each.path not in unwanted):
                yield each.path, each.stat(follow_symlinks=False)
                if each.is_dir(follow_symlinks=False) and each.name not in _TOOLS_FOLDERS:
                    folders.append(each.path)
