"""One process's lifetime: its conversation, and the objects that have crossed during it."""

import builtins
import importlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from autograder.execution.host.calls import Call
from autograder.execution.host.failures import Error, Place, Stopped, own_exceptions
from autograder.execution.host.process import Ended, Process
from autograder.execution.host.proxies import FunctionHandle, Handle, Proxy
from autograder.execution.host.trouble import GraderTrouble, machine_trouble
from autograder.execution.protocol.codec import MUTABLE, Codec, refill
from autograder.execution.protocol.wire import Message
from autograder.exercise.model import loose
from autograder.source.definitions import module_name
from autograder.source.program import Program

MAX_MESSAGES = 50_000  # Callbacks and announcements, in answer to one request.
_REASONS = ("time", "input", "memory", "size", "killed")


class ProcessSession:
    def __init__(
        self, process: Process, program: Program, suspect: Callable[[GraderTrouble], None]
    ) -> None:
        self._suspect = suspect
        self._process, self._program = process, program
        self._callbacks: list[Callable[..., Any]] = []
        self._handles: dict[int, Handle] = {}
        self._mirrors: dict[int, Any] = {}
        self.codec = Codec(
            {module_name(file) for file in program.exercise.given},
            importlib.import_module,
            self._export,
            self._adopt,
        )
        self.references_sent = 0
        self.making: Call | None = None
        self.stopped: Stopped | None = None

    def close(self) -> None:
        self.stopped = self.stopped or Stopped("crash")
        self._process.close()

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
                        reason = _REASONS[_REASONS.index(reply["stopped"])]
                        place, index = self.place(reply.get("frames", [])), reply.get("index")
                        stopped = Stopped(reason, place=place, step=step, index=index)
                        stopped.in_loop, stopped.never_ends = (
                            "in_loop" in reply,
                            "never_ends" in reply,
                        )
                        raise self._stop(stopped)
                    else:
                        return reply
            except Ended as ended:
                raise self._stop(Stopped(ended.reason, ended.status, step=step)) from None
            except GraderTrouble:
                self.close()
                raise
            finally:
                self._process.allowance = None if self.stopped else outer
        raise self._stop(Stopped("time", step=step))

    @contextmanager
    def distrusting(self) -> Iterator[None]:
        """A reply of the wrong shape is the student's crash, and not the grader's."""
        try:
            yield
        except (
            LookupError,
            TypeError,
            ValueError,
            AttributeError,
            RecursionError,
            OverflowError,
        ) as error:
            raise self._stop(Stopped("crash")) from error

    def error(self, described: Message) -> Error:
        if trouble := machine_trouble(described.get("errno")):
            self._suspect(trouble)
        name, base, text = (str(described[key]) for key in ("name", "base", "text"))
        base = base if isinstance(getattr(builtins, base, None), type) else "Exception"
        own = next((loose(k) for k in described["kinds"] if loose(k) in own_exceptions), "")
        return Error(name[:60], base, text[:300], self.place(described["frames"]), own)

    def place(self, frames: list[Any]) -> Place | None:
        for path, line in reversed(frames):
            file = self._program.file_at(path)
            if file and type(line) is int and 0 < line <= file.text.count("\n") + 1:
                return Place(file, line)
        return None

    def mirror(self, identity: int, value: Any) -> Any:
        """The one local copy of a container, so that `is` tells what it would over there."""
        known = self._mirrors.setdefault(identity, value)
        if known is not value and isinstance(known, MUTABLE):
            refill(known, value)
        return known

    def _stop(self, stopped: Stopped) -> Stopped:
        self.stopped = stopped
        self.close()
        return stopped

    def _answer(self, reply: Message) -> Message:
        callback, arguments = (
            self._callbacks[reply["callback"]],
            self.codec.decode(reply["arguments"]),
        )
        try:
            result = callback(*arguments)
            return {
                "result": self.codec.encode(result),
                "argument": [index for index, each in enumerate(arguments) if each is result],
                "changed": self.codec.changes(arguments, reply["arguments"]),
            }
        except Exception:
            return {"error": "a function that the grader passed in was given the wrong arguments"}

    def _export(self, value: Any) -> Message:
        self.references_sent += 1
        if isinstance(value, Proxy):
            return {"callee": value._reference()}
        if not callable(value):
            raise TypeError(f"A suite cannot pass a {type(value).__name__} to the student's code.")
        if getattr(builtins, name := getattr(value, "__name__", ""), None) is value:
            return {"builtin": name}
        self._callbacks.append(value)
        return {"callback": len(self._callbacks) - 1}

    def _adopt(self, tag: str, content: Any) -> Handle:
        number, kind, is_callable = content
        if number not in self._handles:
            handle = FunctionHandle if is_callable else Handle
            self._handles[number] = handle(int(number), str(kind)[:40], self.making, self)
        return self._handles[number]
