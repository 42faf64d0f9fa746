"""Problems of the grader or the machine. They never cost a student a star."""

import errno
import os
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TypeGuard

NOT_JUDGED = "The grader could not judge this"
AGAIN = "Grade again"
_MAKE_ROOM = "Make room in the temporary folder, or set TMPDIR to another, and grade again"
_FEWER_JOBS = "Close other programs, or use a smaller --jobs, and grade again"
# Errors for which the machine is always to blame, and what the instructor can do about each.
_CURES = {
    errno.ENOSPC: _MAKE_ROOM,
    errno.EDQUOT: _MAKE_ROOM,
    errno.EROFS: "Set TMPDIR to a folder that can be written to, and grade again",
    errno.EIO: "Check the disk, and grade again",
    errno.ENFILE: _FEWER_JOBS,
    errno.ENOMEM: _FEWER_JOBS,
}
# Errors that a student's code can also cause by itself.
_OWN_CURES = {
    errno.EAGAIN: _FEWER_JOBS,
    errno.EMFILE: "Raise the limit on open files (ulimit -n), and grade again",
    errno.EFBIG: "Raise the limit on the size of files (ulimit -f), and grade again",
}
_REFUSED = {"multiprocessing", "ProcessPoolExecutor", "subprocess"}
_REFUSED |= {"chmod", "flock", "utime", "link", "symlink", "shelve", "dbm"}
_IN_THE_SHARED_FOLDER = re.compile(r"'(/tmp)/[^/]*'")  # As an `OSError` quotes a file's path.
_LITTLE_ROOM_BYTES = 256 * 2**10

# The time-outs and trouble of the submission being graded. With any, its grade is never reused.
# The verdicts alone would not show them all: a top-level statement that hung costs no star.
incidents: set[str] = set()


@dataclass(eq=False)
class GraderTrouble(BaseException):
    """Gives `grader_error`. It is not an `Exception`, so that a suite does not catch it."""

    cause: str
    cure: str = AGAIN  # What the instructor can do.
    is_temporary: bool = False  # Another try, with new processes, may succeed.
    detail: str = ""  # The text of an error. Only the instructor sees this and the cure.

    def __post_init__(self) -> None:
        incidents.add("trouble")

    def __str__(self) -> str:
        detail = f" ({self.detail})" if self.detail else ""
        return f"{NOT_JUDGED}: {self.cause}{detail}. {self.cure}."

    @property
    def for_the_student(self) -> str:
        return f"{NOT_JUDGED}: {self.cause}."

    def __reduce__(self) -> tuple[type, tuple[str, str, bool, str]]:
        return GraderTrouble, (self.cause, self.cure, self.is_temporary, self.detail)


def trouble_from(what: str, error: BaseException) -> GraderTrouble:
    """For an error in one of the grader's own steps. `what` says which step failed."""
    number = errno.ENOMEM if isinstance(error, MemoryError) else getattr(error, "errno", None)
    why = os.strerror(number) if number else f"{type(error).__name__}: {error}"
    cure = (_CURES | _OWN_CURES).get(number or 0, AGAIN)
    return GraderTrouble(what, cure, is_temporary=True, detail=why)


def is_shortage(error: object) -> TypeGuard[OSError | MemoryError]:
    is_refusal = isinstance(error, OSError) and error.errno in _CURES | _OWN_CURES
    return is_refusal or isinstance(error, MemoryError)


def killed() -> GraderTrouble:
    cause = "a process was ended from outside, perhaps because memory ran out"
    return GraderTrouble(cause, _FEWER_JOBS, is_temporary=True)


def starved() -> GraderTrouble:
    return GraderTrouble("the machine was too busy to run the code", _FEWER_JOBS)


def machine_trouble(number: object) -> GraderTrouble | None:
    """Trouble, if the machine is to blame for an `OSError` with this `errno` in student code."""
    if type(number) is int and (number in _CURES or _is_limit_too_low(number)):
        return trouble_from("the system refused a request from the code", OSError(number, ""))
    if number in _OWN_CURES:  # Plain Python would have allowed more.
        what = "threads" if number == errno.EAGAIN else "the number or size of files"
        cause = f"the code reached the sandbox's limit on {what}"
        return GraderTrouble(cause, "Run the work yourself, and mark this by hand")
    return None


def refusal(number: object, text: str, words: set[str]) -> GraderTrouble | None:
    """Trouble, if code with these `words` may have failed on something that right work can do."""
    used = words & _REFUSED or _IN_THE_SHARED_FOLDER.findall(text)
    if number in (errno.EPERM, errno.EACCES, errno.ENOSYS) and used:
        cause = f"the code uses {min(used)}, which the sandbox does not allow"
        return GraderTrouble(cause, "Run the work yourself, and mark this by hand")
    return None


def _is_limit_too_low(number: int) -> bool:
    if os.name != "posix" or number not in _OWN_CURES:
        return False
    from autograder.execution.sandbox.resource_limits import is_below_promise

    return is_below_promise(number)


def too_little_memory() -> GraderTrouble | None:
    """Trouble, if `ulimit` gives a student's process less memory than the sandbox promises."""
    if sys.platform != "linux":
        return None
    from autograder.execution.sandbox.linux import is_memory_below_promise

    if not is_memory_below_promise():
        return None
    cure = "Raise the limit on memory (ulimit -v and -d), and grade again"
    return GraderTrouble("the code ran out of memory, but this machine allows it too little", cure)


def full_disk(folder: Path) -> GraderTrouble | None:
    """Check the disk itself, since the student's code may have caught the failed write."""
    is_full = shutil.disk_usage(folder).free < _LITTLE_ROOM_BYTES
    if hasattr(os, "statvfs"):
        disk = os.statvfs(folder)
        is_full = bool(disk.f_blocks and is_full) or bool(disk.f_files and not disk.f_favail)
    return GraderTrouble("the temporary folder is full", _MAKE_ROOM) if is_full else None
