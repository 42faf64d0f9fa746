"""How the student's side speaks to the trusted side in the middle of a request."""

from collections.abc import Callable
from types import FrameType
from typing import NoReturn, Protocol

from autograder.execution.protocol.wire import Message

Handler = Callable[[int, FrameType | None], None]


class Alarm(Protocol):
    """It calls its handler once the code has run for so many more seconds."""

    def ring_in(self, seconds: float) -> None: ...

    def kill_in(self, seconds: float) -> None:
        """For a loop inside C code, where no handler gets to run."""

    def is_only_interruption(self) -> bool:
        """Whether no other thread, and no alarm of the student's, could end a loop."""


class Link(Protocol):
    def tell(self, message: Message) -> None: ...

    def ask(self, message: Message) -> Message:
        """Before the answer comes, the server may have to answer other requests."""

    def end(self, message: Message) -> NoReturn:
        """Give this as the reply, and run no more of the student's code."""

    def alarm(self, handler: Handler) -> Alarm: ...
