"""A student's process as the worker sees it: requests, replies, and how it ended."""

import contextlib
import os
import signal
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO

from autograder.execution.host import trouble
from autograder.execution.protocol.channel import Ended, Hear
from autograder.execution.protocol.wire import ERROR_STATUS, Message, read_reply, write_request

_BY_SIGNAL = {"SIGPROF": "time", "SIGXCPU": "slow"} | dict.fromkeys(
    ("SIGKILL", "SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT"), "outside"
)
_BY_STATUS = {-getattr(signal, k): reason for k, reason in _BY_SIGNAL.items() if hasattr(signal, k)}
# Windows has statuses in place of signals: a job's CPU time is up, a bad address, a full stack,
# and `abort`.
_BY_STATUS |= dict.fromkeys((1816, 0xC0000044) if os.name == "nt" else (), "slow")
_AS_SIGNAL = {0xC0000005: -signal.SIGSEGV, 0xC00000FD: -signal.SIGSEGV, 0xC0000409: -signal.SIGABRT}


@dataclass(slots=True)
class Allowance:
    """The CPU time for one call, and what the watchdog has counted of it, all in seconds."""

    seconds: float
    used: float = 0
    waited: float = 0
    elapsed: float = 0
    charged: float = 0  # To the criterion as a whole.
    was_stopped: bool = False


@dataclass
class Process:
    pid: int
    requests: IO[bytes]
    replies: IO[bytes]
    kill: Callable[[], None]
    reap: Callable[[], int]  # Kills it if need be, and gives its exit status.
    allowance: Allowance | None = None  # None while nothing is asked of it.
    cpu_seconds: float = 0
    verdict: str = ""  # Why the watchdog killed it.

    def allow(self, seconds: float) -> None:
        self.allowance = Allowance(seconds)

    def ask(self, request: Message, seconds: float, hear: Hear) -> Message:
        outer = self.allowance  # A callback may ask in its turn.
        self.allow(seconds)
        try:
            reply = self.exchange(request)
            while "at" in reply or "callback" in reply:
                if "at" in reply:
                    self.allow(seconds)
                reply = self.exchange(hear(reply))
            if "stopped" in reply:
                self.close()  # Now, so that the watchdog knows what became of this allowance.
            return reply
        finally:
            self.allowance = self.allowance and outer

    def exchange(self, request: Message | None) -> Message:
        try:
            if request is not None:
                write_request(self.requests, request)
            return read_reply(self.replies)
        except (EOFError, BrokenPipeError) as error:
            raise self._ended(garbled=False) from error
        except OSError as error:
            if trouble.machine_trouble(error.errno):
                self.close()
                raise trouble.trouble_from("a message could not be passed on", error) from error
            raise self._ended(garbled=False) from error
        except (ValueError, RecursionError) as error:
            raise self._ended(garbled=True) from error

    def close(self) -> int:
        if self.allowance:
            self.allowance.was_stopped = True
        self.allowance = None
        reap, self.reap, self.kill = self.reap, lambda: 0, lambda: None
        try:
            return reap()
        finally:
            for stream in (self.requests, self.replies):
                with contextlib.suppress(OSError):
                    stream.close()

    def _ended(self, *, garbled: bool) -> BaseException:
        status = self.close()
        status = _AS_SIGNAL.get(status, status)
        match self.verdict or ("crash" if garbled else _BY_STATUS.get(status, "crash")):
            case "outside":
                return trouble.killed()
            case "starved":
                return trouble.starved()
            case "slow":
                return trouble.GraderTrouble(
                    "each call finished in time, but together they took too long",
                    "Raise `seconds` in the rubric (or ulimit -t), or mark this by hand",
                )
            case reason:
                return trouble.machine_trouble(status - ERROR_STATUS) or Ended(reason, status)
