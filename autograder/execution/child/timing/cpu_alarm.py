"""Run a handler in the main thread once the process has used some more CPU time."""

import _thread
import signal
import sys
from contextlib import suppress

# Bound now, as `sleep` is replaced for the student's code.
from os import times
from time import sleep

from autograder.execution.child.link import Handler

_POLL_SECONDS = 0.01

if sys.platform == "win32":

    class CpuAlarm:
        """Windows has no such timer, so a thread reads the CPU time and imitates a signal."""

        def __init__(self, handler: Handler) -> None:
            self._due = [float("inf")]
            signal.signal(signal.SIGBREAK, handler)
            _thread.start_new_thread(self._watch, ())  # `threading` does not list this one.

        def ring_in(self, seconds: float) -> None:
            self._due = [times().user + seconds]

        def kill_in(self, seconds: float) -> None:
            """Left to the worker's watchdog, as a loop inside C code holds up this thread too."""

        def is_only_interruption(self) -> bool:
            return len(sys._current_frames()) == 2

        def _watch(self) -> None:
            while True:
                with suppress(MemoryError):
                    sleep(_POLL_SECONDS)
                    due = self._due  # Clear this list, as the main thread may set a new one.
                    if due and times().user >= due[0]:
                        due.clear()
                        _thread.interrupt_main(signal.SIGBREAK)

else:

    class CpuAlarm:
        def __init__(self, handler: Handler) -> None:
            self._set = signal.setitimer
            signal.signal(signal.SIGVTALRM, handler)

        def ring_in(self, seconds: float) -> None:
            self._set(signal.ITIMER_VIRTUAL, seconds)

        def kill_in(self, seconds: float) -> None:
            self._set(signal.ITIMER_PROF, seconds)

        def is_only_interruption(self) -> bool:
            return len(sys._current_frames()) == 1 and not any(signal.getitimer(signal.ITIMER_REAL))
