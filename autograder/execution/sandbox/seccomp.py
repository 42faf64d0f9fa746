"""Seccomp: a filter that refuses every Linux system call but those listed in `syscalls.py`."""

import ctypes
import errno
import fcntl
import mmap
import os
import stat
import struct
import sys
import termios
from typing import NamedTuple

from autograder.execution.sandbox import libc
from autograder.execution.sandbox.syscalls import MACHINES, NUMBERS

# From linux/seccomp.h and linux/bpf_common.h.
_FILTER_MODE = 2
_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER_AT, _MACHINE_AT, _ARGUMENTS_AT = 0, 4, 16
_ALLOW, _FAIL = 0x7FFF0000, 0x00050000
_INSTRUCTION = struct.Struct("=HBBI")

# The C library tries newer calls first, such as clone3, and falls back only on "no such call".
_FIRST_NEWER_CALL = 424
_OWN_PID = 0x7FFFFFFE  # No process has this id; `apply` puts the real one in its place.
_CLONE_THREAD, _CLONE_NAMESPACES = 0x00010000, 0x7E020000
_SOCK_STREAM, _SOCK_TYPE, _AF_UNIX = 1, 0xF, 1
_TCGETS2 = 0x802C542A


class _OneOf(NamedTuple):
    """A condition: the `mask` bits of an argument's lower half have one of `values`."""

    argument: int
    values: tuple[int, ...]
    mask: int = 0xFFFFFFFF


def _safe_open_flags(argument: int) -> _OneOf:
    # Before Landlock 3, O_TRUNC empties a file that is not even opened for writing.
    writing = (os.O_WRONLY, os.O_RDWR)
    modes = (os.O_RDONLY, *writing, *(mode | os.O_TRUNC for mode in writing))
    return _OneOf(argument, modes, os.O_WRONLY | os.O_RDWR | os.O_TRUNC)


_DESCRIPTOR_FLAGS = (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL)
_COPIES_AND_LOCKS = (fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETLK, fcntl.F_SETLK)
_TERMINAL_QUERIES = (termios.TCGETS, _TCGETS2, termios.TIOCGWINSZ, termios.FIONREAD)
_DESCRIPTOR_MODES = (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO)
_CONDITIONS = {
    "open": [_safe_open_flags(1)],
    "openat": [_safe_open_flags(2)],
    # A folder without its owner's permissions could not be measured or emptied.
    "mkdir": [_OneOf(1, (stat.S_IRWXU,), stat.S_IRWXU)],
    "mkdirat": [_OneOf(2, (stat.S_IRWXU,), stat.S_IRWXU)],
    "umask": [_OneOf(0, (0,), stat.S_IRWXU)],
    # Not F_SETOWN, which sends signals to any process.
    "fcntl": [_OneOf(1, _DESCRIPTOR_FLAGS + _COPIES_AND_LOCKS)],
    "ioctl": [_OneOf(1, _TERMINAL_QUERIES + _DESCRIPTOR_MODES)],
    # Shared anonymous memory stays in use once most of it is unmapped, past the memory limit.
    "mmap": [
        _OneOf(3, (0, mmap.MAP_SHARED, mmap.MAP_ANONYMOUS), mmap.MAP_SHARED | mmap.MAP_ANONYMOUS)
    ],
    "clone": [_OneOf(0, (_CLONE_THREAD,), _CLONE_THREAD | _CLONE_NAMESPACES)],
    "kill": [_OneOf(0, (_OWN_PID,))],
    "tkill": [_OneOf(0, (_OWN_PID,))],
    "tgkill": [_OneOf(0, (_OWN_PID,))],
    "prlimit64": [_OneOf(0, (0, _OWN_PID))],
    # One end of a datagram pair could still send to any address.
    "socketpair": [_OneOf(0, (_AF_UNIX,)), _OneOf(1, (_SOCK_STREAM,), _SOCK_TYPE)],
    "sendto": [_OneOf(5, (0,))],
}


def available() -> bool:
    if os.uname().machine not in MACHINES or sys.maxsize < 2**32:
        return False
    try:
        libc.prctl(libc.PR_SET_SECCOMP, _FILTER_MODE)
    except OSError as error:
        # No filter was passed, and only a kernel with seccomp complains of that with EFAULT.
        return error.errno == errno.EFAULT
    return False


def build(machine: str, *, allow_truncate: bool) -> bytes:
    """Return the filter as a classic BPF program."""
    column, audit_arch = MACHINES[machine]
    allow, refuse = _step(_RETURN, _ALLOW), _step(_RETURN, _FAIL | errno.EPERM)
    unknown = _step(_RETURN, _FAIL | errno.ENOSYS)
    verdicts = [refuse] * _FIRST_NEWER_CALL + [unknown]
    for name, numbers in NUMBERS.items():
        number = numbers[column]
        if number is not None and (allow_truncate or name != "truncate"):
            verdicts[number] = b"".join(map(_check, _CONDITIONS.get(name, []))) + allow
    runs = [(n, code) for n, code in enumerate(verdicts) if n == 0 or code != verdicts[n - 1]]
    check_machine = _step(_LOAD, _MACHINE_AT) + _step(_IF_EQUAL, audit_arch, if_so=1) + unknown
    return check_machine + _step(_LOAD, _NUMBER_AT) + _search(runs)


def apply(program: bytes) -> None:
    own = program.replace(struct.pack("=I", _OWN_PID), struct.pack("=I", os.getpid()))
    # Not `create_string_buffer`, which would make a new class in each process.
    header = struct.pack("H0P", len(own) // _INSTRUCTION.size) + bytes(ctypes.c_char_p(own))
    libc.prctl(libc.PR_SET_SECCOMP, _FILTER_MODE, header)


def _search(runs: list[tuple[int, bytes]]) -> bytes:
    """A binary search for the run of numbers that a call is in, and that run's verdict.

    The kernel tries every number when it loads a filter, so a plain list would load more slowly.
    """
    if len(runs) == 1:
        return runs[0][1]
    middle = len(runs) // 2
    lower, upper = _search(runs[:middle]), _search(runs[middle:])
    return _step(_IF_AT_LEAST, runs[middle][0], len(lower) // _INSTRUCTION.size) + lower + upper


def _check(condition: _OneOf) -> bytes:
    """Instructions that refuse the call unless the condition holds."""
    count = len(condition.values)
    load = _step(_LOAD, _ARGUMENTS_AT + 8 * condition.argument) + _step(_AND, condition.mask)
    compare = [_step(_IF_EQUAL, value, count - at) for at, value in enumerate(condition.values)]
    return load + b"".join(compare) + _step(_RETURN, _FAIL | errno.EPERM)


def _step(operation: int, value: int, if_so: int = 0) -> bytes:
    """One instruction. A comparison that holds skips the next `if_so` instructions."""
    return _INSTRUCTION.pack(operation, if_so, 0, value)
