"""Ending a process, and detaching it from its streams."""

import contextlib
import os
import signal


def kill_group(pid: int) -> None:
    for kill in (os.killpg, os.kill):  # It may not have a group of its own yet.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            kill(pid, signal.SIGKILL)


def silence(*descriptors: int) -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in descriptors:
        os.dup2(nowhere, descriptor)
    os.close(nowhere)
