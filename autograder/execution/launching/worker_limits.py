"""Limit the worker's own time and memory, since it computes with values from students' code."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import NoReturn

from autograder.execution.host.trouble import GraderTrouble

MEMORY_BYTES = 2 * 2**30  # On top of what it has once the suites are collected.


def limit_memory() -> None:
    if sys.platform == "linux":
        import resource

        from autograder.execution.sandbox.linux import memory_in_use

        soft, hard = resource.getrlimit(resource.RLIMIT_AS)
        wanted = memory_in_use() + MEMORY_BYTES
        if not 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_AS, (wanted, hard))


@contextmanager
def own_time_limit(seconds: float, tidy_up: Callable[[], None]) -> Iterator[None]:
    """Raise after so much CPU time. If that cannot interrupt the code, exit after twice as much."""
    if sys.platform == "win32":
        yield
        return
    _install_handler()
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 1)
    signal.setitimer(signal.ITIMER_PROF, 2 * seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        left, _ = signal.setitimer(signal.ITIMER_PROF, 0)
        if left < seconds:  # It may have been interrupted in the middle of a message.
            tidy_up()


@cache
def _install_handler() -> None:
    if sys.platform != "win32":
        signal.signal(signal.SIGVTALRM, _give_up)


def _give_up(*_: object) -> NoReturn:
    raise GraderTrouble(
        "the tests took too long to check what the code returned",
        "Raise `seconds` in the rubric, or mark this by hand",
    )
