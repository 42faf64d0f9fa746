"""Talk to one student process: send requests, answer its callbacks and distrust its replies."""

import builtins
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NoReturn

from autograder.execution.host import trouble
from autograder.execution.host.failures import (
    Error,
    Place,
    Stopped,
    place_in,
    read_error,
    read_stop,
)
from autograder.execution.host.remote_objects import RemoteObjects
from autograder.execution.host.trouble import GraderTrouble
from autograder.execution.protocol.channel import Channel, Ended
from autograder.execution.protocol.wire import Message
from autograder.source.program import Program

MAX_CALLBACKS = 5000  # During one request.
_SLOWING_CALLBACKS = 200  # With more than these, a time-out may be the fault of the round trips.
_FORGETTING_SECONDS = 1


class _ReplyGuard:
    """See `reading_a_reply`. Each call enters it twice, and `contextmanager` is too slow."""

    def __init__(self, stop: Callable[[Stopped], Stopped]) -> None:
        self._stop = stop

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if kind and isinstance(error, Exception):
            is_too_large = isinstance(error, OverflowError | MemoryError)
            raise self._stop(Stopped("size" if is_too_large else "crash")) from error


@dataclass(slots=True)
class Doubts:
    """What has happened to one student's code that makes a verdict unsure."""

    trouble: GraderTrouble | None = None  # It matters only if a star is lost.
    cannot_cross: str = ""  # Why the running test cannot be judged apart.


class ProcessSession:
    def __init__(self, channel: Channel, program: Program, doubts: Doubts) -> None:
        self._channel, self._doubts = channel, doubts
        self._files, self._words = [each.file for each in program.files], program.all_words
        self._reply_guard = _ReplyGuard(self._stop)
        self.objects = RemoteObjects(self, program, self.refuse)
        self.codec = self.objects.codec
        self.printed: list[str] = []  # What the running call printed before each callback.
        self.has_suite = False  # A suite has run together in this process.
        self.stopped: Stopped | None = None

    def close(self) -> None:
        if not self.stopped:
            self._stop(Stopped("crash"))

    def refuse(self, why: str) -> NoReturn:
        """Give up on judging the running test apart, and end the process."""
        self._doubts.cannot_cross = why
        raise self._stop(Stopped("size"))

    def release(self) -> Channel | None:
        """End the session, and return its process for another session to take over."""
        with suppress(Stopped):
            if not self.ask({"do": "forget"}, _FORGETTING_SECONDS):
                self.stopped = Stopped("crash")
                return self._channel
        self.close()
        return None

    def ask(self, request: Message, seconds: float) -> Message:
        step: Any = None
        callbacks = 0

        def on_message(message: Message) -> Message | None:
            nonlocal step, callbacks
            if "at" in message:
                step = message["at"]
                hash(step)  # It is used as a key later, so a forged list must fail here.
                return None
            if (callbacks := callbacks + 1) > MAX_CALLBACKS:
                self.refuse(f"the code calls a test's function more than {MAX_CALLBACKS:,} times")
            return self._answer_callback(message)

        request["seconds"] = seconds
        with self.reading_a_reply():
            try:
                reply = self._channel.ask(request, seconds, on_message)
                if "stopped" not in reply:
                    return reply
                stopped = read_stop(reply["stopped"], reply, self._files)
                stopped.step = step
                if stopped.reason == "memory":
                    self._doubts.trouble = trouble.too_little_memory() or self._doubts.trouble
            except Ended as ended:
                stopped = Stopped(ended.reason, ended.status, step=step)
            except (GraderTrouble, Stopped):
                self.close()
                raise
        if stopped.used_its_time and callbacks > _SLOWING_CALLBACKS:
            self._doubts.cannot_cross = "the code ran out of time while it called a test's function"
        raise self._stop(stopped)

    def reading_a_reply(self) -> "_ReplyGuard":
        """Inside this block, any error is blamed on a malformed reply: the student's crash."""
        return self._reply_guard

    def check_set_up(self, reply: Message, cause: str) -> None:
        """A system error in the grader's own part of a request is not the student's fault."""
        if number := reply.get("raised", {}).get("errno"):
            self.close()
            raise trouble.trouble_from(cause, OSError(number, ""))

    def error(self, described: Message) -> Error:
        number, text = described.get("errno"), described["text"]
        if found := trouble.machine_trouble(number) or trouble.refusal(number, text, self._words):
            self._doubts.trouble = found
        return read_error(described, self.place(described["frames"]), self.codec.given)

    def place(self, frames: list[Any]) -> Place | None:
        return place_in(frames, self._files)

    def print_again(self, reply: Message) -> str:
        """Print what the student's code printed, so that `capsys` in the suite sees it."""
        if text := str(reply.get("printed", "")):
            sys.stdout.write(text.encode(errors="replace").decode())
        if errors := str(reply.get("stderr", "")):
            sys.stderr.write(errors.encode(errors="replace").decode())
        return text

    def _stop(self, stopped: Stopped) -> Stopped:
        was_running, self.stopped = not self.stopped, stopped
        if stopped.reason == "size" and not self._doubts.cannot_cross:
            self._doubts.cannot_cross = "the code gave a value that cannot be sent to the tests"
        if was_running:
            self._channel.close()
        return stopped

    def _answer_callback(self, reply: Message) -> Message:
        values, names = self.codec.unpack(reply["packet"]), reply["keywords"]
        keywords = dict(zip(names, values[len(values) - len(names) :], strict=True))
        arguments = values[: len(values) - len(names)]
        function = self.objects.callbacks[reply["callback"]]
        self.printed.append(self.print_again(reply))
        try:
            return {"raises": "", "packet": self.codec.pack(function(*arguments, **keywords))}
        except (Stopped, GraderTrouble):
            raise
        except BaseException as error:
            name = type(error).__name__
            if getattr(builtins, name, None) is not type(error):
                self.refuse(f"a test's function raises {name} inside the student's code")
            return {"raises": name, "packet": self.codec.pack(error.args)}
