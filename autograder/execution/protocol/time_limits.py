"""The time that a call is given, which both processes must know."""

import signal

CPU_SECONDS = 2.0
HAS_TIMERS = hasattr(signal, "setitimer")
