"""Start student processes, one at a time, each with an empty scratch folder."""

import contextlib
import errno
import importlib
import math
import os
import shutil
import socket
import stat
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from autograder.base.records import SourceFile
from autograder.execution.host import trouble
from autograder.execution.host.process import Ended, Process
from autograder.execution.host.watchdog import Watchdog
from autograder.execution.interpreter import start_python, switched_off
from autograder.execution.processes import START_SECONDS, end, kill_group, silence
from autograder.execution.protocol.time_limits import IN_ALL, WAITING
from autograder.execution.protocol.wire import ERROR_STATUS, NUMBER, OFF_BYTES
from autograder.exercise.model import Exercise

# By name, as only the new process may load it.
_CHILD = "autograder.execution.child.start"
_NO_START = "a process for the student's code could not be started"


class Launcher:
    """Create it before anything secret is loaded, as the fork server is a copy of this process."""

    def __init__(
        self, scratch: Path, private: Sequence[Path], inherited: Sequence[int], exercise: Exercise
    ) -> None:
        self.scratch, self._private = scratch, private
        # This ends a process that outlives its watchdog.
        self._cpu_seconds = math.ceil(IN_ALL * exercise.most_seconds * (len(exercise.criteria) + 1))
        kinds = (criterion.kind for criterion in exercise.criteria)
        self._runs_tests = exercise.runs_together or any(kind.judges_own_tests for kind in kinds)
        self._fork_server = 0
        self.off: tuple[str, ...] | None = None  # Known once a process has been started.
        # On macOS the system's libraries may crash in a fork, so CPython spawns there too.
        if sys.platform not in ("win32", "darwin") and "fork" not in switched_off():
            self._start_fork_server(inherited, exercise.given)
        self.watchdog = Watchdog(scratch)

    def empty_scratch(self) -> None:
        try:
            for leftover in list(os.scandir(self.scratch)):
                remove_tree(leftover.path)
        except OSError as error:
            raise trouble.trouble_from("a folder could not be emptied", error) from error

    def launch(self) -> Process:
        self.empty_scratch()
        try:
            process = self._fork() if self._fork_server else self._spawn()
            self.watchdog.watched = process
            process.allow(START_SECONDS / WAITING)
            process.exchange(None)
        except (Ended, OSError) as error:
            number = error.status - ERROR_STATUS if isinstance(error, Ended) else error.errno
            cause = OSError(number, "") if number and number > 0 else RuntimeError("it ended")
            full = trouble.full_disk(self.scratch)
            raise full or trouble.trouble_from(_NO_START, cause) from error
        return process

    def close(self) -> None:
        """Leave no process behind. Safe in a signal handler."""
        if self._fork_server:
            self._control.shutdown(socket.SHUT_RDWR)
            os.waitpid(self._fork_server, 0)
            self._fork_server = 0
        elif self.watchdog.watched:
            self.watchdog.watched.kill()

    def _start_fork_server(self, inherited: Sequence[int], given: Sequence[SourceFile]) -> None:
        self._control, theirs = socket.socketpair()
        self._fork_server = os.fork()
        if self._fork_server == 0:
            try:
                self._control.close()
                silence(*inherited)
                importlib.import_module(_CHILD).run_fork_server(
                    theirs, self.scratch, self._private, self._cpu_seconds, given, self._runs_tests
                )
            except (OSError, MemoryError) as error:
                theirs.sendall(
                    NUMBER.pack(-(getattr(error, "errno", errno.ENOMEM) or errno.EACCES))
                )
            finally:
                os._exit(0)
        theirs.close()

    def _fork(self) -> Process:
        if self.off is None:
            self._receive_number()
            self.off = tuple(self._receive(OFF_BYTES).decode().rstrip().splitlines())
        (their_requests, requests), (replies, their_replies) = os.pipe(), os.pipe()
        streams = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
        try:
            socket.send_fds(self._control, [b"f"], [their_requests, their_replies])
            pid = self._receive_number()
        finally:  # Not before the answer: some systems lose a descriptor that is on its way.
            os.close(their_requests)
            os.close(their_replies)
        return Process(pid, *streams, kill=partial(kill_group, pid), reap=self._reap)

    def _receive_number(self) -> int:
        """A negative one is the number of the error with which the other process ended."""
        (number,) = NUMBER.unpack(self._receive(NUMBER.size))
        if number < 0:
            raise OSError(-number, os.strerror(-number))
        return int(number)

    def _reap(self) -> int:
        with contextlib.suppress(OSError):
            self._control.sendall(b"r")
        return int(NUMBER.unpack(self._receive(NUMBER.size))[0])

    def _receive(self, size: int) -> bytes:
        with contextlib.suppress(OSError):
            if len(data := self._control.recv(size, socket.MSG_WAITALL)) == size:
                return data
        raise trouble.killed()

    def _spawn(self) -> Process:
        child = start_python(_CHILD, "run_spawned", self.scratch)
        assert child.stdin and child.stdout
        kill = partial(kill_group, child.pid)
        process = Process(child.pid, child.stdin, child.stdout, kill, reap=partial(end, child))
        private = [str(path) for path in self._private]
        settings = {
            "scratch": str(self.scratch),
            "private": private,
            "runs_tests": self._runs_tests,
        }
        off = process.exchange(settings | {"cpu_seconds": self._cpu_seconds})["off"]
        self.off = tuple(dict.fromkeys([*(self.off or ()), *off]))
        return process


def remove_tree(path: str | Path) -> None:
    """Remove what a student left, whatever its permissions, and follow no link."""
    if os.path.islink(path) or not os.path.isdir(path):
        with contextlib.suppress(OSError):
            if os.name == "nt":  # A file that is read-only cannot be removed there.
                os.chmod(path, stat.S_IWRITE)
            os.unlink(path)
        return
    pending = [Path(path)]
    while pending:
        folder = pending.pop()
        with contextlib.suppress(OSError):
            folder.chmod(stat.S_IRWXU)
            for number, entry in enumerate(list(os.scandir(folder))):
                if entry.is_dir(follow_symlinks=False):
                    # Moved up, so that no depth of folders is too much for `rmtree`.
                    os.chmod(entry.path, stat.S_IRWXU)
                    pending.append(Path(entry.path).rename(Path(path, f"{entry.inode()}.{number}")))
                elif os.name == "nt":
                    remove_tree(entry.path)
    shutil.rmtree(path, ignore_errors=True)
