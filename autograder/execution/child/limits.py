"""Limit the student's code: capped output, no keyboard, no sleeping, and limited CPU time."""

import builtins
import io
import os
import signal
import sys
import time
from collections.abc import Callable
from typing import Any, NoReturn

from autograder.execution.child.link import Alarm, Handler
from autograder.execution.child.streams import Writer
from autograder.execution.child.timing.cpu_timer import CpuTimer
from autograder.execution.child.tracebacks import watch_file_size
from autograder.execution.protocol.time_limits import SHARED_SECONDS
from autograder.execution.protocol.wire import Message

KEPT_OUTPUT_BYTES = 20_000
MAX_PROMPTS = 200
# Setting the timers takes longer than most calls, so a restart this soon after the last is skipped.
_RESTART_AFTER_SECONDS = 0.02
_kill, _sleep, _clock = os.kill, time.sleep, time.monotonic
_ENDING_SIGNALS = {
    n for n in signal.Signals if n.name[3:] in ("KILL", "TERM", "INT", "HUP", "QUIT")
}


class _CappedOutput(Writer):
    def __init__(self, kept: bytearray) -> None:
        self.kept = kept

    def write(self, data: Any) -> int:
        self.kept += data[: KEPT_OUTPUT_BYTES - len(self.kept)]
        return len(data)


class Limits:
    """Making one patches `sleep`, `input` and `kill`. `stop` is called when a limit is reached."""

    def __init__(self, stop: Callable[..., NoReturn], alarm: Callable[[Handler], Alarm]) -> None:
        self._stop, self._prompts = stop, 0
        self._seconds = 0.0
        self.shared_until = 0.0  # A call that begins after this moment needs a `restart`.
        self._empty_stdin: object = None
        self.output, self.error_output = bytearray(), bytearray()
        self._stdout, self._stderr = _console(self.output), _console(self.error_output)
        self.let_sleep(False)
        vars(builtins).update(input=self._input, exit=sys.exit, quit=sys.exit)
        vars(os)["kill"] = self._kill
        vars(signal)["raise_signal"] = lambda number: self._kill(os.getpid(), number)
        # A signal from outside must kill, not raise in the student's code.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        watch_file_size()
        sys.breakpointhook = lambda *arguments, **keywords: None
        self._timer = CpuTimer(stop, alarm)

    def begin(self, request: Message) -> None:
        if request["seconds"] != self._seconds:
            self._seconds, self.shared_until = request["seconds"], 0
        self._timer.loops = request.get("loops", self._timer.loops)
        self.restart()

    def restart(self) -> None:
        """Start the time limit again, and put back `sys.stdout` and `sys.stderr`."""
        self._prompts = 0
        if not (_is_untouched(self._stdout) and _is_untouched(self._stderr)):
            self._stdout, self._stderr = _console(self.output), _console(self.error_output)
        sys.stdout, sys.stderr = self._stdout, self._stderr
        now = _clock()
        if now > self.shared_until - SHARED_SECONDS + _RESTART_AFTER_SECONDS:
            self._timer.restart(self._seconds + SHARED_SECONDS)
            self.shared_until = now + SHARED_SECONDS

    def let_sleep(self, does_wait: bool) -> None:
        vars(time)["sleep"] = _sleep if does_wait else lambda seconds: None

    def allow_typing(self) -> None:
        """For tests in this process: `input` reads a patched `sys.stdin`."""
        self._empty_stdin = sys.stdin

    def take_output(self) -> str:
        text = self.output.decode(errors="replace")
        self.drop_output()
        return text

    def drop_output(self) -> None:
        self.output.clear()
        self.error_output.clear()

    def _kill(self, pid: int, number: int) -> None:
        """Report code that kills itself. A silent kill would count as the grader's trouble."""
        is_own = pid in (0, os.getpid()) and number in _ENDING_SIGNALS
        if is_own and signal.getsignal(number) in (signal.SIG_DFL, None):
            if number == signal.SIGINT:
                raise KeyboardInterrupt
            self._stop("killed", None)
        _kill(pid, number)

    def _input(self, prompt: object = "") -> str:
        if self._empty_stdin not in (None, sys.stdin):
            sys.stdout.write(str(prompt))
            if line := sys.stdin.readline():
                return str(line.removesuffix("\n"))
        self._prompts += 1
        if self._prompts > MAX_PROMPTS:
            self._stop("input", sys._getframe())
        raise EOFError("input() has nobody to ask while the code is being graded")


def reset_logging() -> None:
    """Drop the handlers of pytest or an earlier load, which would hide or repeat a log line."""
    if not (logging := sys.modules.get("logging")):
        return
    for logger in (logging.root, *logging.root.manager.loggerDict.values()):
        if isinstance(logger, logging.Logger):
            logger.handlers.clear()


class _Console(io.TextIOWrapper):
    def reconfigure(self, **options: Any) -> None:
        self.was_reconfigured = True  # `_is_untouched` notices any instance attribute.
        super().reconfigure(**options)


def _console(kept: bytearray) -> _Console:
    output = _CappedOutput(kept)
    return _Console(output, "utf-8", errors="replace", newline="\n", write_through=True)


def _is_untouched(console: _Console) -> bool:
    """Student code may have detached, reconfigured or patched it."""
    return console.buffer is not None and not vars(console)
