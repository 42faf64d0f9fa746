"""Input and output for the page's console."""

import importlib
import io
import json
from collections.abc import Iterable

from autograder.execution.in_page.page import Page
from autograder.execution.in_page.unwinding import Unwinding, set_unwinding

MOST_LINES, MOST_LETTERS, LAST_LETTERS = 1000, 100_000, 1000  # Counted from the last `input()`.
_TOO_MUCH_OUTPUT = "There is too much output, so only its end will be shown. Stop ends the program."


class Terminal:
    """Where Python cannot pause, `input()` ends the run. It is then repeated with `answers`."""

    def __init__(self, page: Page, answers: Iterable[str | None]) -> None:
        self._page, self._answers = page, list(answers)
        self._unfinished = self._left_out = ""
        self._lines = self._letters = 0
        self.open_question: str | None = None

    @property
    def is_repeating(self) -> bool:
        """Whether this part of the run repeats what the student has already seen."""
        return bool(self._answers)

    def write(self, text: str, kind: str = "") -> None:
        if self.is_repeating or self.open_question is not None:
            return
        if kind:
            self.flush()
            self._send(text, kind)
        else:
            lines, end, self._unfinished = (self._unfinished + text).rpartition("\n")
            self._send(lines + end)
            if len(self._unfinished) > LAST_LETTERS:
                self.flush()

    def flush(self) -> None:
        text, self._unfinished = self._unfinished, ""
        self._send(text)

    def catch_up(self) -> None:
        """Show the output that was held back, and start counting towards the limit again."""
        self.flush()
        self._tell(self._left_out.partition("\n")[2] or self._left_out)
        self._left_out, self._lines, self._letters = "", 0, 0

    def _send(self, text: str, kind: str = "") -> None:
        self._lines += bool(text)
        self._letters += len(text)
        if self._lines <= MOST_LINES and self._letters <= MOST_LETTERS:
            self._tell(text, kind)
            return
        if not self._left_out:
            self._tell(_TOO_MUCH_OUTPUT, "remark")
        self._left_out = (self._left_out + text)[-LAST_LETTERS:]

    def _tell(self, text: str, kind: str = "") -> None:
        if text:
            self._page.tell(json.dumps({"text": text, "kind": kind}))

    def input(self, prompt: object = "", /) -> str:
        self.write(str(prompt))
        if (line := self.read_line()) is None:
            raise EOFError("EOF when reading a line")
        return line

    def read_line(self) -> str | None:
        """None for Ctrl-D."""
        if self._answers:
            return self._answers.pop(0)
        prompt, self._unfinished = self._unfinished, ""
        self.catch_up()
        browser = importlib.import_module("pyodide.ffi")
        if not browser.can_run_sync():
            self.open_question = prompt
            set_unwinding(True)
            raise Unwinding
        self._page.tell(json.dumps({"prompt": prompt}))
        line = browser.run_sync(self._page.next_line())
        return line if isinstance(line, str) else None


class Stream(io.TextIOBase):
    """`sys.stdin`, `sys.stdout` or `sys.stderr`."""

    encoding = "utf-8"

    def __init__(self, terminal: Terminal, kind: str = "") -> None:
        self._terminal, self._kind = terminal, kind

    def write(self, text: str, /) -> int:
        self._terminal.write(text, self._kind)
        return len(text)

    def flush(self) -> None:
        self._terminal.flush()

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        line = self._terminal.read_line()
        return "" if line is None else f"{line}\n"

    def read(self, size: int | None = -1, /) -> str:
        return "".join(iter(self.readline, ""))
