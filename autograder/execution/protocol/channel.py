"""The `Runner`, which starts a place for a student's code, and the `Channel` that talks to it.

For `grade`, the place is a sandboxed process (`launching/launcher.py`). The browser's page uses
its one interpreter (`in_page/runner.py`). Both run a `child.server.Server` there.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Literal, Protocol

from autograder.execution.protocol.wire import Message

# What a process is started for. "calls" only calls functions, and starts quickest. "tests" also
# has pytest and can run scripts. "suite" can also run the exercise's suites together.
# "notebook" runs the cells of an exercise that is a notebook, and nothing else.
Needs = Literal["calls", "tests", "suite", "notebook"]
# Gets each message before the reply: {"at": ...} for progress, or {"callback": ...} to answer.
OnMessage = Callable[[Message], Message | None]


class Ended(Exception):
    """The process ended without a reply. `reason` is time, disk or crash."""

    def __init__(self, reason: str, status: int) -> None:
        self.reason, self.status = reason, status


class Channel(Protocol):
    def ask(self, request: Message, seconds: float, on_message: OnMessage) -> Message:
        """Return the reply, or raise `Ended`. The time limit starts again at each "at" message.

        `on_message` may call `ask` itself. If it raises, the caller closes the channel.
        """

    def close(self) -> object:
        """End the code and all that it started."""


class Runner(Protocol):
    @property
    def scratch(self) -> Path:
        """The folder in which the code runs."""

    def start(self, needs: Needs) -> Channel:
        """Start a fresh place with an empty folder. Only one is open at a time."""

    def empty_scratch(self) -> None: ...

    def limit_total_time(self, seconds: float) -> None:
        """All calls from now on may take this long together. More raises `GraderTrouble`."""

    def own_time_limit(
        self, seconds: float, tidy_up: Callable[[], None]
    ) -> AbstractContextManager[None]:
        """Limit the grader's own time: comparing a student's huge value may take for ever."""
