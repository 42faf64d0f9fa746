"""The page's `Runner`: it calls the usual server in this interpreter, and not over pipes.

Nothing here is a sandbox. The page holds no secret, and its stars are only a self-check.
"""

import gc
import importlib
import io
import json
import marshal
import os
import random
import re
import shutil
import signal
import sys
import zlib
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from math import inf
from pathlib import Path
from time import monotonic
from types import FrameType, ModuleType, SimpleNamespace
from typing import Any, NoReturn

from autograder.execution.in_page.interpreter_state import InterpreterState, Libraries
from autograder.execution.in_page.page import Page
from autograder.execution.in_page.unwinding import Unwinding, set_unwinding
from autograder.execution.protocol.channel import Ended, Needs, OnMessage
from autograder.execution.protocol.wire import Message, read_reply, write_reply

SLOWER = 2  # How much slower the page is than a native Python. Time limits grow by this.
_SERVER, _PREPARATION, _TOOLS = (
    "autograder.execution.child.server",
    "autograder.execution.child.preparation",
    "autograder.execution.child.pytest_tools",
)
_ADDRESS = re.compile(r" at 0x\w+")
_ALARM = 14  # SIGALRM's number. The student's code has no timer that could send it.


class PageRunner:
    scratch = Path("/tmp/grade-thispage")  # Messages leave out a folder with such a name.

    def __init__(self, page: Page) -> None:
        self.page = page
        # For each call that ended an earlier web worker, the reason.
        self.endings: Mapping[str, str] = {}
        self.on_start: Callable[[], None] = lambda: None  # Runs on the student's side.
        self._libraries: Libraries | None = None
        self.empty_scratch()
        # The student's side has its own copy of the grader's modules, as a process would.
        checker = InterpreterState()
        for name in _grader_modules():
            del sys.modules[name]
        for name in (_SERVER, _PREPARATION, _TOOLS, "autograder.testing"):
            importlib.import_module(name)
        self._child_modules, self._fresh_state = _grader_modules(), InterpreterState()
        checker.resume()
        gc.freeze()  # So that `tidy_up` is quick.

    def start(self, needs: Needs) -> "_Channel":
        self.tidy_up()
        self._libraries = Libraries(self._child_modules.values())
        checker = InterpreterState()
        self._fresh_state.resume()
        try:
            os.chdir(self.scratch)
            random.seed()
            tools = self._child_modules[_PREPARATION].prepare(needs, self.scratch)
            self.on_start()
            return _Channel(self, lambda link: self._child_modules[_SERVER].Server(link, tools))
        finally:
            checker.resume()

    def tidy_up(self) -> None:
        """Undo what the student's code did."""
        if self._libraries:
            self._libraries.restore()
        self._libraries = None
        # Free long tracebacks now. Deep inside a later call, that would overflow the stack.
        gc.collect()
        self.empty_scratch()

    def empty_scratch(self) -> None:
        os.chdir("/")
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir(exist_ok=True)
        os.chdir(self.scratch)

    # No other student waits, and there is a Stop button, so these two set no limit.
    def limit_total_time(self, seconds: float) -> None:
        pass

    def own_time_limit(self, *_: object) -> AbstractContextManager[None]:
        return nullcontext()


def _grader_modules() -> dict[str, ModuleType]:
    return {name: m for name, m in sys.modules.items() if name.partition(".")[0] == "autograder"}


class _Channel:
    """The checker's end of one "process"."""

    def __init__(self, runner: PageRunner, make_server: Callable[[Any], Any]) -> None:
        self._runner, self._alarm = runner, _Alarm(runner.page)
        self._open_requests: list[tuple[Message, float, OnMessage]] = []  # A callback may nest one.
        # A checksum of the requests so far. It identifies a call in a new worker.
        self._history = 0
        self._ending: Message | BaseException | None = None
        link = SimpleNamespace(tell=self.on_message, ask=self.on_message, end=self.end)
        link.alarm = self._alarm.with_handler
        self._server = make_server(link)  # The student's end of this channel.
        self._other_side = InterpreterState()

    def ask(self, request: Message, seconds: float, on_message: OnMessage) -> Message:
        self._history = zlib.crc32(_ADDRESS.sub("", ascii(request)).encode(), self._history)
        self._open_requests.append((request, seconds, on_message))
        self._announce("")
        self._swap(to_student=True)
        try:
            reply = self._ending or _as_reply(self._server.answer(_as_request(request)))
        except Unwinding:
            pass
        finally:
            self._swap(to_student=False)
            self._open_requests.pop()
            if not self._open_requests:
                self._runner.page.tell("{}")
        if isinstance(reply := self._ending or reply, BaseException):
            raise reply
        return reply

    def close(self) -> None:
        self._ending = self._ending or Ended("crash", 0)

    def on_message(self, message: Message) -> Message:
        """Called on the student's side."""
        message, answer = _as_reply(message), None
        self._swap(to_student=False)
        try:
            if not self._ending:
                answer = self._open_requests[-1][2](message)
                self._announce(message.get("at", ""))
        except BaseException as error:
            self._ending = error
        self._swap(to_student=True)
        if self._ending:
            raise Unwinding
        return _as_request(answer or {})

    def end(self, message: Message) -> NoReturn:
        self._ending = self._ending or _as_reply(message)
        set_unwinding(True)
        raise Unwinding

    def _announce(self, step: object) -> None:
        """Tell the page which call runs, so that `checking.js` can end a worker that hangs."""
        request, seconds, _ = self._open_requests[-1]
        # Which steps of a batch are announced depends on the clock.
        call = f"{self._history} {step if request['do'] != 'batch' else ''}"
        if reason := self._runner.endings.get(call):
            self._ending = Ended(reason, -signal.SIGABRT)  # The page cannot tell what ended it.
        self._runner.page.tell(json.dumps({"call": call, "seconds": SLOWER * (seconds + 1)}))

    def _swap(self, *, to_student: bool) -> None:
        self._alarm.pause()
        waiting, self._other_side = self._other_side, InterpreterState()
        waiting.resume()
        set_unwinding(to_student and bool(self._ending))
        if to_student:
            self._alarm.resume()


class _Alarm:
    """An `Alarm` that counts wall-clock time, but only during the student's turn."""

    def __init__(self, page: Page) -> None:
        self._page, self._left, self._due = page, inf, inf

    def with_handler(self, handler: Callable[[int, FrameType | None], None]) -> "_Alarm":
        def ring(number: int, frame: FrameType | None) -> None:
            # The sides may be swapping: try again.
            if frame and frame.f_code.co_filename == __file__:
                self._page.ring_in(0, _ALARM)
            elif monotonic() >= self._due:
                self._left = self._due = inf
                handler(number, frame)
            elif self._due < inf:
                self._page.ring_in(self._due - monotonic(), _ALARM)

        signal.signal(_ALARM, ring)
        return self

    def ring_in(self, seconds: float) -> None:
        self._left = SLOWER * seconds
        self.resume()

    def resume(self) -> None:
        self._due = monotonic() + self._left
        self._page.ring_in(self._left, _ALARM)

    def pause(self) -> None:
        if self._due < inf:
            self._left, self._due = self._due - monotonic(), inf

    def kill_in(self, seconds: float) -> None:
        """The page does this, by ending the worker."""

    def is_only_interruption(self) -> bool:
        return True


# Each message is copied as the pipes would copy it, so that the two sides share no object.
def _as_request(message: Message) -> Message:
    return dict(marshal.loads(marshal.dumps(message)))


def _as_reply(message: Message) -> Message:
    write_reply(stream := io.BytesIO(), message)
    stream.seek(0)
    return read_reply(stream)
