"""End a student's process that waits for ever, switches off its timers or fills its folder."""

import os
import signal
import sys
import threading

# Bound at import, since a suite may patch these while the watchdog's thread runs.
from os import getpid, getppid, listdir
from pathlib import Path
from time import sleep
from typing import NamedTuple

from autograder.execution import sandbox
from autograder.execution.launching.process import Allowance, Process
from autograder.execution.processes import stat_fields
from autograder.execution.protocol.time_limits import WAITING_FACTOR

if sys.platform == "win32":
    from autograder.execution.win32.process_list import figures_of

TICK_SECONDS = 0.1
# After this many times `seconds` on the clock, the machine counts as too busy to run the call.
_STARVED = 300


class Activity(NamedTuple):
    cpu_seconds: float
    # The states of its threads, if known: S sleeps, T is paused, R runs or waits for a core.
    states: frozenset[str]


def activity_of(pid: int) -> Activity | None:
    """None if the system does not report it."""
    try:
        if sys.platform == "win32":
            figures = figures_of(pid)
            return Activity(figures.cpu_seconds, frozenset(figures.states))
        threads = [stat_fields(f"{pid}/task/{each}") for each in listdir(f"/proc/{pid}/task")]
        ticks = sum(map(int, stat_fields(pid)[11:13]))
        return Activity(ticks / os.sysconf("SC_CLK_TCK"), frozenset(each[0] for each in threads))
    except (OSError, IndexError):
        return None


def _is_clock_in_doubt() -> bool:
    """Whether a time-out by the clock alone is unsafe. Only macOS never reports activity."""
    return sys.platform != "darwin" or os.getloadavg()[0] > 2 * (os.cpu_count() or 1)


class Watchdog:
    """It counts only the time that a process ran or slept, so a busy machine changes no grade.

    It also ends the worker itself when the main `grade` process is gone.
    """

    def __init__(self, scratch: Path) -> None:
        self.watched: Process | None = None
        self._scratch = scratch
        self._seconds_left = float("inf")

    def start(self) -> None:
        threading.Thread(target=self._watch, args=(os.getppid(),), daemon=True).start()

    def limit_total_time(self, seconds: float) -> None:
        self._seconds_left = seconds

    def _watch(self, parent: int) -> None:
        # Ticks are counted, not timed, so a suspended laptop uses up nobody's allowance.
        before: Allowance | None = None
        while sys.platform == "win32" or getppid() == parent:  # On Windows, a job object does this.
            sleep(TICK_SECONDS)
            process = self.watched
            if process is None or (allowance := process.allowance) is None:
                continue
            if before and before is not allowance and not before.was_stopped:
                self._seconds_left -= before.charged  # Hangs have limits of their own.
            before = allowance
            if reason := self._reason_to_kill(process, allowance):
                process.killed_for = reason
                process.kill()
        os.kill(os.getpid(), signal.SIGTERM)

    def _reason_to_kill(self, process: Process, allowance: Allowance) -> str:
        activity = activity_of(process.pid)
        allowance.elapsed += TICK_SECONDS
        is_waiting = True
        if activity:
            used = activity.cpu_seconds - process.cpu_seconds
            process.cpu_seconds = activity.cpu_seconds
            allowance.charged += used
            if allowance.elapsed > TICK_SECONDS:  # The first tick may include earlier calls.
                allowance.used += used
            is_idle = activity.states <= {"S", "T"} if activity.states else not used
            is_waiting = is_idle and not _is_worker_busy()
        if is_waiting:
            allowance.waited += TICK_SECONDS
            allowance.charged += TICK_SECONDS
        if allowance.waited > max(WAITING_FACTOR * allowance.seconds, 5):
            is_unsure = "T" in activity.states if activity else _is_clock_in_doubt()
            return "starved" if is_unsure else "time"
        if allowance.used > 2 * allowance.seconds + 1:
            return "time"
        if allowance.elapsed > _STARVED * max(allowance.seconds, 1):
            return "starved"
        if self._seconds_left < 0:
            return "slow"
        return "disk" if sandbox.is_overfull(self._scratch) else ""


def _is_worker_busy() -> bool:
    """If so, the student's process is waiting for the worker, and is not to blame for that."""
    try:
        if sys.platform == "win32":
            return figures_of(getpid()).states[0] != "S"
        return stat_fields(f"self/task/{getpid()}")[0] != "S"
    except (OSError, IndexError):
        return False
