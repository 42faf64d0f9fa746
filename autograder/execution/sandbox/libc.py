"""Calls into Linux's C library that `os` does not offer."""

import ctypes
import os
from contextlib import suppress

PR_SET_PDEATHSIG = 1
PR_SET_DUMPABLE = 4
PR_SET_KEEPCAPS = 8
PR_SET_SECCOMP = 22
PR_SET_NO_NEW_PRIVS = 38
_M_ARENA_MAX = -8

_libc = ctypes.CDLL(None, use_errno=True)


def call(name: str, *arguments: int | bytes) -> int:
    """Call a C function, passing bytes by address. Raises OSError if it fails."""
    # Variadic functions read whole words, and ctypes would pass an int as half of one.
    words = [ctypes.c_long(value) if isinstance(value, int) else value for value in arguments]
    result: int = getattr(_libc, name)(*words)
    if result == -1:
        code = ctypes.get_errno()
        raise OSError(code, f"{name}({arguments[0]!r}, ...): {os.strerror(code)}")
    return result


def look_up(name: str) -> None:
    """Find a function before the fork. ctypes remembers it, so no fork has to search again."""
    getattr(_libc, name)


def prctl(option: int, value: int, extra: int | bytes = 0) -> None:
    call("prctl", option, value, extra, 0, 0)


def share_one_heap() -> None:
    """Stop glibc from reserving 64 MB per thread, with which a few threads hit the memory limit."""
    with suppress(AttributeError):  # musl reserves nothing, and lacks the function.
        call("mallopt", _M_ARENA_MAX, 1)
