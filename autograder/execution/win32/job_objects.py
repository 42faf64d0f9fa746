"""Job Objects: groups of processes that Windows limits, and ends, together."""

import _winapi
import ctypes
import sys
from contextlib import suppress
from ctypes import c_int64, c_size_t
from ctypes.wintypes import DWORD, HANDLE

assert sys.platform == "win32"

_JOB_TIME, _ACTIVE_PROCESS, _PROCESS_MEMORY = 0x4, 0x8, 0x100
_DIE_ON_UNHANDLED_EXCEPTION, _KILL_ON_JOB_CLOSE = 0x400, 0x2000
_PROCESS_ID_LIST, _EXTENDED_LIMITS = 3, 9
_SET_QUOTA_AND_TERMINATE = 0x100 | 0x1
_ENDING_MILLISECONDS = 20_000

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = HANDLE
_jobs: dict[int, int] = {}  # By the id of the process that each was made for.


class _BasicLimits(ctypes.Structure):
    _fields_ = (
        ("PerProcessUserTimeLimit", c_int64),
        ("PerJobUserTimeLimit", c_int64),
        ("LimitFlags", DWORD),
        ("WorkingSetSizes", c_size_t * 2),
        ("ActiveProcessLimit", DWORD),
        ("Affinity", c_size_t),
        ("PriorityAndSchedulingClass", DWORD * 2),
    )


class _ExtendedLimits(ctypes.Structure):
    _fields_ = (
        ("BasicLimitInformation", _BasicLimits),
        ("IoInfo", c_int64 * 6),
        ("ProcessMemoryLimit", c_size_t),
        ("JobMemoryLimitAndPeaks", c_size_t * 3),
    )


class _ProcessIds(ctypes.Structure):
    _fields_ = (("Assigned", DWORD), ("InList", DWORD), ("ProcessIdList", c_size_t * 64))


def keep(pid: int) -> None:
    """Have a process, and all that it starts, end when this one does, however that happens."""
    # Without the second flag, a crash would wait for somebody to close a dialog.
    flags = _KILL_ON_JOB_CLOSE | _DIE_ON_UNHANDLED_EXCEPTION
    _jobs[pid] = _job_for(pid, _ExtendedLimits(_BasicLimits(LimitFlags=flags)))


def end(pid: int) -> None:
    """End a process from `keep` and its children. Wait, as their folder is locked until then."""
    if (job := _jobs.pop(pid, None)) is None:
        return
    members, handles = _ProcessIds(), []
    _kernel.QueryInformationJobObject(
        HANDLE(job), _PROCESS_ID_LIST, ctypes.byref(members), ctypes.sizeof(members), None
    )
    for member in members.ProcessIdList[: members.InList]:
        with suppress(OSError):
            handles.append(_winapi.OpenProcess(_winapi.SYNCHRONIZE, False, member))
    _kernel.TerminateJobObject(HANDLE(job), 1)
    _winapi.CloseHandle(job)
    for handle in handles:
        _winapi.WaitForSingleObject(handle, _ENDING_MILLISECONDS)
        _winapi.CloseHandle(handle)


def limit(pid: int, memory_bytes: int, cpu_seconds: int) -> None:
    """Also forbids new processes. No handle to the job is left, so nobody can raise its limits."""
    basic = _BasicLimits(
        LimitFlags=_JOB_TIME | _ACTIVE_PROCESS | _PROCESS_MEMORY | _DIE_ON_UNHANDLED_EXCEPTION,
        PerJobUserTimeLimit=cpu_seconds * 10**7,
        ActiveProcessLimit=1,
    )
    _winapi.CloseHandle(_job_for(pid, _ExtendedLimits(basic, ProcessMemoryLimit=memory_bytes)))


def _job_for(pid: int, limits: _ExtendedLimits) -> int:
    process = _winapi.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid)
    try:
        job: int = _kernel.CreateJobObjectW(None, None)
        if not (
            job
            and _kernel.SetInformationJobObject(
                HANDLE(job), _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)
            )
            and _kernel.AssignProcessToJobObject(HANDLE(job), HANDLE(process))
        ):
            raise ctypes.WinError(ctypes.get_last_error())
        return job
    finally:
        _winapi.CloseHandle(process)
