"""The limit on the scratch folder as a whole. The kernel limits only the size of each file."""

import errno
import os
from pathlib import Path

TOTAL_BYTES = 64 * 2**20
ENTRIES = 2000
DEPTH = 50


def is_overfull(scratch: Path) -> bool:
    """Whether student code has stored too much. The watchdog asks while that code runs."""
    size = entries = 0
    folders = [(str(scratch), 0)]
    while folders:
        folder, depth = folders.pop()
        try:
            with os.scandir(folder) as listing:
                for entry in listing:
                    entries += 1
                    if entry.is_dir(follow_symlinks=False):
                        folders.append((entry.path, depth + 1))
                    else:
                        size += _size(entry)
                    if size > TOTAL_BYTES or entries > ENTRIES or depth >= DEPTH:
                        return True
        except (FileNotFoundError, NotADirectoryError):
            continue  # Student code is still running, and has just removed it.
        except OSError as error:
            # What cannot be measured could hide any amount, unless the machine is to blame.
            return error.errno not in (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EIO)
    return False


def _size(entry: os.DirEntry[str]) -> int:
    try:
        return entry.stat(follow_symlinks=False).st_size
    except FileNotFoundError:
        return 0
