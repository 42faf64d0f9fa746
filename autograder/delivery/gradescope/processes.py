"""Run a command within limits, and leave none of its descendants running. Linux only."""

import os
import signal
import subprocess
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Literal

from autograder.execution.sandbox import libc

_PR_SET_CHILD_SUBREAPER = 36
_TICK_SECONDS = 0.03
_ENDING_SECONDS = 20

Ending = Literal["finished", "failed", "time", "memory"]


def supervise(command: Sequence[str], output: IO[bytes], seconds: float, megabytes: int) -> Ending:
    """The limits are for all descendants together, as without seccomp student code can fork."""
    with suppress(OSError):  # Orphans then come to this process, and so stay its descendants.
        libc.prctl(_PR_SET_CHILD_SUBREAPER, 1)
    deadline = time.monotonic() + seconds
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output)
    try:
        with suppress(OSError):  # If memory does run out, the kernel is to spare this process.
            Path(f"/proc/{child.pid}/oom_score_adj").write_text("1000")
        while child.poll() is None:
            if time.monotonic() > deadline:
                return "time"
            if sum(_descendants().values()) > megabytes * 2**20:
                return "memory"
            time.sleep(_TICK_SECONDS)
        return "failed" if child.returncode else "finished"
    finally:
        child.kill()
        child.wait()
        _end_descendants()


def _end_descendants() -> None:
    deadline = time.monotonic() + _ENDING_SECONDS
    with suppress(ChildProcessError):  # None is left.
        while time.monotonic() < deadline:
            for pid in _descendants():
                with suppress(OSError):
                    os.kill(pid, signal.SIGKILL)
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def _descendants() -> dict[int, int]:
    """Each one's process id, with its resident memory in bytes."""
    children: defaultdict[int, dict[int, int]] = defaultdict(dict)
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as file:
            fields = file.read().rpartition(b")")[2].split()  # A process chooses its own name.
            children[int(fields[1])][int(name)] = int(fields[21]) * os.sysconf("SC_PAGE_SIZE")
    found: dict[int, int] = {}
    parents = [os.getpid()]
    while parents:
        own = children.pop(parents.pop(), {})
        found |= own
        parents += own
    return found
