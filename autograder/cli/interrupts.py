"""Ctrl-C and `kill`: finish cleaning up before the command ends."""

import signal
import sys

_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


class Interrupts:
    """Inside this context, SIGINT, SIGTERM and SIGHUP all raise `KeyboardInterrupt`."""

    was_interrupted = False

    def __init__(self, is_whole_process: bool) -> None:
        # A signal that is being ignored, as under `nohup`, stays ignored.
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
            signal.signal(number, signal.SIG_IGN)  # Python is about to exit anyway.
        if isinstance(error, Exception) and Interrupts.was_interrupted:
            raise KeyboardInterrupt  # A library turned the interrupt into another error.


def _interrupt(number: int, frame: object) -> None:
    Interrupts.was_interrupted = True
    if not isinstance(sys.exc_info()[1], KeyboardInterrupt):  # Do not interrupt the clean-up.
        raise KeyboardInterrupt


def _report_unraisable(event: "sys.UnraisableHookArgs") -> None:
    """Python drops an interrupt that arrives during `__del__`, so send it again."""
    if isinstance(event.exc_value, KeyboardInterrupt):
        import threading

        threading.Timer(0.02, signal.raise_signal, [signal.SIGINT]).start()
    else:
        sys.__unraisablehook__(event)
