"""Wait for a child process, and end it together with all the processes that it started."""

import os
import signal
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from io import FileIO
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # A student's process imports this file, and `subprocess` is slow to import.
    from subprocess import Popen

if sys.platform == "win32":
    from autograder.execution.win32 import job_objects

START_SECONDS = 120
_ENDING_SECONDS = 20


def wait_unless(process: "Popen[Any]", reason: Callable[[], str], tick: float) -> str:
    """Wait for the process, unless `reason()` gives a reason to end it. Returns that reason."""
    from subprocess import TimeoutExpired

    try:
        while not (why := reason()):
            with suppress(TimeoutExpired):
                process.wait(tick)
                break
        return why
    finally:
        end(process)


def end(process: "Popen[Any]", grace: float = 0) -> int:
    """End the process, and return its exit status. It has `grace` seconds to tidy up first."""
    from subprocess import TimeoutExpired

    if grace and os.name == "posix":
        process.terminate()
        with suppress(TimeoutExpired):
            process.wait(grace)
    if process.returncode is None or (grace and process.returncode) or os.name == "nt":
        kill_group(process.pid)
    status = process.wait()
    for stream in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            stream.close()
    return status


def kill_group(pid: int) -> None:
    if sys.platform == "win32":
        job_objects.end(pid)
        return
    for kill in (os.killpg, os.kill):  # It may not have a group of its own yet.
        with suppress(ProcessLookupError, PermissionError):
            kill(pid, signal.SIGKILL)


def end_descendants() -> None:
    deadline = time.monotonic() + _ENDING_SECONDS
    with suppress(ChildProcessError):  # None is left.
        while time.monotonic() < deadline:
            for pid in descendants():
                kill_group(pid)
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def descendants() -> dict[int, int]:
    """On Linux, the id of each process below this one, with its resident memory in bytes."""
    children: defaultdict[int, dict[int, int]] = defaultdict(dict)
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError, IndexError):
            fields = stat_fields(name)
            children[int(fields[1])][int(name)] = int(fields[21]) * os.sysconf("SC_PAGE_SIZE")
    found: dict[int, int] = {}
    parents = [os.getpid()]
    while parents:
        own = children.pop(parents.pop(), {})
        found |= own
        parents += own
    return found


def stat_fields(process: int | str) -> list[str]:
    """The fields of /proc/PID/stat after the name, which can hold spaces and brackets."""
    with FileIO(f"/proc/{process}/stat") as file:  # Not `open`, which a suite may patch.
        return file.readall().rpartition(b")")[2].decode().split()


def silence(*descriptors: int) -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in descriptors:
        os.dup2(nowhere, descriptor)
    os.close(nowhere)
