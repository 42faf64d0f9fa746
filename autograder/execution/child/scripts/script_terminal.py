"""A script's keyboard and screen. They record input and output in the order of the dialogue."""

import codecs
import io
import sys
from collections import deque
from collections.abc import Callable, Collection
from types import FrameType
from typing import Any, NoReturn

from autograder.execution.child.streams import Reader, Writer
from autograder.execution.protocol.script_runs import END, ERROR, MOST_OUTPUT, OUT, TYPED
from autograder.execution.protocol.wire import Message

MAX_READS_AT_END = 100  # A script that reads past the end of its input so often will never stop.
MAX_PLACES = 3000  # Later events get no line number, which is slow to find.


class Terminal:
    def __init__(self, typed: str, paths: Collection[str], give_up: Callable[[], NoReturn]) -> None:
        self._lines = deque(io.BytesIO(typed.encode()))
        self._paths, self._give_up = paths, give_up
        self._events: list[tuple[str, list[str], str, int]] = []  # Kind, text, file and line.
        self._output_left, self._rest_of_line = MOST_OUTPUT, b""
        self.reads_at_end, self.ran_out = 0, False

    def streams(self) -> dict[str, Any]:
        keyboard = io.TextIOWrapper(io.BufferedReader(Reader(self._read)), "utf-8")
        return {"stdin": keyboard, "stdout": self._screen(OUT), "stderr": self._screen(ERROR)}

    def _screen(self, kind: str) -> io.TextIOWrapper:
        decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        writer = Writer(lambda data: self.note(kind, decode(data)))
        return io.TextIOWrapper(writer, "utf-8", "replace", "\n", write_through=True)

    def input(self, prompt: object = "", /) -> str:
        sys.stdout.write(str(prompt))
        sys.stdout.flush()
        if not (line := sys.stdin.readline()):
            raise EOFError("EOF when reading a line")
        return str(line.removesuffix("\n"))

    def account(self) -> Message:
        events = [[kind, "".join(parts), path, line] for kind, parts, path, line in self._events]
        return {"events": events, "ran_out": self.ran_out, "is_cut": self._output_left < 0}

    def note(self, kind: str, text: str) -> None:
        self._output_left -= len(text) if kind != TYPED else 0
        if self._output_left < 0 or not (text or kind == END):
            return
        place = self._place() if len(self._events) < MAX_PLACES or kind == END else ("", 0)
        if self._events and self._events[-1][0] == kind and self._events[-1][2:] == place:
            self._events[-1][1].append(text)
        else:
            self._events.append((kind, [text], *place))

    def _read(self, size: int) -> bytes:
        """One line at a time, as from a keyboard."""
        if not self._rest_of_line and self._lines:
            self._rest_of_line = self._lines.popleft()
            self.note(TYPED, self._rest_of_line.decode())
        elif not self._rest_of_line:
            self.reads_at_end += 1
            self.note(END, "")
            if self.reads_at_end > MAX_READS_AT_END:
                self.ran_out = True
                self._give_up()
        data, self._rest_of_line = self._rest_of_line[:size], self._rest_of_line[size:]
        return data

    def _place(self) -> tuple[str, int]:
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code.co_filename not in self._paths:
            frame = frame.f_back
        return (frame.f_code.co_filename, frame.f_lineno) if frame else ("", 0)
