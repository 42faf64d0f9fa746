"""What a sandbox is, and the names of the protections that a system may lack."""

from collections.abc import Callable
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

# What is left of READING and WRITING where only a part of them can be given.
READING_AS_NOBODY = "the ban on reading files that the user 'nobody' may read"
WRITING_AS_NOBODY = "the ban on writing where the user 'nobody' may write"
METADATA = "the ban on changing the permissions and dates of other files"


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
