"""Notice what one task's code leaves behind in the process, as it may harm the next task."""

import os
import sys

_getcwd, _scandir, _dup, _close = os.getcwd, os.scandir, os.dup, os.close  # A suite may patch them.


def surroundings() -> object:
    """The current folder, its files, open files, threads and settings, as a value to compare."""
    decimal = getattr(sys.modules.get("decimal"), "getcontext", lambda: None)()
    settings = sys.getrecursionlimit(), decimal and (decimal.prec, decimal.rounding)
    try:
        _close(first_free := _dup(2))  # The lowest free descriptor shows a file left open.
        files = {
            entry.name: (entry.stat().st_size, entry.stat().st_mtime_ns)
            for entry in _scandir()
            if not entry.name.startswith((".", "__pycache__"))
        }
        return _getcwd(), files, len(sys._current_frames()), first_free, settings
    except OSError:
        return object()
