"""Added to a copy of the grader, so that each of its processes notes its stack at every tick.

The ticks count CPU time. The interval timers are the grader's own, so this uses a POSIX timer.
"""


def _sample_into(path: str) -> None:
    import atexit
    import ctypes
    import os
    import signal
    import sys
    from types import FrameType

    # Opened now, as a student's process can open nothing of the kind.
    log, library = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT), ctypes.CDLL("librt.so.1")
    number, cpu_clock, process = signal.SIGRTMIN + 6, 2, "worker" if "-c" in sys.argv else "main"

    def note(_: int, frame: FrameType | None) -> None:
        words = [process]
        while frame:
            words.append(f"{frame.f_code.co_filename}:{frame.f_code.co_name}")
            frame = frame.f_back
        os.write(log, f"{' '.join(words)} \n".encode(errors="replace"))

    def start() -> None:
        event, timer = (ctypes.c_int * 16)(0, 0, number, 0), ctypes.c_void_p()
        library.timer_create(cpu_clock, event, ctypes.byref(timer))
        library.timer_settime(timer, 0, (ctypes.c_long * 4)(0, 100_000, 0, 100_000), None)

    signal.signal(number, note)
    atexit.register(signal.signal, number, signal.SIG_IGN)
    os.register_at_fork(after_in_child=start)
    start()
