"""The sandbox on Windows: a Job Object. It sets limits, and guards neither files nor network."""

import os
import sys
from functools import partial

from autograder.execution.sandbox import protections
from autograder.execution.sandbox.protections import Sandbox
from autograder.execution.win32 import job_objects, process_list

assert sys.platform == "win32"


def prepare(cpu_seconds: int) -> Sandbox:
    holding = [protections.ORPHANS]  # `start_python` sees to that.
    if not process_list.IS_WINE:  # Wine accepts a job's limits, and then ignores them.
        holding += [protections.MEMORY, protections.PROCESSES]
    off = tuple(name for name in protections.EVERYTHING if name not in holding)
    return Sandbox(off, (partial(_limit, cpu_seconds),))


def _limit(cpu_seconds: int) -> None:
    in_use = process_list.figures_of(os.getpid()).committed_bytes
    job_objects.limit(os.getpid(), in_use + protections.MEMORY_BYTES, cpu_seconds)
