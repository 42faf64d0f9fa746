"""What a server needs from the place that it runs in: a process, or the browser's page."""

from collections.abc import Callable
from types import FrameType
from typing import NoReturn, Protocol

from autograder.execution.protocol.wire import Message

Handler = Callable[[int, FrameType | None], None]


class Alarm(Protocol):
    """A timer that calls its handler after the code has run for some more seconds."""

    def ring_in(self, seconds: float) -> None: ...

    def kill_in(self, seconds: float) -> None:
        """End the process outright. It is for a loop in C code, where no handler can run."""

    def is_only_interruption(self) -> bool:
        """Whether no other thread, and no alarm of the student's, could end a loop."""


class Link(Protocol):
    """Messages to the host in the middle of a request."""

    def tell(self, message: Message) -> None: ...

    def ask(self, message: Message) -> Message:
        """Send a message and wait for its answer. Other requests may be served in the meantime."""

    def end(self, message: Message) -> NoReturn:
        """Send this as the last reply, and run no more of the student's code."""

    def alarm(self, handler: Handler) -> Alarm: ...
