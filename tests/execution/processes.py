"""Find the processes of one run of the grader, by the temporary folder that it was given."""

import contextlib
import tempfile
import time
from pathlib import Path

import pytest


@contextlib.contextmanager
def marked_environment(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(folder))
        yield folder


def running(mark):
    """Each process that has a scratch folder inside `mark`, with its parent."""
    parents = {}
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if f"TMPDIR={mark}/".encode() in (process / "environ").read_bytes():
                fields = (process / "stat").read_text().rpartition(")")[2].split()
                parents[int(process.name)] = int(fields[1])
    return parents


def wait_until(condition, attempts=1200):
    for _ in range(attempts):
        if value := condition():
            return value
        time.sleep(0.05)
    return None


def survivors(mark):
    wait_until(lambda: not running(mark), attempts=100)
    return sorted(running(mark))
