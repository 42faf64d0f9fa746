"""The sandbox on Linux: limits, no privileges, Landlock for files and seccomp for the rest."""

import os
import resource
import shutil
import signal
from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path

from autograder.execution.sandbox import (
    identity,
    installation,
    landlock,
    libc,
    protections,
    resource_limits,
    seccomp,
)
from autograder.execution.sandbox.identity import Identity
from autograder.execution.sandbox.protections import Sandbox

_OWN_SIZES, _LOAD = "/proc/self/statm", "/proc/loadavg"


def prepare(
    scratch: Path, private: Sequence[Path], without: Collection[str], cpu_seconds: int
) -> Sandbox:
    abi = 0 if "landlock" in without else landlock.version()
    has_seccomp = "seccomp" not in without and seccomp.available()
    has_proc = os.path.exists(_OWN_SIZES) and os.path.exists(_LOAD)
    user = identity.choose(scratch, prefer_nobody=not (abi and has_seccomp))
    libc.share_one_heap()
    libc.look_up("capset")

    steps: list[Callable[[], object]] = [_limit_memory_and_threads] if has_proc else []
    steps += [user.assume, _lock_down]
    if abi:
        hidden = [*private, *installation.other_graders()]
        rules = landlock.build(abi, scratch, installation.readable(private), hidden)
        steps.append(partial(landlock.apply, rules))
    steps.append(partial(resource_limits.apply, cpu_seconds))
    if has_seccomp:
        program = seccomp.build(os.uname().machine, allow_truncate=abi >= landlock.GUARDS_TRUNCATE)
        steps += [partial(seccomp.apply, program), _copy_contents_only]

    off = _missing_file_protections(abi, has_seccomp, user, private)
    if not has_seccomp:
        off += [
            protections.NETWORK,
            protections.PROCESSES,
            protections.SIGNALS,
            protections.ORPHANS,
        ]
    if not has_proc:
        off.append(protections.MEMORY)
    return Sandbox(tuple(off), tuple(steps))


def _missing_file_protections(
    abi: int, has_seccomp: bool, user: Identity, private: Sequence[Path]
) -> list[str]:
    if not abi:
        if not user.is_nobody:
            return [protections.READING, protections.WRITING]
        shut_out = not user.capabilities and identity.is_shut_out(user, private)
        reading = protections.READING_AS_NOBODY if shut_out else protections.READING
        return [reading, protections.WRITING_AS_NOBODY]
    if has_seccomp:
        return []
    if abi >= landlock.GUARDS_TRUNCATE:
        return [protections.METADATA]
    return [protections.WRITING]


def _copy_contents_only() -> None:
    """Keep `shutil.copy` working, although the filter refuses to set permissions and dates."""
    vars(shutil).update(dict.fromkeys(("copymode", "copystat"), lambda *paths, **options: None))


def memory_in_use() -> int:
    """This process's address space, or 0 without /proc."""
    try:
        return int(_fields(_OWN_SIZES)[0]) * resource.getpagesize()
    except FileNotFoundError:
        return 0


def is_memory_below_promise() -> bool:
    """Whether an inherited limit would leave a fork of this process less than `MEMORY_BYTES`."""
    limits = resource.getrlimit(resource.RLIMIT_AS)[1], resource.getrlimit(resource.RLIMIT_DATA)[0]
    return any(0 <= limit < memory_in_use() + protections.MEMORY_BYTES for limit in limits)


def _limit_memory_and_threads() -> None:
    resource_limits.cap(resource.RLIMIT_AS, memory_in_use() + protections.MEMORY_BYTES)
    # This limit counts all of a user's threads, so leave room for those that already run.
    tasks = int(_fields(_LOAD)[3].partition(b"/")[2])
    resource_limits.cap(resource.RLIMIT_NPROC, tasks + resource_limits.TASKS)


def _fields(path: str) -> list[bytes]:
    # Not `open`: in a fresh fork, it takes several times as long.
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, 200).split()
    finally:
        os.close(descriptor)


def _lock_down() -> None:
    """Settings that a change of user would reset, or that Landlock and seccomp require."""
    libc.prctl(libc.PR_SET_NO_NEW_PRIVS, 1)
    # A crash reporter is sent the core dump whatever its size limit says.
    libc.prctl(libc.PR_SET_DUMPABLE, 0)
    parent = os.getppid()
    libc.prctl(libc.PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:  # The parent ended before that setting took effect.
        signal.raise_signal(signal.SIGKILL)
