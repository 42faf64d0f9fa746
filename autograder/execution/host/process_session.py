"""One process's lifetime: its conversation, and the objects that have crossed during it."""

import builtins
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from autograder.execution.host.crossing import Crossing
from autograder.execution.host.failures import Error, Place, Stopped
from autograder.execution.host.process import Ended, Process
from autograder.execution.host.suite_patches import suite_patches
from autograder.execution.host.trouble import GraderTrouble, machine_trouble, too_little_memory
from autograder.execution.protocol.wire import Message
from autograder.source.program import Program

MAX_MESSAGES = 50_000  # Callbacks and announcements, in answer to one request.
_FORGETTING_SECONDS = 1
_REASONS = ("time", "input", "memory", "size", "killed")


class _Distrust:
    """A class, since each call enters it twice, and `contextmanager` is slow."""

    def __init__(self, stop: Callable[[Stopped], Stopped]) -> None:
        self._stop = stop

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if kind and isinstance(error, Exception):
            is_too_large = isinstance(error, OverflowError | MemoryError)
            raise self._stop(Stopped("size" if is_too_large else "crash")) from error


class ProcessSession:
    def __init__(
        self, process: Process, program: Program, suspect: Callable[[GraderTrouble], None]
    ) -> None:
        self._suspect, self._distrust = suspect, _Distrust(self._stop)
        self._process, self._program = process, program
        self.crossing = Crossing(self, program)
        self.codec = self.crossing.codec
        self.printed: list[str] = []  # During the present call, before its callbacks.
        self._patches: dict[Any, Any] = {}
        self.has_suite = False  # A suite has run in the process itself.
        self.stopped: Stopped | None = None

    @property
    def has_patches(self) -> bool:
        """Whether a suite has changed a library in the process."""
        return bool(self._patches)

    def close(self) -> None:
        self._stop(self.stopped or Stopped("crash"))

    def release(self) -> Process | None:
        """End the session but keep its process, unless that has patches."""
        with suppress(Stopped):
            if not self._patches and not self.ask({"do": "forget"}, _FORGETTING_SECONDS):
                self.stopped = Stopped("crash")
                return self._process
        self.close()
        return None

    def ask(self, request: Message, seconds: float) -> Message:
        step, message = None, request
        request["seconds"] = seconds
        outer = self._process.allowance  # A callback may ask in its turn.
        self._process.allow(seconds)
        with self.distrusting():
            try:
                reply = self._process.exchange(message)
                for _ in range(MAX_MESSAGES):
                    if "at" in reply:
                        step, _ = reply["at"], hash(reply["at"])
                        self._process.allow(seconds)
                        reply = self._process.exchange(None)
                    elif "callback" in reply:
                        reply = self._process.exchange(self._answer(reply))
                    elif "stopped" in reply:
                        raise self._stop(self._reported_stop(reply, step))
                    else:
                        return reply
            except Ended as ended:
                raise self._stop(Stopped(ended.reason, ended.status, step=step)) from None
            except (GraderTrouble, Stopped):
                self.close()
                raise
            finally:
                self._process.allowance = None if self.stopped else outer
        raise self._stop(Stopped("time", step=step))

    def distrusting(self) -> "_Distrust":
        """A reply of the wrong shape is the student's crash, and not the grader's."""
        return self._distrust

    def error(self, described: Message) -> Error:
        if trouble := machine_trouble(described.get("errno")):
            self._suspect(trouble)
        name, base, text = (str(described[key]) for key in ("name", "base", "text"))
        base = base if isinstance(getattr(builtins, base, None), type) else "Exception"
        return Error(name[:60], base, text[:300], self.place(described["frames"]))

    def place(self, frames: list[Any]) -> Place | None:
        for path, line in reversed(frames):
            file = self._program.file_at(path)
            if file and type(line) is int and 0 < line <= file.text.count("\n") + 1:
                return Place(file, line)
        return None

    def packed(self, values: Sequence[Any]) -> Message:
        """The part of a request that carries values, and brings the process up to date."""
        patches = suite_patches().news(self._patches)
        if not patches:
            return {"packet": self.codec.pack(*values), "libraries": self.codec.libraries}
        packet = self.codec.pack(*values, list(patches.values()))
        self._patches |= patches
        return {"packet": packet, "patches": True, "libraries": self.codec.libraries}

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
            self._suspect(trouble)
        stopped = Stopped(reason, place=self.place(reply.get("frames", [])), step=step)
        stopped.index, stopped.doing = reply.get("index"), dict(reply.get("doing", {}))
        stopped.in_loop, stopped.never_ends = "in_loop" in reply, "never_ends" in reply
        return stopped

    def _stop(self, stopped: Stopped) -> Stopped:
        was_running, self.stopped = not self.stopped, stopped
        if was_running:
            self._process.close()
        return stopped

    def _answer(self, reply: Message) -> Message:
        values, names = self.codec.unpack(reply["packet"]), reply["keywords"]
        keywords = dict(zip(names, values[len(values) - len(names) :], strict=True))
        arguments = values[: len(values) - len(names)]
        number, method = reply["callback"], reply["method"]
        self.printed.append(self.print_again(reply))
        try:
            result = self.crossing.use(number, method, arguments, keywords)
            return {"raises": False, "packet": self.codec.pack(result)}
        except (Stopped, GraderTrouble):
            raise
        except BaseException as error:
            return {"raises": True, "packet": self.codec.pack(error)}
