"""Start a student's process: fork it from a clean parent, or else spawn a new interpreter."""

import gc
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from autograder.execution import sandbox
from autograder.execution.child.early_imports import import_early
from autograder.execution.child.link import Link
from autograder.execution.child.preparation import hide_the_grader, prepare
from autograder.execution.child.server import Server
from autograder.execution.child.timing.cpu_alarm import CpuAlarm
from autograder.execution.processes import kill_group, silence
from autograder.execution.protocol.wire import (
    ERROR_STATUS,
    NUMBER,
    Message,
    read_request,
    write_reply,
)

if TYPE_CHECKING:
    from socket import socket

    from autograder.execution.child.notebook.server import NotebookServer
    from autograder.execution.child.pytest_tools import PytestTools

_exit = os._exit
_NewServer = Callable[[Link], "Server | NotebookServer"]


def run_fork_server(control: "socket", settings: Message, confinement: sandbox.Sandbox) -> None:
    """Fork a student's process on each request, and reap it on the next. Ends with the worker."""
    from socket import recv_fds  # Imported here, as a spawned process does not need it.

    new_server, tools = _prepared(settings)
    if tools:
        import_early(settings["imports"])
    if tools and settings["runs_tests"]:
        tools.warm_up()
    control.sendall(NUMBER.pack(0))
    gc.freeze()  # The collector would touch, and so copy, every inherited page.
    gc.enable()
    while pipes := recv_fds(control, 1, 2)[1]:
        if tools and (suites := settings.pop("suites", None)):  # Only once, and only if needed.
            tools.prepare_for_suites(*suites)
            gc.freeze()
        if (pid := os.fork()) == 0:
            try:
                control.close()
                os.setsid()
                _serve_in_sandbox(pipes, settings, confinement, new_server)
            except OSError as error:
                _exit(ERROR_STATUS + (error.errno or 0))
            finally:
                _exit(1)
        for pipe in pipes:
            os.close(pipe)
        try:
            control.sendall(NUMBER.pack(pid))
            control.recv(1)
        finally:
            kill_group(pid)
            status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        control.sendall(NUMBER.pack(status))


def run_spawned() -> None:
    """The entry point of a spawned process. Its standard streams lead to the host."""
    settings = read_request(sys.stdin.buffer)
    scratch, private = Path(settings["scratch"]), [*map(Path, settings["private"])]
    confinement = sandbox.prepare(scratch, private, settings["cpu_seconds"], settings["off_before"])
    write_reply(sys.stdout.buffer, {"off": confinement.off})
    pipes = [os.dup(0), os.dup(1)]
    silence(0, 1, 2)
    gc.disable()  # Importing makes no garbage.
    new_server, _ = _prepared(settings)
    gc.freeze()
    gc.enable()
    _serve_in_sandbox(pipes, settings, confinement, new_server)


def _prepared(settings: Message) -> tuple[_NewServer, "PytestTools | None"]:
    if settings["needs"] != "notebook":
        with_helpers = _may_use_helpers(settings["imports"])
        tools = prepare(settings["needs"], Path(settings["scratch"]), with_helpers=with_helpers)
        return partial(Server, tools=tools), tools
    from autograder.execution.child.notebook.libraries import import_ahead
    from autograder.execution.child.notebook.server import NotebookServer

    import_ahead(settings["imports"])
    hide_the_grader()
    return NotebookServer, None


def _may_use_helpers(imports: list[str]) -> bool:
    """Whether a suite may import `autograder.testing`, perhaps through an unknown module."""
    packages = {name.partition(".")[0] for name in imports}
    known = sys.stdlib_module_names - {"importlib", "runpy"} | {"pytest", "numpy", "pandas"}
    return not packages <= known


def _serve_in_sandbox(
    pipes: list[int], settings: Message, confinement: sandbox.Sandbox, new_server: _NewServer
) -> NoReturn:
    os.chdir(settings["scratch"])
    confinement.enter()
    _Pipes(pipes[0], pipes[1], new_server).serve()


class _Pipes:
    """The `Link` of a real process: two pipes to the host."""

    alarm = CpuAlarm

    def __init__(self, requests: int, replies: int, new_server: _NewServer) -> None:
        self._requests, self._replies = os.fdopen(requests, "rb"), os.fdopen(replies, "wb")
        self._server = new_server(self)

    def serve(self) -> NoReturn:
        try:
            self.ask({"ready": True})
        except OSError as error:
            _exit(ERROR_STATUS + (error.errno or 0))
        finally:
            _exit(1)

    def tell(self, message: Message) -> None:
        write_reply(self._replies, message)

    def ask(self, message: Message) -> Message:
        self.tell(message)
        while "do" in (answer := read_request(self._requests)):
            self.tell(self._server.answer(answer))
        return answer

    def end(self, message: Message) -> NoReturn:
        try:
            self.tell(message)
        finally:
            _exit(1)
