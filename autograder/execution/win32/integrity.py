"""Low integrity: Windows then lets a process write only to what is labelled low as well.

See "Mandatory Integrity Control" in Microsoft's documentation. It does not restrict reading.
"""

import _winapi
import ctypes
import sys
from ctypes import byref, c_void_p
from ctypes.wintypes import BOOL, DWORD, HANDLE
from pathlib import Path

assert sys.platform == "win32"

_LOW = "S-1-16-4096"
_LOW_LABEL = "S:(ML;OICI;NW;;;LW)"  # Inherited by all that is made in the folder.
_FILE_OBJECT, _LABEL_INFORMATION = 1, 0x10
_QUERY_AND_ADJUST_DEFAULT = 0x8 | 0x80
_INTEGRITY_LEVEL, _GROUP_INTEGRITY = 25, 0x20

_security = ctypes.WinDLL("advapi32", use_last_error=True)


class _MandatoryLabel(ctypes.Structure):
    _fields_ = (("Sid", c_void_p), ("Attributes", DWORD))


def label_as_low(folder: Path) -> bool:
    """False where the file system keeps no labels."""
    descriptor, labels = c_void_p(), c_void_p()
    parse = _security.ConvertStringSecurityDescriptorToSecurityDescriptorW
    _check(parse(_LOW_LABEL, 1, byref(descriptor), None))
    _check(
        _security.GetSecurityDescriptorSacl(descriptor, byref(BOOL()), byref(labels), byref(BOOL()))
    )
    return not _security.SetNamedSecurityInfoW(
        str(folder), _FILE_OBJECT, _LABEL_INFORMATION, None, None, None, labels
    )


def lower_this_process() -> None:
    """A process can lower its own level, and can never raise it again."""
    token, sid = HANDLE(), c_void_p()
    process = HANDLE(_winapi.GetCurrentProcess())
    _check(_security.ConvertStringSidToSidW(_LOW, byref(sid)))
    _check(_security.OpenProcessToken(process, _QUERY_AND_ADJUST_DEFAULT, byref(token)))
    label = _MandatoryLabel(sid, _GROUP_INTEGRITY)
    size = ctypes.sizeof(label) + _security.GetLengthSid(sid)
    try:
        _check(_security.SetTokenInformation(token, _INTEGRITY_LEVEL, byref(label), size))
    finally:
        _winapi.CloseHandle(token.value or 0)


def _check(succeeded: int) -> None:
    if not succeeded:
        raise ctypes.WinError(ctypes.get_last_error())
