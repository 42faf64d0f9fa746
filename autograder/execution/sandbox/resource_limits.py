"""Resource limits. Each is a hard limit, which a process without privileges cannot raise."""

import errno
import resource

FILE_BYTES = 8 * 2**20
OPEN_FILES = 128
TASKS = 512


def apply(cpu_seconds: int) -> None:
    """Set the limits that Linux and macOS both enforce."""
    # SIGXCPU first, so that the parent can tell why the process ended; SIGKILL if it is caught.
    cap(resource.RLIMIT_CPU, cpu_seconds, grace=1)
    cap(resource.RLIMIT_FSIZE, FILE_BYTES)
    cap(resource.RLIMIT_NOFILE, OPEN_FILES)
    cap(resource.RLIMIT_CORE, 0)


def is_below_promise(number: int) -> bool:
    """Whether the error with this `errno` came from an inherited limit that is below ours."""
    limits = {
        errno.EMFILE: (resource.RLIMIT_NOFILE, OPEN_FILES),
        errno.EFBIG: (resource.RLIMIT_FSIZE, FILE_BYTES),
    }
    return number in limits and 0 <= resource.getrlimit(limits[number][0])[1] < limits[number][1]


def cap(kind: int, soft: int, grace: int = 0) -> None:
    """Lower a limit. One that is already stricter stays."""
    hard = soft + grace
    ceiling = resource.getrlimit(kind)[1]
    if ceiling != resource.RLIM_INFINITY:
        hard = min(hard, ceiling)
    resource.setrlimit(kind, (min(soft, hard), hard))
