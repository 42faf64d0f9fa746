"""Lines on any console: with colour and stars where they are known to work, else in ASCII.

Handouts carry this, so it needs no library.
"""

import io
import os
import shutil
import sys
import textwrap
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, TextIO

from autograder.base.result_text import printable

Style = Literal["", "bold", "dim", "red", "green", "yellow", "bold yellow"]
_CODES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33"}


@dataclass(frozen=True, slots=True)
class Line:
    text: str = ""
    style: Style = ""
    indent: int = 0  # Of the lines that follow, if it is too long for one.
    wraps: bool = True


def say(text: str, *, error: bool = False) -> None:
    with suppress(OSError):
        Console(sys.stderr if error else sys.stdout).show([Line(text, wraps=False)])


class Console:
    def __init__(self, stream: TextIO | None) -> None:
        if stream is None or getattr(stream, "closed", False):
            stream = io.StringIO()
        self._stream, self._encoding = stream, getattr(stream, "encoding", None) or "utf-8"
        self._is_terminal = _is_terminal(stream)
        is_capable = self._is_terminal and os.environ.get("TERM") != "dumb"
        self.is_plain = not is_capable or bool(os.environ.get("NO_COLOR"))
        # The old Windows console shows escape codes as text, and its fonts have no stars.
        is_modern = sys.platform != "win32" or bool({"WT_SESSION", "TERM_PROGRAM"} & {*os.environ})
        self._has_escapes = is_modern and is_capable
        has_stars = (is_modern or not self._is_terminal) and self._encodable("★☆") == "★☆"
        self.stars = "★☆" if has_stars else "*-"

    def show(self, lines: Iterable[Line]) -> None:
        try:
            self._stream.write("".join(f"{self._render(line)}\n" for line in lines))
            self._stream.flush()
        except OSError:  # As in `... | head`. Python would flush once more at exit.
            with suppress(OSError), open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())
            raise

    def clear_screen(self) -> None:
        self._stream.write("\x1b[H\x1b[2J" if self._has_escapes else f"\n{'=' * 60}\n")

    def _render(self, line: Line) -> str:
        """Every line leaves through here, so none can hold an escape or fail to encode."""
        text = self._encodable(printable(line.text, 20_000))
        if line.wraps and self._is_terminal:
            text = _wrapped(text, line.indent)
        if line.style and self._has_escapes and not self.is_plain:
            return f"\x1b[{';'.join(_CODES[word] for word in line.style.split())}m{text}\x1b[0m"
        return text

    def _encodable(self, text: str) -> str:
        return text.encode(self._encoding, "backslashreplace").decode(self._encoding)


def _is_terminal(stream: TextIO) -> bool:
    try:
        return stream.isatty() and stream.fileno() >= 0  # IDLE says `isatty`, but has no `fileno`.
    except OSError:
        return False


def _wrapped(text: str, indent: int) -> str:
    width = min(100, max(40, shutil.get_terminal_size().columns - 1))
    return textwrap.fill(
        text, width, subsequent_indent=" " * indent, break_long_words=False, break_on_hyphens=False
    )
