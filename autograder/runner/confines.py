"""The student's console and clock: capped output, no keyboard, no waiting, limited CPU time."""

import builtins
import io
import logging
import signal
import sys
import time
from collections.abc import Callable
from types import FrameType
from typing import Any, NoReturn

CPU_SECONDS = 2.0
KEPT_OUTPUT_BYTES = 20_000
MAX_PROMPTS = 200
HAS_TIMERS = hasattr(signal, "setitimer")


class _Capped(io.RawIOBase):
    name = "<console>"

    def __init__(self, kept: bytearray) -> None:
        self.kept = kept

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.kept += data[: KEPT_OUTPUT_BYTES - len(self.kept)]
        return len(data)


class Confines:
    def __init__(self, stop: Callable[[str, FrameType | None], NoReturn]) -> None:
        self._stop, self._prompts = stop, 0
        self.output = bytearray()
        vars(time)["sleep"] = lambda seconds: None
        vars(builtins).update(input=self._input, exit=sys.exit, quit=sys.exit)
        sys.breakpointhook = lambda *arguments, **keywords: None
        if HAS_TIMERS:
            signal.signal(signal.SIGVTALRM, lambda number, frame: stop("time", frame))

    def restart(self) -> None:
        """Begin a new allowance of time, with the console as it should be."""
        self._prompts = 0
        sys.stdout, sys.stderr = _console(self.output), _console(bytearray())
        if HAS_TIMERS:
            # The first signal's handler names the line. The second kills a loop inside C code.
            signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
            signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS * 1.5)

    def take_output(self) -> str:
        text = self.output.decode(errors="replace")
        self.output.clear()
        return text

    def _input(self, prompt: object = "") -> str:
        self._prompts += 1
        if self._prompts > MAX_PROMPTS:
            self._stop("input", sys._getframe())
        raise EOFError("input() has nobody to ask while the code is being graded")


def reset_logging() -> None:
    """Handlers from pytest or from an earlier load would swallow or repeat a logged line."""
    for logger in (logging.root, *logging.root.manager.loggerDict.values()):
        if isinstance(logger, logging.Logger):
            logger.handlers.clear()


def _console(kept: bytearray) -> io.TextIOWrapper:
    raw = _Capped(kept)
    return io.TextIOWrapper(raw, "utf-8", errors="replace", newline="\n", write_through=True)
