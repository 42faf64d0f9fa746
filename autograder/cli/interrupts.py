"""Ctrl-C and `kill`: clean up undisturbed, and say truly what was written."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


class Interrupts:
    """Inside it, each of the signals ends in one `KeyboardInterrupt`."""

    has_come = False

    def __init__(self, is_whole_process: bool) -> None:
        # One that is ignored, as under `nohup`, stays so.
        self._signals = [
            each
            for each in _SIGNALS
            if is_whole_process and signal.getsignal(each) != signal.SIG_IGN
        ]

    def __enter__(self) -> None:
        if self._signals:
            sys.unraisablehook = _report_unraisable
        for number in self._signals:
            signal.signal(number, _interrupt)

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        for number in self._signals:
            signal.signal(number, signal.SIG_IGN)  # Only Python's own exit is left.
        if isinstance(error, Exception) and Interrupts.has_come:
            raise KeyboardInterrupt  # An import or a library made another error of it.


def _interrupt(number: int, frame: object) -> None:
    Interrupts.has_come = True
    if not isinstance(sys.exc_info()[1], KeyboardInterrupt):  # Else the first is cleaning up.
        raise KeyboardInterrupt


def _report_unraisable(event: "sys.UnraisableHookArgs") -> None:
    """Python drops an interrupt that strikes in a finaliser, so send it again."""
    if isinstance(event.exc_value, KeyboardInterrupt):
        import threading

        threading.Timer(0.02, signal.raise_signal, [signal.SIGINT]).start()
    else:
        sys.__unraisablehook__(event)


@contextmanager
def telling_if_written(results: "os.PathLike[str]") -> Iterator[None]:
    """`results` is the file whose arrival completes a run. Each run puts a new one in place."""
    before = _identity(results)
    try:
        yield
    except KeyboardInterrupt:
        if _identity(results) != before:
            raise KeyboardInterrupt("The new results had all been written.") from None
        earlier = "Earlier results are as they were" if before else "No results were written"
        raise KeyboardInterrupt(f"{earlier}.") from None


def _identity(path: "os.PathLike[str]") -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.stat(path)
        return status.st_ino, status.st_mtime_ns
    return None
