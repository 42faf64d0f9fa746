"""What a sandbox is, and the names of the protections that a system may lack."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

MEMORY_BYTES = 512 * 2**20  # On top of what the process starts with.

# Each completes the warning "These protections are off: ...".
READING = "the ban on reading other files"
WRITING = "the ban on changing other files"
NETWORK = "the ban on network use"
PROCESSES = "the ban on starting processes"
SIGNALS = "the ban on disturbing other processes"
MEMORY = "the memory limit"
FILE_SIZE = "the file size limit"
ORPHANS = "stopping student code when the grader is killed"
EVERYTHING = (READING, WRITING, NETWORK, PROCESSES, SIGNALS, MEMORY, FILE_SIZE, ORPHANS)

# The parts of READING and WRITING that are still off where the rest can be given.
READING_AS_NOBODY = "the ban on reading files that the user 'nobody' may read"
WRITING_AS_NOBODY = "the ban on writing where the user 'nobody' may write"
METADATA = "the ban on changing the permissions and dates of other files"

# Where the system lacks one of these, `audit_hook.py` stands in as far as Python can.
CHECKED_BY_PYTHON = frozenset(
    {READING, WRITING, NETWORK, PROCESSES, READING_AS_NOBODY, WRITING_AS_NOBODY, METADATA}
)


def warning_about(off: Sequence[str]) -> str:
    warning = f"On this system these protections are off: {'; '.join(off)}."
    if CHECKED_BY_PYTHON.isdisjoint(off) or "audit" in switched_off():
        return warning
    return (
        f"{warning} Python's own checks still refuse other files, the network and new processes."
        " They stop accidents, but not code that is written to get past them."
    )


class Sandbox(NamedTuple):
    """Confinement that is ready to apply. `off` names what this system cannot give."""

    off: tuple[str, ...]
    steps: tuple[Callable[[], object], ...]

    def enter(self) -> None:
        """Confine this process for good, before it starts a thread. Raises if a step fails.

        Files that are already open stay usable. On Linux one of them holds the rules, so close
        unknown descriptors after this call, not before.
        """
        for step in self.steps:
            step()


def switched_off() -> set[str]:
    """The features that `AUTOGRADER_WITHOUT` turns off, to imitate a weaker system."""
    return {word.strip() for word in os.environ.get("AUTOGRADER_WITHOUT", "").split(",")}
