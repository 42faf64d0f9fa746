"""End a student's process that waits for ever, stops its own timers or fills its folder."""

import os
import signal
import sys
import threading

# Bound now, as a suite may patch these while the watchdog's thread runs.
from os import getpid, getppid, listdir
from pathlib import Path
from time import sleep
from typing import NamedTuple

from autograder.execution import sandbox
from autograder.execution.launching.process import Allowance, Process
from autograder.execution.processes import stat_fields
from autograder.execution.protocol.time_limits import WAITING

if sys.platform == "win32":
    from autograder.execution.win32.process_list import figures_of

TICK_SECONDS = 0.1
# What one call may take on the clock, as a multiple of `seconds`, however little it gets to run.
_STARVED = 300


class Activity(NamedTuple):
    cpu_seconds: float
    # Of its threads, if known: S waits, T is paused, R runs or waits for a core.
    states: frozenset[str]


def activity_of(pid: int) -> Activity | None:
    """None where the system does not tell."""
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
    """For a process whose activity is unknown. Except on macOS, that is trouble in itself."""
    return sys.platform != "darwin" or os.getloadavg()[0] > 2 * (os.cpu_count() or 1)


class Watchdog:
    """It counts only time that the process used or slept, so load changes nothing.

    It also ends this process when the main one is gone.
    """

    def __init__(self, scratch: Path) -> None:
        self.watched: Process | None = None
        self._scratch = scratch
        self._seconds_left = float("inf")

    def start(self) -> None:
        threading.Thread(target=self._watch, args=(os.getppid(),), daemon=True).start()

    def allow_in_all(self, seconds: float) -> None:
        self._seconds_left = seconds

    def _watch(self, parent: int) -> None:
        # Ticks are counted, not timed, so a suspended laptop uses up nobody's allowance.
        before: Allowance | None = None
        while sys.platform == "win32" or getppid() == parent:  # There, its job ends it.
            sleep(TICK_SECONDS)
            process = self.watched
            if process is None or (allowance := process.allowance) is None:
                continue
            if before and before is not allowance and not before.was_stopped:
                self._seconds_left -= before.charged  # Hangs have limits of their own.
            before = allowance
            if verdict := self._verdict(process, allowance):
                process.verdict = verdict
                process.kill()
        os.kill(os.getpid(), signal.SIGTERM)

    def _verdict(self, process: Process, allowance: Allowance) -> str:
        activity = activity_of(process.pid)
        allowance.elapsed += TICK_SECONDS
        is_waiting = True
        if activity:
            used, process.cpu_seconds = (
                activity.cpu_seconds - process.cpu_seconds,
                activity.cpu_seconds,
            )
            allowance.charged += used
            if allowance.elapsed > TICK_SECONDS:  # Else earlier calls may have used it.
                allowance.used += used
            is_idle = activity.states <= {"S", "T"} if activity.states else not used
            is_waiting = is_idle and not _is_own_turn()
        if is_waiting:
            allowance.waited += TICK_SECONDS
            allowance.charged += TICK_SECONDS
        if allowance.waited > max(WAITING * allowance.seconds, 5):
            is_unsure = "T" in activity.states if activity else _is_clock_in_doubt()
            return "starved" if is_unsure else "time"
        if allowance.used > 2 * allowance.seconds + 1:
            return "time"
        if allowance.elapsed > _STARVED * max(allowance.seconds, 1):
            return "starved"
        if self._seconds_left < 0:
            return "slow"
        return "disk" if sandbox.is_overfull(self._scratch) else ""


def _is_own_turn() -> bool:
    """Whether this process has yet to answer, so that the other waits through no fault of its."""
    try:
        if sys.platform == "win32":
            return figures_of(getpid()).states[0] != "S"
        return stat_fields(f"self/task/{getpid()}")[0] != "S"
    except (OSError, IndexError):
        return False
