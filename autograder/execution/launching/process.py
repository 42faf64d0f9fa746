"""A student's process as the worker sees it: requests, replies, and how it ended."""

import contextlib
import os
import signal
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO

from autograder.execution.host import trouble
from autograder.execution.protocol.channel import Ended, OnMessage
from autograder.execution.protocol.wire import ERROR_STATUS, Message, read_reply, write_request

_BY_SIGNAL = {"SIGPROF": "time", "SIGXCPU": "slow"}
_BY_SIGNAL |= dict.fromkeys(("SIGKILL", "SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT"), "outside")
_BY_STATUS = {-getattr(signal, k): reason for k, reason in _BY_SIGNAL.items() if hasattr(signal, k)}
# Windows has exit statuses in place of signals. These two mean that a job's CPU time is used up.
_BY_STATUS |= dict.fromkeys((1816, 0xC0000044) if os.name == "nt" else (), "slow")
# These mean a bad address, a full stack and `abort`.
_AS_SIGNAL = {0xC0000005: -signal.SIGSEGV, 0xC00000FD: -signal.SIGSEGV, 0xC0000409: -signal.SIGABRT}


@dataclass(slots=True)
class Allowance:
    """The CPU time allowed for one call, and what the watchdog has counted, all in seconds."""

    seconds: float
    used: float = 0  # CPU time.
    waited: float = 0  # Time asleep.
    elapsed: float = 0  # Time on the clock.
    charged: float = 0  # What counts towards the limit for the whole criterion.
    was_stopped: bool = False


@dataclass
class Process:
    pid: int
    requests: IO[bytes]
    replies: IO[bytes]
    kill: Callable[[], None]
    reap: Callable[[], int]  # Kills it if it still runs, and returns its exit status.
    allowance: Allowance | None = None  # None while nothing is asked of it.
    cpu_seconds: float = 0
    killed_for: str = ""  # Why the watchdog killed it.

    def allow(self, seconds: float) -> None:
        self.allowance = Allowance(seconds)

    def ask(self, request: Message, seconds: float, on_message: OnMessage) -> Message:
        outer = self.allowance  # This request may come from a callback, inside another request.
        self.allow(seconds)
        try:
            reply = self.exchange(request)
            while "at" in reply or "callback" in reply:
                if "at" in reply:
                    self.allow(seconds)
                reply = self.exchange(on_message(reply))
            if "stopped" in reply:
                self.close()  # At once, so that the watchdog does not charge for the stopped call.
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
                raise trouble.trouble_from("its processes lost contact", error) from error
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
        match self.killed_for or ("crash" if garbled else _BY_STATUS.get(status, "crash")):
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
