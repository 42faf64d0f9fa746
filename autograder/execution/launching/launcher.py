"""Start student processes, one at a time, each with an empty scratch folder."""

import contextlib
import importlib
import math
import os
import shutil
import socket
import stat
import sys
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path

from autograder.execution import sandbox
from autograder.execution.host import trouble
from autograder.execution.interpreter import start_python
from autograder.execution.launching.fork_server import ForkServer
from autograder.execution.launching.process import Process
from autograder.execution.launching.watchdog import Watchdog
from autograder.execution.launching.worker_limits import own_time_limit
from autograder.execution.processes import START_SECONDS, end, kill_group
from autograder.execution.protocol.channel import Ended, Needs
from autograder.execution.protocol.time_limits import CRITERION_FACTOR, WAITING_FACTOR
from autograder.execution.protocol.wire import ERROR_STATUS, Message
from autograder.execution.sandbox.protections import switched_off
from autograder.exercise.model import Exercise
from autograder.exercise.outside_imports import outside_imports
from autograder.exercise.pytest_settings import as_ini, suite_settings

# It is named and not imported, since trusted processes must not load the untrusted half.
_CHILD = "autograder.execution.child.start"
_NO_START = "a process for the student's code could not be started"


class Launcher:
    """A `Runner`. Create it before pytest is imported: a process without it is quicker to fork."""

    own_time_limit = staticmethod(own_time_limit)

    def __init__(
        self, scratch: Path, private: Sequence[Path], inherited: Sequence[int], exercise: Exercise
    ) -> None:
        self.scratch, self._private = scratch, private
        self._inherited, self._exercise = inherited, exercise
        # The system enforces this limit, in case a process outlives the watchdog.
        per_criterion = CRITERION_FACTOR * exercise.most_seconds
        self._cpu_seconds = math.ceil(per_criterion * (len(exercise.criteria) + 1))
        self._fork_servers: dict[Needs, ForkServer] = {}
        self.off: tuple[str, ...] | None = None  # The protections that are off, once known.
        self.watchdog = Watchdog(scratch)
        # On macOS the system's libraries may crash in a fork, so CPython spawns there too.
        if sys.platform not in ("win32", "darwin") and "fork" not in switched_off():
            with self._starting():
                self._sandbox = sandbox.prepare(scratch, private, self._cpu_seconds)
                self._add_fork_server("notebook" if exercise.notebook else "calls")
            self.off = self._sandbox.off

    def get_ready(self) -> None:
        """Call this after pytest is imported, and before any suite or solution is read."""
        if "calls" in self._fork_servers:
            self._add_fork_server("tests")
            self._add_fork_server("suite")
        self.watchdog.start()

    def limit_total_time(self, seconds: float) -> None:
        self.watchdog.limit_total_time(seconds)

    def empty_scratch(self) -> None:
        try:
            for leftover in list(os.scandir(self.scratch)):
                remove_tree(leftover.path)
        except OSError as error:
            raise trouble.trouble_from("a scratch folder could not be emptied", error) from error

    def start(self, needs: Needs) -> Process:
        self.empty_scratch()
        server = self._fork_servers.get(needs)
        with self._starting():
            process = server.fork(partial(self._settings, needs)) if server else self._spawn(needs)
            self.watchdog.watched = process
            process.allow(START_SECONDS / WAITING_FACTOR)
            process.exchange(None)
            process.allowance = None
        return process

    def close(self) -> None:
        """End every process. This is safe to call in a signal handler."""
        if self.watchdog.watched and not self._fork_servers:
            self.watchdog.watched.kill()
        while self._fork_servers:
            self._fork_servers.popitem()[1].close()

    @contextlib.contextmanager
    def _starting(self) -> Iterator[None]:
        try:
            yield
        except (Ended, OSError) as error:
            number = error.status - ERROR_STATUS if isinstance(error, Ended) else error.errno
            cause = OSError(number, "") if number and number > 0 else RuntimeError("it ended")
            full = trouble.full_disk(self.scratch)
            raise full or trouble.trouble_from(_NO_START, cause) from error

    def _add_fork_server(self, needs: Needs) -> None:
        def serve(control: socket.socket, settings: Message) -> None:
            importlib.import_module(_CHILD).run_fork_server(control, settings, self._sandbox)

        others = [server.control.fileno() for server in self._fork_servers.values()]
        self._fork_servers[needs] = ForkServer(serve, [*self._inherited, *others])

    @cached_property
    def _imports(self) -> list[str]:
        """This reads the reference, so it must wait until the fork servers exist."""
        if self._exercise.notebook:
            return [*self._exercise.notebook.imports]
        return outside_imports(self._exercise.folder, self._exercise.solutions)

    def _settings(self, needs: Needs) -> Message:
        kinds = (criterion.kind for criterion in self._exercise.criteria)
        runs_tests = any(kind.judges_own_tests for kind in kinds)
        settings: Message = {"scratch": str(self.scratch), "needs": needs, "runs_tests": runs_tests}
        settings["imports"] = [] if needs == "calls" else self._imports
        if needs == "suite":
            ini = as_ini(suite_settings(self._exercise))
            settings["suites"] = self._exercise.name, ini
        return settings

    def _spawn(self, needs: Needs) -> Process:
        child = start_python(_CHILD, "run_spawned", self.scratch)
        assert child.stdin and child.stdout
        kill = partial(kill_group, child.pid)
        process = Process(child.pid, child.stdin, child.stdout, kill, reap=partial(end, child))
        limits = {"private": [*map(str, self._private)], "cpu_seconds": self._cpu_seconds}
        reply = process.exchange(self._settings(needs) | limits | {"off_before": self.off})
        self.off = tuple(dict.fromkeys([*(self.off or ()), *reply["off"]]))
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
                    # Move it to the top, since `rmtree` fails on very deeply nested folders.
                    os.chmod(entry.path, stat.S_IRWXU)
                    pending.append(Path(entry.path).rename(Path(path, f"{entry.inode()}.{number}")))
                elif os.name == "nt":
                    remove_tree(entry.path)
    shutil.rmtree(path, ignore_errors=True)
