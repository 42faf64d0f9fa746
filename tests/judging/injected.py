"""Make one of the grader's own writes, forks or reads fail, in whichever process it happens.

A site is an operation with the line of the grader that leads to it. `main` stands in for the
worker's: the processes that it forks inherit the wrappers.
"""

import builtins
import errno
import io
import json
import os
import socket
import subprocess
import sys
import threading
from pathlib import Path

from autograder.execution.protocol import wire

OPERATIONS = [
    (os, "fork pipe dup dup2 setsid", errno.EAGAIN),
    (os, "mkdir chdir rename replace fsync", errno.ENOSPC),
    (os, "open scandir listdir read", errno.EMFILE),
    (io, "open", errno.ENOSPC),
    (Path, "open", errno.ENOSPC),  # Python 3.10 binds `io.open` for it on import.
    (builtins, "open", errno.EIO),
    (socket, "socketpair send_fds recv_fds", errno.EMFILE),
    (subprocess, "_fork_exec", errno.EAGAIN),
    (threading.Thread, "start", None),
    (wire, "write_frame read_frame", errno.EIO),
]
_write = os.write


def install(set_attribute, log, failing):
    """Write each site to the descriptor `log`, and raise at the site that is `failing`."""
    for owner, names, number in OPERATIONS:
        for name in filter(lambda name: hasattr(owner, name), names.split()):
            set_attribute(owner, name, _wrapped(getattr(owner, name), name, number, log, failing))


def _wrapped(operation, name, number, log, failing):
    def wrapper(*arguments, **keywords):
        frame = sys._getframe(1)
        while frame and not _is_grader(frame):
            frame = frame.f_back
        if frame:
            site = f"{name} {os.path.basename(frame.f_code.co_filename)}:{frame.f_lineno}"
            _write(log, f"{site}\n".encode())
            if site == failing:
                raise OSError(number, os.strerror(number)) if number else RuntimeError("no thread")
        return operation(*arguments, **keywords)

    for supported in (os.supports_dir_fd, os.supports_fd):  # `shutil` looks here.
        if operation in supported:
            supported.add(wrapper)
    return wrapper


def _is_grader(frame):
    name = frame.f_globals.get("__name__", "")
    return name.startswith("autograder.") and name != wire.__name__


def main():
    folder = Path.cwd().parent
    log = os.open(folder / "sites", os.O_WRONLY | os.O_APPEND)
    failing = json.loads((folder / "failing").read_text())
    install(setattr, log, failing)
    from autograder.judging import worker

    worker.main()
