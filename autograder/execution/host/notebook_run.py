"""Run a notebook's cells, one after another, in a process of their own."""

import ast
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

from autograder.base.records import SourceFile
from autograder.execution.host.calls import Call
from autograder.execution.host.failures import Error, Stopped, place_in, read_error, read_stop
from autograder.execution.host.trouble import GraderTrouble, machine_trouble, trouble_from
from autograder.execution.protocol.channel import Channel, Ended, Runner
from autograder.execution.protocol.wire import Message

MOST_STOPS = 20  # Cells that hang or crash. Each may use up the whole time limit.
_QUICK_SECONDS = 1.0  # For a cell that is known not to finish, and for a trace.


@dataclass(frozen=True, slots=True)
class CellCode:
    text: str
    python: str  # The same lines, without IPython's own syntax.
    needs_ipython: bool  # It has a magic whose effect a test could notice.
    path: str
    first_line: int  # In the file with that path.
    seconds: float
    is_own: bool  # The student wrote it, or could have changed it.
    is_test: bool = False
    before: str = ""  # Set-up code that runs before the cell, and is not reported on.


@dataclass(frozen=True, slots=True)
class CellRun:
    error: Error | None = None
    stopped: Stopped | None = None
    trouble: GraderTrouble | None = None  # A fault of the machine that may have caused the error.
    line: int = 0  # The line that failed, counted from 1 within the cell.
    seconds: float = 0
    lacks_ipython: bool = False
    # The rest is set only for a test cell.
    value: str = ""  # What a notebook shows below the cell.
    number: float | None = None  # That value, if it is a number.
    share: float = 0  # The part of its points that the test awards although it fails.
    complaint: str = ""  # What the test itself wrote to standard error.
    said: str = ""  # The message of its assertion, or else what it printed.
    wildcard: str = ""  # The class of a compared object that equals everything.
    call: Call | None = None
    compared: tuple[Any, ...] = ()  # The student's value and the expected one, if they differ.
    is_result: bool = False  # That value is what `call` returned.

    @property
    def has_failed(self) -> bool:
        return bool(self.error or self.stopped)


class NotebookRun:
    """`work` is the student's file, and `files` are put into the folder in which it runs."""

    def __init__(
        self, runner: Runner, work: SourceFile, files: Mapping[str, bytes], own: Sequence[str]
    ) -> None:
        self._runner, self._work, self._files, self._own_modules = runner, work, files, own
        self._channel: Channel | None = None
        self._done: dict[int, CellCode] = {}  # By step, the cells that a new process must rerun.
        self._stops = 0

    def run(self, step: int, cell: CellCode) -> CellRun:
        """If a cell ends its process, a new process reruns the cells above it, and skips it."""
        while self._channel is None and self._stops < MOST_STOPS:
            self._start()
        if self._stops >= MOST_STOPS:
            raise GraderTrouble(f"{MOST_STOPS} cells above it hang or crash", "Mark this by hand")
        run = self._ask(step, cell)
        self._stops += bool(run.stopped and not run.stopped.never_ends)
        if self._channel:
            self._done[step] = replace(cell, seconds=_QUICK_SECONDS) if run.stopped else cell
        return run

    def trace(self, step: int, *, is_endless: bool) -> Message:
        """Repeat a test cell's failing call under the tracer. Use it after all cells have run."""
        request = {"do": "trace", "step": step, "path": self._work.path, "is_endless": is_endless}
        try:
            if self._channel and step in self._done:
                return self._channel.ask(request | {"seconds": _QUICK_SECONDS}, 1, _refuse)
        except (Ended, GraderTrouble):
            self.close()
        return {}

    def close(self) -> None:
        if self._channel:
            self._channel.close()
        self._channel = None

    def _start(self) -> None:
        self._channel = self._runner.start("notebook")
        try:
            for name, content in self._files.items():
                path = (self._runner.scratch / name).resolve()
                with suppress(FileExistsError, NotADirectoryError, IsADirectoryError):
                    if path.is_relative_to(self._runner.scratch):  # A student chose the name.
                        path.parent.mkdir(parents=True, exist_ok=True)
                        path.write_bytes(content)
        except OSError as error:
            raise trouble_from("the notebook's files could not be written", error) from error
        for step, cell in [*self._done.items()]:
            self._ask(step, cell)
            if not self._channel:
                self._stops += 1
                del self._done[step]
                return

    def _ask(self, step: int, cell: CellCode) -> CellRun:
        assert self._channel
        request = {"do": "cell", "step": step, "own_modules": [*self._own_modules], **asdict(cell)}
        try:
            reply = self._channel.ask(request, cell.seconds, _refuse)
            if "ended" in reply:
                self.close()
            return self._read(reply, cell)
        except Exception as error:  # A malformed reply counts as a crash of the student's code.
            self.close()
            ended = error if isinstance(error, Ended) else Ended("crash", 0)
            return CellRun(stopped=Stopped(ended.reason, ended.status))

    def _read(self, reply: Message, cell: CellCode) -> CellRun:
        raised, stop = reply.get("error", {}), reply["stopped_cell"]
        run = CellRun(
            seconds=float(reply.get("seconds", 0)),
            lacks_ipython=bool(reply.get("lacks_ipython")),
            value=str(reply.get("value", ""))[:100],
            number=float(reply["number"]) if "number" in reply else None,
            share=share if 0 < (share := float(reply.get("share", 0))) < 1 else 0,
            complaint=str(reply.get("complaint", ""))[:1000],
            said=str(reply.get("said", ""))[:1000],
            wildcard=str(reply.get("wildcard", ""))[:60],
            call=_call(reply["call"], reply["has_raised"]) if "call" in reply else None,
            compared=tuple(map(_value, reply.get("compared", ())[:2])),
            is_result=bool(reply.get("is_result")),
        )
        if not (raised or stop):
            return run
        frames = (raised or stop)["frames"]
        lines = [int(line) - cell.first_line + 1 for path, line in frames if path == cell.path]
        run = replace(run, line=lines[-1] if lines else 0)
        if stop:
            return replace(run, stopped=read_stop(stop["reason"], stop, [self._work]))
        error = read_error(raised, place_in(raised["frames"], [self._work]))
        if error.name == "Unequal":  # The grader's rewritten `assert a == b` raises this.
            error = error._replace(name=error.base, text="")
        return replace(run, error=error, trouble=machine_trouble(raised.get("errno")))


class _Shown:
    """A value that is known only by its text. A table would be unreadable on one line."""

    def __init__(self, text: str, kind: str) -> None:
        is_table = "\n" in text and "(" not in text.partition("\n")[0]
        self._text = f"<a {kind}>" if is_table else " ".join(text.split())

    def __repr__(self) -> str:
        return self._text


def _value(described: Message) -> Any:
    try:
        return ast.literal_eval(described["text"])
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return _Shown(described["text"], described["kind"])


def _call(facts: Message, has_raised: bool) -> Call:
    call = Call(str(facts["name"])[:80], [*map(_value, facts["arguments"])])
    call.keywords = {name[:80]: _value(each) for name, each in facts["keywords"].items()}
    call.result, call.printed = _value(facts["result"]), str(facts["printed"])
    call.error_name = "an error" if has_raised else ""
    return call


def _refuse(message: Message) -> None:
    raise Ended("crash", 0)
