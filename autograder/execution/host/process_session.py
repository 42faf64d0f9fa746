"""One process's lifetime: its conversation, and the objects that have crossed during it."""

import builtins
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NoReturn

from autograder.execution.host.crossing import Crossing
from autograder.execution.host.failures import Error, Place, Stopped, place_in, read_error
from autograder.execution.host.trouble import GraderTrouble, machine_trouble, too_little_memory
from autograder.execution.protocol.channel import Channel, Ended
from autograder.execution.protocol.wire import Message
from autograder.source.program import Program

MAX_CALLBACKS = 5000  # In answer to one request.
_SLOWING_CALLBACKS = 200  # So many take time that the student's code would not need by itself.
_FORGETTING_SECONDS = 1
_REASONS = ("time", "input", "memory", "size", "killed")


class _ReplyGuard:
    """A class, since each call enters it twice, and `contextmanager` is slow."""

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
    cannot_cross: str = ""  # What it was, in the present test.


class ProcessSession:
    def __init__(self, channel: Channel, program: Program, doubts: Doubts) -> None:
        self._channel, self._program, self._doubts = channel, program, doubts
        self._reply_guard = _ReplyGuard(self._stop)
        self.crossing = Crossing(self, program, self.refuse)
        self.codec = self.crossing.codec
        self.printed: list[str] = []  # During the present call, before its callbacks.
        self.has_suite = False  # A suite has run in the process itself.
        self.stopped: Stopped | None = None

    def close(self) -> None:
        if not self.stopped:
            self._stop(Stopped("crash"))

    def refuse(self, why: str) -> NoReturn:
        self._doubts.cannot_cross = why
        raise self._stop(Stopped("size"))

    def release(self) -> Channel | None:
        """End the session but keep its process."""
        with suppress(Stopped):
            if not self.ask({"do": "forget"}, _FORGETTING_SECONDS):
                self.stopped = Stopped("crash")
                return self._channel
        self.close()
        return None

    def ask(self, request: Message, seconds: float) -> Message:
        step: Any = None
        callbacks = 0

        def hear(message: Message) -> Message | None:
            nonlocal step, callbacks
            if "at" in message:
                step, _ = message["at"], hash(message["at"])
                return None
            if (callbacks := callbacks + 1) > MAX_CALLBACKS:
                self.refuse(f"the code calls a test's function more than {MAX_CALLBACKS:,} times")
            return self._answer(message)

        request["seconds"] = seconds
        with self.reading_a_reply():
            try:
                reply = self._channel.ask(request, seconds, hear)
                if "stopped" not in reply:
                    return reply
                stopped = self._reported_stop(reply, step)
            except Ended as ended:
                stopped = Stopped(ended.reason, ended.status, step=step)
            except (GraderTrouble, Stopped):
                self.close()
                raise
        if stopped.used_its_time and callbacks > _SLOWING_CALLBACKS:
            self._doubts.cannot_cross = "the code ran out of time while it called a test's function"
        raise self._stop(stopped)

    def reading_a_reply(self) -> "_ReplyGuard":
        """A reply of the wrong shape is the student's crash, and not the grader's."""
        return self._reply_guard

    def error(self, described: Message) -> Error:
        if trouble := machine_trouble(described.get("errno")):
            self._doubts.trouble = trouble
        return read_error(described, self.place(described["frames"]), self.codec.given)

    def place(self, frames: list[Any]) -> Place | None:
        return place_in(frames, [each.file for each in self._program.files])

    def print_again(self, reply: Message) -> str:
        """What the student's code printed appears in the suite's own output."""
        if text := str(reply.get("printed", "")):
            sys.stdout.write(text.encode(errors="replace").decode())
        if errors := str(reply.get("stderr", "")):
            sys.stderr.write(errors.encode(errors="replace").decode())
        return text

    def _reported_stop(self, reply: Message, step: int | str | None) -> Stopped:
        reason = _REASONS[_REASONS.index(reply["stopped"])]
        if reason == "memory" and (trouble := too_little_memory()):
            self._doubts.trouble = trouble
        stopped = Stopped(reason, place=self.place(reply.get("frames", [])), step=step)
        stopped.index, stopped.doing = reply.get("index"), dict(reply.get("doing", {}))
        stopped.in_loop, stopped.never_ends = "in_loop" in reply, "never_ends" in reply
        return stopped

    def _stop(self, stopped: Stopped) -> Stopped:
        was_running, self.stopped = not self.stopped, stopped
        if stopped.reason == "size" and not self._doubts.cannot_cross:
            self._doubts.cannot_cross = "the code gave a value that cannot leave its process"
        if was_running:
            self._channel.close()
        return stopped

    def _answer(self, reply: Message) -> Message:
        values, names = self.codec.unpack(reply["packet"]), reply["keywords"]
        keywords = dict(zip(names, values[len(values) - len(names) :], strict=True))
        arguments = values[: len(values) - len(names)]
        function = self.crossing.callbacks[reply["callback"]]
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
