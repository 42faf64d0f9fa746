"""Try out something that cannot be undone, in a process that is thrown away."""

import os
from collections.abc import Callable


def is_true_in_child(claim: Callable[[], bool]) -> bool:
    """Whether `claim` returns true in a forked child. An exception or a crash counts as false."""
    child = os.fork()
    if child == 0:
        status = 1
        try:
            status = 0 if claim() else 1
        finally:
            os._exit(status)
    return os.waitpid(child, 0)[1] == 0


def refused(action: Callable[..., object], *arguments: object) -> bool:
    """Whether the system denies permission for the call."""
    try:
        action(*arguments)
    except PermissionError:
        return True
    return False
