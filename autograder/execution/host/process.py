"""A student's process as the worker sees it: requests, replies, and a watchdog."""

import contextlib
import os
import signal
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from autograder.execution import sandbox
from autograder.execution.protocol.time_limits import CPU_SECONDS, HAS_TIMERS
from autograder.execution.protocol.wire import Message, read_reply, write_request

TICK_SECONDS = 0.1
# Where CPU time is measured, the clock only catches code that blocks or stops the timers.
WALL_SECONDS = CPU_SECONDS * (10 if HAS_TIMERS else 2.5)
START_SECONDS = 120
_OUT_OF_TIME = {-getattr(signal, name, 0) or None for name in ("SIGPROF", "SIGXCPU")}
_FROM_OUTSIDE = {-getattr(signal, name, 0) or None for name in ("SIGKILL", "SIGTERM")}


class Ended(Exception):
    """The process is gone. `reason` is time, disk, killed or crash."""

    def __init__(self, reason: str, status: int) -> None:
        self.reason, self.status = reason, status


@dataclass
class Process:
    requests: IO[bytes]
    replies: IO[bytes]
    kill: Callable[[], None]
    reap: Callable[[], int]  # Kills it if need be, and gives its exit status.
    seconds_left: float | None = None
    verdict: str = ""  # Why the watchdog killed it.

    def allow(self, seconds: float = WALL_SECONDS) -> None:
        self.seconds_left = seconds

    def exchange(self, request: Message | None) -> Message:
        try:
            if request is not None:
                write_request(self.requests, request)
            return read_reply(self.replies)
        except (EOFError, OSError) as error:
            raise self._ended(garbled=False) from error
        except (ValueError, RecursionError) as error:
            raise self._ended(garbled=True) from error

    def close(self) -> int:
        self.seconds_left = None
        reap, self.reap, self.kill = self.reap, lambda: 0, lambda: None
        status = reap()
        for stream in (self.requests, self.replies):
            with contextlib.suppress(OSError):
                stream.close()
        return status

    def _ended(self, *, garbled: bool) -> Ended:
        status = self.close()
        if self.verdict or status in _OUT_OF_TIME:
            return Ended(self.verdict or "time", status)
        return Ended("killed" if status in _FROM_OUTSIDE and not garbled else "crash", status)


class Watchdog:
    """Kills the watched process when its time is up, and leaves when the main process is gone."""

    def __init__(self, scratch: Path) -> None:
        self.watched: Process | None = None
        self._scratch = scratch
        threading.Thread(target=self._watch, args=(os.getppid(),), daemon=True).start()

    def _watch(self, parent: int) -> None:
        # Ticks are counted, not timed, so a suspended laptop uses up nobody's allowance.
        while os.getppid() == parent:
            time.sleep(TICK_SECONDS)
            process = self.watched
            if process is None or (seconds_left := process.seconds_left) is None:
                continue
            process.seconds_left = seconds_left - TICK_SECONDS
            if seconds_left <= 0 or sandbox.is_overfull(self._scratch):
                process.verdict = "time" if seconds_left <= 0 else "disk"
                process.kill()
        os.kill(os.getpid(), signal.SIGTERM)
