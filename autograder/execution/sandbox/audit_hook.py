"""Where the system's sandbox has gaps, Python itself refuses files, the network and processes.

Python announces each such operation to an audit hook, which cannot be removed. That stops accidents
and ordinary code. It does not stop code that calls the system directly, as `ctypes` can.
"""

import errno
import os
import socket
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from os import fsdecode, getcwd, getpid
from os.path import isdir, join, normcase, realpath
from pathlib import Path, PurePath
from typing import Any, NoReturn
from weakref import WeakSet

from autograder.execution.sandbox import installation

_WRITES = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_WRITES |= getattr(os, "O_TEMPORARY", 0)  # Windows deletes such a file when it is closed.
_NULL_DEVICE = (os.devnull, os.path.abspath(os.devnull))  # `logging` opens the second.
_LOOPBACK = ("127.0.0.1", "::1")

# By event, how many of its first arguments are paths that it changes.
_CHANGES = {
    "os.chflags": 1,
    "os.chmod": 1,
    "os.chown": 1,
    "os.mkdir": 1,
    "os.remove": 1,
    "os.removexattr": 1,
    "os.rename": 2,
    "os.rmdir": 1,
    "os.setxattr": 1,
    "os.truncate": 1,
    "os.utime": 1,
    "_winapi.CreateFile": 1,
}
_ALWAYS_REFUSED = (
    *("os.link", "os.symlink", "_winapi.CreateJunction"),
    *("os.exec", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn", "os.startfile"),
    *("os.system", "subprocess.Popen", "_winapi.CreateProcess", "_winapi.CreateNamedPipe"),
    *("os.killpg", "_winapi.OpenProcess", "_winapi.TerminateProcess"),
    *("socket.getaddrinfo", "socket.gethostbyaddr", "socket.gethostbyname", "socket.getnameinfo"),
    *("socket.sendmsg", "socket.sendto"),
    *("winreg.CreateKey", "winreg.DeleteKey", "winreg.DeleteValue", "winreg.SetValue"),
    *("winreg.ConnectRegistry", "winreg.LoadKey", "winreg.SaveKey"),
)


class AuditHook:
    def __init__(self, scratch: Path, private: Sequence[Path]) -> None:
        self._writable = _normalised([scratch])
        self._readable = self._writable | _normalised(installation.readable(private))
        self._hidden = _normalised([*private, *installation.other_graders()])
        self._listeners: WeakSet[socket.socket] = WeakSet()

    def install(self) -> None:
        checks: dict[str, Callable[[str, Sequence[Any]], None]] = {
            **dict.fromkeys(_ALWAYS_REFUSED, _refuse),
            **dict.fromkeys(_CHANGES, self._change),
            **dict.fromkeys(("os.listdir", "os.scandir"), self._list),
            "open": self._open,
            "_winapi.CopyFile2": self._copy,
            "sqlite3.connect": self._open_database,
            "socket.bind": self._bind,
            "socket.connect": self._connect,
            "os.kill": _check_signal,
        }

        def hook(event: str, arguments: Sequence[Any]) -> None:
            if event in checks:
                checks[event](event, arguments)

        with suppress(ImportError):
            import _posixsubprocess

            # `multiprocessing` starts processes with this, which announces nothing.
            vars(_posixsubprocess)["fork_exec"] = _refuse
        sys.addaudithook(hook)

    def _open(self, _: str, arguments: Sequence[Any]) -> None:
        path, _mode, flags = arguments
        if isinstance(path, int) or fsdecode(path) in _NULL_DEVICE:
            return
        # A folder's descriptor would let later operations name its files without a full path.
        self._require(path, self._writable if flags & _WRITES or isdir(path) else self._readable)

    def _change(self, event: str, arguments: Sequence[Any]) -> None:
        for path in arguments[: _CHANGES[event]]:
            if isinstance(path, int) and event != "os.truncate":  # It may be open for reading only.
                _refuse()
            if event == "os.mkdir" and isdir(path):
                continue  # It fails by itself, with the error that `exist_ok` looks for.
            self._require(path, self._writable)

    def _open_database(self, _: str, arguments: Sequence[Any]) -> None:
        name = fsdecode(arguments[0]).removeprefix("file:")
        self._require(name.partition("?")[0].removeprefix(":memory:"), self._writable)

    def _list(self, _: str, arguments: Sequence[Any]) -> None:
        self._require(arguments[0] or ".", self._readable)

    def _copy(self, _: str, arguments: Sequence[Any]) -> None:
        self._require(arguments[0], self._readable)
        self._require(arguments[1], self._writable)

    def _require(self, path: Any, allowed: set[str]) -> None:
        """Refuse a path unless the nearest listed folder around it is allowed, and not hidden."""
        if isinstance(path, int):
            return
        real = PurePath(normcase(realpath(join(getcwd(), fsdecode(path)))))
        for name in map(str, (real, *real.parents)):
            if name in self._hidden:
                break
            if name in allowed:
                return
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)

    def _bind(self, _: str, arguments: Sequence[Any]) -> None:
        """Allow only Windows' loopback socket pair, which `asyncio` needs."""
        listener, address = arguments
        if sys.platform != "win32" or address[0] not in _LOOPBACK or address[1]:
            _refuse()
        self._listeners.add(listener)

    def _connect(self, _: str, arguments: Sequence[Any]) -> None:
        own = [each.getsockname()[:2] for each in self._listeners if each.fileno() >= 0]
        if arguments[1][:2] not in own:
            _refuse()


def _check_signal(_: str, arguments: Sequence[Any]) -> None:
    if arguments[0] != getpid():
        _refuse()


def _refuse(*_: object) -> NoReturn:
    raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))


def _normalised(paths: Iterable[str | Path]) -> set[str]:
    return {str(PurePath(normcase(realpath(path)))) for path in paths}
