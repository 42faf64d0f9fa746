"""What Windows says of a running process: its CPU time, its memory and its threads' states."""

import ctypes
import sys
from ctypes import c_int64, c_size_t, c_uint32
from typing import NamedTuple

assert sys.platform == "win32"

_PROCESS_INFORMATION = 5
_BUFFER_TOO_SMALL = ctypes.c_int32(0xC0000004).value
_WAITING = 5
# Linux's state letter for each wait reason. Waiting for memory, like waiting for a core, counts as
# running.
_STATES = {5: "T", 12: "T"} | dict.fromkeys((1, 2, 3, 8, 9, 10, 18, 19), "R")

_system = ctypes.WinDLL("ntdll")
IS_WINE = hasattr(_system, "wine_get_version")
_needed = c_uint32(0)


class _Process(ctypes.Structure):
    """SYSTEM_PROCESS_INFORMATION. Its threads follow it."""

    _fields_ = (
        ("NextEntryOffset", c_uint32),
        ("NumberOfThreads", c_uint32),
        ("Reserved", c_int64 * 4),
        ("UserTime", c_int64),
        ("KernelTime", c_int64),
        ("ImageNameAndBasePriority", c_size_t * 3),
        ("UniqueProcessId", c_size_t),
        ("InheritedFromUniqueProcessId", c_size_t),
        ("HandleCountAndSessionId", c_uint32 * 2),
        ("OtherMemoryCounters", c_size_t * 10),
        ("PagefileUsage", c_size_t),
        ("PeakAndPrivatePages", c_size_t * 2),
        ("IoCounters", c_int64 * 6),
    )


class _Thread(ctypes.Structure):
    """SYSTEM_THREAD_INFORMATION."""

    _fields_ = (
        ("Times", c_int64 * 3),
        ("WaitTime", c_uint32),
        ("StartAddressAndClientId", c_size_t * 3),
        ("PrioritiesAndContextSwitches", c_uint32 * 3),
        ("ThreadState", c_uint32),
        ("WaitReason", c_uint32),
    )


class Figures(NamedTuple):
    cpu_seconds: float
    committed_bytes: int
    states: list[str]  # In Linux's letters, the main thread first. Wine gives none.


def figures_of(pid: int) -> Figures:
    listing, offset = _listing(), 0
    while (process := _Process.from_buffer(listing, offset)).UniqueProcessId != pid:
        if not process.NextEntryOffset:
            raise ProcessLookupError(pid)
        offset += process.NextEntryOffset
    offset += ctypes.sizeof(process)
    states = [
        _STATES.get(thread.WaitReason, "S") if thread.ThreadState == _WAITING else "R"
        for thread in (_Thread * process.NumberOfThreads).from_buffer(listing, offset)
        if thread.ThreadState
    ]
    return Figures((process.UserTime + process.KernelTime) / 10**7, process.PagefileUsage, states)


def _listing() -> "ctypes.Array[ctypes.c_char]":
    while True:
        listing = ctypes.create_string_buffer(_needed.value + 2**16)  # The list may have grown.
        status = _system.NtQuerySystemInformation(
            _PROCESS_INFORMATION, listing, len(listing), ctypes.byref(_needed)
        )
        if status >= 0:
            return listing
        if status != _BUFFER_TOO_SMALL:
            raise ctypes.WinError(_system.RtlNtStatusToDosError(status))
