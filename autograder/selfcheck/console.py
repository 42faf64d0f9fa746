"""Lines on any console: with colour and stars where they are known to work, else in ASCII."""

import os
import shutil
import sys
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TextIO

from autograder.reports.text import printable

Style = Literal["", "bold", "green", "red", "yellow", "dim"]
_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33}


@dataclass(frozen=True, slots=True)
class Line:
    text: str = ""
    style: Style = ""
    indent: int = 0  # Of the lines that follow, if it is too long for one.


def _is_terminal(stream: TextIO) -> bool:
    try:
        return os.isatty(stream.fileno())  # IDLE's window says `isatty`, but has no `fileno`.
    except OSError:
        return False


class Console:
    def __init__(self, stream: TextIO) -> None:
        self._stream, self._encoding = stream, stream.encoding or "ascii"
        self._is_terminal = _is_terminal(stream)
        # The old Windows console shows escape codes as text, and its fonts have no stars.
        is_modern = sys.platform != "win32" or bool({"WT_SESSION", "TERM_PROGRAM"} & {*os.environ})
        self._has_escapes = is_modern and self._is_terminal and os.environ.get("TERM") != "dumb"
        self._has_colour = self._has_escapes and not os.environ.get("NO_COLOR")
        self.stars = "★☆" if is_modern and self._encoding.lower().startswith("utf") else "*-"

    def show(self, lines: Iterable[Line]) -> None:
        self._stream.write("".join(f"{self._render(line)}\n" for line in lines))
        self._stream.flush()

    def turn_page(self) -> None:
        self._stream.write("\x1b[H\x1b[2J" if self._has_escapes else f"\n{'=' * 60}\n")

    def _render(self, line: Line) -> str:
        """Every line leaves through here, so none can hold an escape or fail to encode."""
        text = printable(line.text, 20_000).encode(self._encoding, "backslashreplace")
        shown = self._wrapped(text.decode(self._encoding), line.indent)
        if line.style and self._has_colour:
            return f"\x1b[{_CODES[line.style]}m{shown}\x1b[0m"
        return shown

    def _wrapped(self, text: str, indent: int) -> str:
        if not self._is_terminal:
            return text
        width = min(100, max(40, shutil.get_terminal_size().columns - 1))
        return textwrap.fill(
            text,
            width,
            subsequent_indent=" " * indent,
            break_long_words=False,
            break_on_hyphens=False,
        )
