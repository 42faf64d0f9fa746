"""A lock that the system itself lets go of when its process dies."""

import errno
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# A POSIX lock never stops the process that holds it, so this stops a second run in it.
_held: set[Path] = set()
_held_guard = threading.Lock()


class Busy(Exception):
    """Another run holds the lock."""


@contextmanager
def locked(path: Path) -> Iterator[None]:
    path = path.parent.resolve() / path.name
    with _held_guard:
        if path in _held:
            raise Busy
        _held.add(path)
    try:
        with _locked_file(path):
            yield
    finally:
        _held.discard(path)


if sys.platform == "win32":
    import msvcrt

    @contextmanager
    def _locked_file(path: Path) -> Iterator[None]:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT)
        try:
            try:
                msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            except PermissionError as error:
                raise Busy from error
            yield
        finally:
            os.close(descriptor)
            with suppress(OSError):  # Refused while another run has it open.
                path.unlink()

else:
    import fcntl

    @contextmanager
    def _locked_file(path: Path) -> Iterator[None]:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
        try:
            _take(descriptor, path)
            try:
                yield
            finally:
                with suppress(OSError):
                    path.unlink()
        finally:
            os.close(descriptor)

    def _take(descriptor: int, path: Path) -> None:
        try:
            # Not flock: a forked worker would inherit that, and keep it after a kill -9.
            fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            is_current = os.path.samestat(os.fstat(descriptor), path.stat())
        except OSError as error:
            if error.errno in (errno.ENOLCK, errno.ENOTSUP, errno.ENOSYS):
                return  # Some network drives have no locks.
            raise Busy from error
        if not is_current:  # Its last holder removed it, and a third run has made a new one.
            raise Busy
