"""Run a real command on chosen cores, and time it from its start to its exit."""

import os
import re
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.machine import best_cores

SCRIPTS = Path(sysconfig.get_path("scripts"))
PYTEST = (sys.executable, "-m", "pytest")


class BenchmarkError(Exception):
    """A tool did not do the work, so its time would mean nothing."""


@dataclass(frozen=True, slots=True)
class Run:
    seconds: float
    output: str
    peak_bytes: int  # Of the command's own process, without its children; 0 unless watched.


def run(
    command: Sequence[str | Path],
    folder: Path,
    *,
    cores: int = 1,
    statuses: Collection[int] = (0,),
    watch_memory: bool = False,
    **variables: str,
) -> Run:
    chosen, environment = best_cores()[:cores], _environment() | variables
    peaks, allowed = [0], os.sched_getaffinity(0)
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        os.sched_setaffinity(0, chosen)  # Inherited by the command and all that it starts.
        try:
            start = time.perf_counter()
            with subprocess.Popen(
                command,
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            ) as process:
                if watch_memory:
                    threading.Thread(target=_watch, args=(process, peaks), daemon=True).start()
                process.wait()
            seconds = time.perf_counter() - start
        finally:
            os.sched_setaffinity(0, allowed)
        log.seek(0)
        output = log.read()
    if process.returncode not in statuses:
        words = " ".join(map(str, command))
        raise BenchmarkError(f"`{words}` exited with {process.returncode}:\n{output[-2000:]}")
    return Run(seconds, output, peaks[0])


def _watch(process: subprocess.Popen[bytes], peaks: list[int]) -> None:
    """Follow the kernel's high-water mark. `getrusage` would mix the workers into it."""
    while process.returncode is None:
        try:
            status = Path(f"/proc/{process.pid}/status").read_text()
        except OSError:
            return
        if found := re.search(r"VmHWM:\s*(\d+) kB", status):
            peaks[0] = int(found[1]) * 1024
        time.sleep(0.02)


def _environment() -> dict[str, str]:
    """Every tool as installed: no plugins, no settings of the user's, byte code kept."""
    dropped = ("PYTEST_", "PYTHONDONTWRITEBYTECODE", "AUTOGRADER_", "JUPYTER")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
    return kept | {
        "PATH": os.pathsep.join([str(SCRIPTS), os.environ.get("PATH", os.defpath)]),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "JUPYTER_NO_CONFIG": "1",
        "JUPYTER_PREFER_ENV_PATH": "1",  # This environment's kernel, not the user's.
    }
