"""The sandbox on Windows: a Job Object for the limits, and low integrity against writing."""

import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from autograder.execution.sandbox import protections
from autograder.execution.sandbox.protections import Sandbox
from autograder.execution.win32 import integrity, job_objects, process_list

assert sys.platform == "win32"


def prepare(scratch: Path, cpu_seconds: int) -> Sandbox:
    steps: list[Callable[[], object]] = [partial(_limit, cpu_seconds)]
    enforced = [protections.MEMORY, protections.PROCESSES]
    if integrity.label_as_low(scratch):
        steps.append(integrity.lower_this_process)
        enforced += [protections.WRITING, protections.SIGNALS]
    if process_list.IS_WINE:  # Wine accepts limits and labels, and then ignores them.
        enforced = []
    enforced.append(protections.ORPHANS)  # `start_python` sees to that.
    off = tuple(name for name in protections.EVERYTHING if name not in enforced)
    return Sandbox(off, tuple(steps))


def _limit(cpu_seconds: int) -> None:
    in_use = process_list.figures_of(os.getpid()).committed_bytes
    job_objects.limit(os.getpid(), in_use + protections.MEMORY_BYTES, cpu_seconds)
