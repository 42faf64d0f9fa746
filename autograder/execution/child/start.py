"""How a student's process comes to be: forked from a clean parent, or else spawned."""

import gc
import importlib
import os
import socket
import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from autograder.base.records import SourceFile
from autograder.execution import sandbox
from autograder.execution.child import folds
from autograder.execution.child.checks.own_tests import warm_up
from autograder.execution.child.loading import given_modules
from autograder.execution.child.server import Server
from autograder.execution.embedded_pytest import Pytest
from autograder.execution.processes import kill_group, silence
from autograder.execution.protocol.time_limits import RECURSION_LIMIT
from autograder.execution.protocol.wire import (
    ERROR_STATUS,
    NUMBER,
    OFF_BYTES,
    read_request,
    write_reply,
)

_hidden_modules: dict[str, ModuleType] = {}
_HELPERS = "autograder.testing"


def run_fork_server(
    control: socket.socket,
    scratch: Path,
    private: Sequence[Path],
    cpu_seconds: int,
    given: Sequence[SourceFile],
    runs_tests: bool,
) -> None:
    """Fork a student's process on each request, and reap it on the next. Ends with the worker."""
    confinement = sandbox.prepare(scratch, private, cpu_seconds)

    def serve(session: Pytest | None) -> None:
        _prepare_interpreter(session)
        if session:
            warm_up(session, scratch)
        given_modules.run_ahead(given)
        control.sendall(NUMBER.pack(0) + "\n".join(confinement.off).encode().ljust(OFF_BYTES))
        gc.freeze()  # The collector would touch, and so copy, every inherited page.
        while pipes := socket.recv_fds(control, 1, 2)[1]:
            if (pid := os.fork()) == 0:
                try:
                    control.close()
                    os.setsid()
                    _become_student(pipes[0], pipes[1], scratch, confinement, session)
                except OSError as error:
                    os._exit(ERROR_STATUS + (error.errno or 0))
                finally:
                    os._exit(1)
            for pipe in pipes:
                os.close(pipe)
            try:
                control.sendall(NUMBER.pack(pid))
                control.recv(1)
            finally:
                kill_group(pid)
                status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            control.sendall(NUMBER.pack(status))

    Pytest.run(serve, scratch) if runs_tests else serve(None)


def run_spawned() -> None:
    """The start of a fresh interpreter whose standard streams lead to the worker."""
    settings = read_request(sys.stdin.buffer)
    scratch = Path(settings["scratch"])
    confinement = sandbox.prepare(
        scratch, [*map(Path, settings["private"])], settings["cpu_seconds"]
    )
    write_reply(sys.stdout.buffer, {"off": confinement.off})
    requests, replies = os.dup(0), os.dup(1)
    silence(0, 1, 2)

    def serve(session: Pytest | None) -> None:
        _prepare_interpreter(session)
        _become_student(requests, replies, scratch, confinement, session)

    Pytest.run(serve, scratch) if settings["runs_tests"] else serve(None)


def _prepare_interpreter(session: Pytest | None) -> None:
    if session:  # For a suite that runs here. The sandbox will hide the grader's files.
        importlib.import_module(_HELPERS)
    folds.install()
    sys.argv[:] = ["submission"]
    sys.setrecursionlimit(RECURSION_LIMIT)
    for name in [name for name in sys.modules if name.partition(".")[0] == "autograder"]:
        _hidden_modules[name] = sys.modules.pop(name)  # Out of reach of a plain `import`.


def _become_student(
    requests: int, replies: int, scratch: Path, confinement: sandbox.Sandbox, session: Pytest | None
) -> NoReturn:
    os.chdir(scratch)
    confinement.enter()
    Server(
        os.fdopen(requests, "rb"), os.fdopen(replies, "wb"), session, _hidden_modules.get(_HELPERS)
    ).serve()
