"""How a student's process comes to be: forked from a clean parent, or else spawned."""

import gc
import os
import socket
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, NoReturn

from autograder.base.records import SourceFile
from autograder.execution import sandbox
from autograder.execution.child import folds
from autograder.execution.child.loading import given_modules
from autograder.execution.child.server import Server
from autograder.execution.processes import kill_group, silence
from autograder.execution.protocol.time_limits import RECURSION_LIMIT
from autograder.execution.protocol.wire import (
    ERROR_STATUS,
    NUMBER,
    Message,
    read_request,
    write_reply,
)

if TYPE_CHECKING:
    from autograder.execution.child.extras import Extras

_hidden_modules: dict[str, ModuleType] = {}


def run_fork_server(
    control: socket.socket,
    settings: Message,
    confinement: sandbox.Sandbox,
    given: Sequence[SourceFile],
) -> None:
    """Fork a student's process on each request, and reap it on the next. Ends with the worker."""

    def serve(extras: "Extras | None") -> None:
        given_modules.run_ahead(given)
        control.sendall(NUMBER.pack(0))
        gc.freeze()  # The collector would touch, and so copy, every inherited page.
        gc.enable()
        while pipes := socket.recv_fds(control, 1, 2)[1]:
            if (pid := os.fork()) == 0:
                try:
                    control.close()
                    os.setsid()
                    _become_student(pipes[0], pipes[1], settings, confinement, extras)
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

    _in_prepared_interpreter(serve, settings, forks=True)


def run_spawned() -> None:
    """The start of a fresh interpreter whose standard streams lead to the worker."""
    settings = read_request(sys.stdin.buffer)
    confinement = sandbox.prepare(
        Path(settings["scratch"]), [*map(Path, settings["private"])], settings["cpu_seconds"]
    )
    write_reply(sys.stdout.buffer, {"off": confinement.off})
    requests, replies = os.dup(0), os.dup(1)
    silence(0, 1, 2)
    _in_prepared_interpreter(
        partial(_become_student, requests, replies, settings, confinement), settings
    )


def _in_prepared_interpreter(
    body: Callable[["Extras | None"], None], settings: Message, *, forks: bool = False
) -> None:
    def prepared(extras: "Extras | None") -> None:
        folds.install()
        sys.argv[:] = ["submission"]
        sys.setrecursionlimit(RECURSION_LIMIT)
        for name in [name for name in sys.modules if name.partition(".")[0] == "autograder"]:
            _hidden_modules[name] = sys.modules.pop(name)  # Out of reach of a plain `import`.
        body(extras)

    if not settings["with_extras"]:
        return prepared(None)
    from autograder.execution.child.extras import Extras

    if not settings["runs_tests"]:
        return prepared(Extras())
    return Extras().in_session(prepared, Path(settings["scratch"]), forks=forks)


def _become_student(
    requests: int,
    replies: int,
    settings: Message,
    confinement: sandbox.Sandbox,
    extras: "Extras | None",
) -> NoReturn:
    os.chdir(settings["scratch"])
    confinement.enter()
    Server(os.fdopen(requests, "rb"), os.fdopen(replies, "wb"), extras).serve()
