"""Answer the requests for a notebook: run one cell, or make a failing call again."""

import builtins
import importlib.util
import io
import numbers
import os
import sys
import time
import traceback
import warnings
from contextlib import suppress
from types import FrameType, FunctionType, MethodType
from typing import Any, NoReturn

from autograder.execution.child.limits import Limits
from autograder.execution.child.link import Link
from autograder.execution.child.notebook import libraries
from autograder.execution.child.notebook.failure_facts import failure_facts
from autograder.execution.child.notebook.namespace import Namespace
from autograder.execution.child.together.call_log import CallLog, LoggedCall
from autograder.execution.child.together.logged_values import described_value
from autograder.execution.child.together.wildcards import Wildcards
from autograder.execution.child.tracebacks import describe, frames_at, frames_of
from autograder.execution.child.tracer import Tracer
from autograder.execution.child.unpatched_builtins import use_unpatched_builtins
from autograder.execution.protocol.loops import Loop, loops_in
from autograder.execution.protocol.suite_hooks import with_hooks
from autograder.execution.protocol.wire import Message

use_unpatched_builtins(globals())

_RECURSION_LIMIT = 3000  # As in a kernel.
_sleep, _cpu_time = time.sleep, time.process_time


class _TestErrorOutput(io.TextIOBase):
    """Standard error. As in nbgrader, text from a test fails it. Other text is dropped."""

    encoding = "utf-8"

    def __init__(self, own_paths: set[str]) -> None:
        self._own_paths, self.text = own_paths, ""

    def write(self, text: str) -> int:
        frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
        if len(self.text) < 1000 and not any(map(self._is_ignored, frames)):
            self.text += text
        return len(text)

    def _is_ignored(self, frame: FrameType) -> bool:
        is_warning = frame.f_globals.get("__name__") in ("warnings", "_py_warnings", "logging")
        return is_warning or frame.f_code.co_filename in self._own_paths


class NotebookServer:
    def __init__(self, link: Link) -> None:
        self._link, self._limits = link, Limits(self._stop, link.alarm)
        self._own_paths, self._authors_paths = set[str](), set[str]()
        self._namespace = Namespace(self._note_error)
        self._log = CallLog(Wildcards(self._authors_paths), self._is_students)
        vars(builtins).update(self._log.hooks)
        self._loops: dict[str, list[Loop]] = {}
        self._failed_calls: dict[int, LoggedCall] = {}
        self._error_output = sys.stderr = _TestErrorOutput(self._own_paths)
        self._streams: tuple[Any, Any] | None = None
        self._stopped: Message | None = None
        self._error: BaseException | None = None
        self._limits.allow_typing()
        vars(time)["sleep"] = self._wait
        vars(os)["_exit"] = sys.exit  # It must end only its own cell.
        sys.unraisablehook = lambda _: None
        sys.path.append("")
        sys.setrecursionlimit(_RECURSION_LIMIT)
        warnings.resetwarnings()  # A test may expect one.
        libraries.seed()

    def answer(self, request: Message) -> Message:
        self._seconds = request["seconds"]
        self._stopped = self._error = None
        self._begin()
        if request["do"] == "trace":
            return self._trace(self._failed_calls[request["step"]], request)
        self._own_paths.update(map(os.path.abspath, request["own_modules"]))
        (self._own_paths if request["is_own"] else self._authors_paths).add(request["path"])
        self._namespace.run_silently(request["before"])
        start, value = _cpu_time(), self._run(request)
        reply: Message = {"seconds": _cpu_time() - start, "stopped_cell": self._stopped}
        self._streams = sys.stdout, sys.stderr  # A later cell may read what this one captures.
        self._begin()
        with suppress(BaseException):  # These run the student's `__repr__` and `__eq__`.
            reply |= self._error_facts(self._error, request) if self._error is not None else {}
            libraries.close_figures()
        if request["is_test"] and not reply.get("error"):
            try:
                reply |= self._value_facts(value)
            except BaseException as error:
                reply["error"] = describe(error)
        if request["needs_ipython"]:
            reply["lacks_ipython"] = not importlib.util.find_spec("IPython")
        return reply

    def _is_students(self, value: Any) -> bool:
        function = value.__func__ if type(value) is MethodType else value
        return type(function) is FunctionType and function.__code__.co_filename in self._own_paths

    def _begin(self) -> None:
        self._limits.begin({"seconds": self._seconds, "loops": self._loops})
        sys.stdout, sys.stderr = self._streams or (sys.stdout, self._error_output)
        self._sleep_left = self._seconds

    def _run(self, cell: Message) -> Any:
        self._limits.drop_output()
        self._log.clear()
        self._error_output.text = ""
        importlib.invalidate_caches()  # An earlier cell may have written a module.
        try:
            libraries.follow_plot_magic(cell["text"])
            tree, shows_value = self._namespace.parse(cell)
            self._loops.setdefault(cell["path"], []).extend(loops_in(tree.body))
            tree = with_hooks(tree) if cell["is_test"] else tree
            return self._namespace.run(tree, cell["path"], shows_value)
        except MemoryError as error:  # End the process, as a variable may hold the memory.
            stopped = {"reason": "memory", "frames": frames_of(error)}
            self._link.end({"ended": True, "stopped_cell": stopped})
        except BaseException as error:
            self._note_error(error)
        return None

    def _note_error(self, error: BaseException) -> None:
        self._error = error if self._error is None else self._error

    def _error_facts(self, error: BaseException, cell: Message) -> Message:
        facts: Message = {"error": describe(error)}
        if isinstance(error, SyntaxError) and error.filename == cell["path"]:
            facts["error"] |= {"text": error.msg, "frames": [(error.filename, error.lineno)]}
        with suppress(BaseException):
            if type(share := getattr(error, "share", None)) is float:
                facts["share"] = share
            if cell["is_test"]:
                call, known = failure_facts(error, self._log)
                self._failed_calls |= {cell["step"]: call} if call else {}
                facts |= known
        return facts

    def _value_facts(self, value: Any) -> Message:
        is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
        return {
            "value": "" if value is None else repr(value)[:100],
            **({"number": float(value)} if is_number else {}),
            "complaint": self._error_output.text,
            "said": "\n".join(self._log.advice),
            "wildcard": self._log.wildcards.found(),
        }

    def _trace(self, call: LoggedCall, request: Message) -> Message:
        if type(call.function) is not FunctionType:  # A method's object may have changed since.
            return {}
        tracer = Tracer([request["path"]], given=())
        tracer.seed()
        tracer.start(request["is_endless"])
        try:
            result, error = call.function(*call.before, **call.keywords), ""
        except BaseException as raised:
            result, error = None, type(raised).__name__
        reply = tracer.stop()
        is_same = described_value(result) == described_value(call.result) and not self._stopped
        fails_alike = request["is_endless"] or (is_same and error == call.error_name)
        return reply | {"fails_alike": fails_alike}

    def _wait(self, seconds: float) -> None:
        self._sleep_left -= seconds
        if self._sleep_left < 0:
            self._stop("time", sys._getframe())
        _sleep(seconds)

    def _stop(
        self, reason: str, frame: FrameType | None, frames: Any = None, **facts: bool
    ) -> NoReturn:
        """Interrupt the cell, as a kernel does. If it goes on anyway, its process is killed."""
        if not self._stopped:
            self._stopped = {"reason": reason, "frames": frames or frames_at(frame), **facts}
        raise KeyboardInterrupt
