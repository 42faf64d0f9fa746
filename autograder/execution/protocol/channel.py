"""What an implementation of the runner supplies: places where a student's code can run.

`launching/launcher.py` starts a sandboxed process for each. The browser's page keeps them in its
one interpreter. Either way a `child.server.Server` answers, and all the checks are the same code.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Literal, Protocol

from autograder.execution.protocol.wire import Message

# What a place is prepared for. Each serves for those before it too, and is slower to start.
# "tests" has pytest and can run scripts. "suite" can run the exercise's suites.
# "notebook" stands by itself: it runs the cells of an exercise that is a notebook, and no more.
Needs = Literal["calls", "tests", "suite", "notebook"]
# Hears what comes before a reply: {"at": ...}, or {"callback": ...}, whose answer it returns.
Hear = Callable[[Message], Message | None]


class Ended(Exception):
    """The code ended its place without a word. `reason` is time, disk or crash."""

    def __init__(self, reason: str, status: int) -> None:
        self.reason, self.status = reason, status


class Channel(Protocol):
    def ask(self, request: Message, seconds: float, hear: Hear) -> Message:
        """The reply, or `Ended`. The code has `seconds` anew after each "at".

        `hear` may ask in its turn. If it raises, the channel is closed next.
        """

    def close(self) -> object:
        """End the code and all that it started."""


class Runner(Protocol):
    @property
    def scratch(self) -> Path:
        """The folder in which the code runs."""

    def start(self, needs: Needs) -> Channel:
        """A place in which nothing has run yet, with an empty folder. One is open at a time."""

    def empty_scratch(self) -> None: ...

    def allow_in_all(self, seconds: float) -> None:
        """From now on, all calls together may take so long. Beyond that is `GraderTrouble`."""

    def limited_time(
        self, seconds: float, tidy_up: Callable[[], None]
    ) -> AbstractContextManager[None]:
        """Bound the grader's own work on what the code gives it."""
