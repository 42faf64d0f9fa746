"""Notice an accident in one task's code that changes the whole process, and may harm the next."""

import os
import sys

_getcwd, _scandir, _dup, _close = os.getcwd, os.scandir, os.dup, os.close  # A suite may patch them.


def surroundings() -> set[object]:
    """Facts that should stay true: the folder and each file in it, threads and settings."""
    decimal = getattr(sys.modules.get("decimal"), "getcontext", lambda: None)()
    settings = sys.getrecursionlimit(), decimal and (decimal.prec, decimal.rounding)
    try:
        _close(first_free := _dup(2))  # The lowest free descriptor shows a file left open.
        files = {
            (entry.name, entry.stat().st_size, entry.stat().st_mtime_ns)
            for entry in _scandir()
            if entry.is_file() and not entry.name.startswith(".")
        }
        return {*files, (_getcwd(), len(sys._current_frames()), first_free, settings)}
    except OSError:
        return {object()}
