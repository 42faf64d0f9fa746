"""Lay a script's run out as a terminal would show it, and find where it first differs."""

import os
import unicodedata
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import NamedTuple

from autograder.base.records import DialogueLine
from autograder.execution.runner import END, ERROR, OUT, TYPED, RunAccount, text_of

BEFORE, AFTER = 12, 3  # Lines around the one that differs.
WIDTH = 70
_MOST_SEARCHED = 20_000
_SIGNS = {" ": "·", "\t": "→", "\n": "↵"}
_MEANINGS = {"·": "a space", "→": "a tab", "↵": "the end of a line"}


class Difference(NamedTuple):
    """From `offset` on, the output should have gone on with `wanted`."""

    offset: int
    wanted: str


@dataclass(slots=True)
class _Line:
    start: int  # Its offset in the output.
    role: str = ""  # "error", "remark", or empty for ordinary output.
    text: str = ""
    typed: str = ""


def difference(output: str, how: str, wanted: str, span: tuple[int, int]) -> Difference | None:
    """Where the output first differs from `wanted`. None if nothing in it resembles that."""
    start, end = (span[0], sum(span)) if how == "part" else (0, len(output))
    if how == "endswith" and wanted in output:
        return Difference(output.rindex(wanted) + len(wanted), "")
    if how in ("contains", "endswith"):
        if (found := _start_of_best_match(output, wanted, from_end=how == "endswith")) is None:
            return None
        start = found
    same = len(os.path.commonprefix([output[start:end], wanted]))
    rest = wanted[same:]
    if how == "part" and "\n" not in rest and output[end:].startswith("\n"):
        rest += "\n"
    return Difference(start + same, rest)


def _start_of_best_match(output: str, wanted: str, *, from_end: bool) -> int | None:
    """The offset at which the student seems to have tried to print `wanted`."""
    shift = max(0, len(output) - _MOST_SEARCHED) if from_end else 0
    searched = output[shift : shift + _MOST_SEARCHED]
    if not searched or len(part := searched.lower()) != len(searched):  # Offsets must still fit.
        return None
    step = -1 if from_end else 1  # Searching backwards finds the last of equal matches.
    match = SequenceMatcher(None, part[::step], wanted[:300].lower()[::step], False)
    at, within, size = match.find_longest_match()
    if from_end:
        at, within = len(part) - at - size, len(wanted[:300]) - within - size
    if size < max(3, min(len(wanted.strip()) / 3, 12)):
        return None
    at += shift
    line_start = 0 if "\n" in wanted[:within] else output.rfind("\n", 0, at) + 1
    return max(at - within, line_start)


def visible(text: str) -> str:
    """Replace each character that a reader could not see with a sign or an escape code."""
    return "".join(
        _SIGNS.get(c)
        or (ascii(c)[1:-1] if unicodedata.category(c)[0] in "CZ" or c in _MEANINGS else c)
        for c in text
    )


class Dialogue:
    """`got` is the first line that differs, and `wanted` is what that line should be."""

    def __init__(self, run: RunAccount, differs: Difference | None) -> None:
        self._run, self._lines = run, _lines_of(run)
        self.got = self.wanted = ""
        self._at, self._column = len(self._lines) - 1, -1
        if differs:
            self._mark(differs)

    def _mark(self, differs: Difference) -> None:
        output, lines = text_of(self._run, OUT), self._lines
        own = [n for n, line in enumerate(lines) if not line.role and line.start <= differs.offset]
        holding = (n for n in own if differs.offset < lines[n].start + len(lines[n].text))
        if (at := next(holding, None)) is None:  # The output ends there.
            if not own or lines[own[-1]].typed or lines[own[-1]].text.endswith("\n"):
                own.append(own[-1] + 1 if own else 0)
                lines.insert(own[-1], _Line(len(output)))
            at = own[-1]
        line, rest = lines[at], "".join(differs.wanted.partition("\n")[:2])
        following = output[line.start + len(line.text) :][:4]
        if line.typed and following.strip() and following in rest:
            rest = rest[: rest.index(following)]  # On the screen, the typed text ends this line.
        self._at, self._column = at, differs.offset - line.start
        self.got, self.wanted = line.text, line.text[: self._column] + rest

    def excerpts(self) -> tuple[str, str]:
        skipped = max(0, self._column - WIDTH // 2)
        return _cut(self.got, skipped), _cut(self.wanted, skipped)

    def shown(self, command: str) -> tuple[DialogueLine, ...]:
        first, last = max(0, self._at - BEFORE), self._at + AFTER + 1
        if self._column < 0 and len(self._lines) > 100:  # Of an endless output, show the start.
            first, last = 0, BEFORE
        shown = [DialogueLine(f"$ {command}", "command")]
        if first:
            shown.append(DialogueLine(f"({first:,} earlier lines)", "remark"))
        for number, line in enumerate(self._lines[first:last], first):
            typed = line.typed.removesuffix("\n")[:WIDTH]
            if number == self._at and self._column >= 0:
                shown += self._both(typed)
            else:
                shown.append(DialogueLine(_cut(line.text.removesuffix("\n")), line.role, typed))
        if last < len(self._lines):
            shown.append(DialogueLine("(and more)", "remark"))
        marked = "".join(line.text for line in shown if line.column >= 0)
        signs = [f"{sign} is {meaning}" for sign, meaning in _MEANINGS.items() if sign in marked]
        if signs:
            shown.append(DialogueLine(f"({', '.join(signs)})", "remark"))
        return tuple(shown)

    def _both(self, typed: str) -> list[DialogueLine]:
        got, wanted = self.excerpts()
        column = len(visible(os.path.commonprefix([got, wanted])))
        return [
            DialogueLine(visible(got), "differs", typed, column),
            DialogueLine(visible(wanted), "expected", "", column),
        ]


def _cut(text: str, skipped: int = 0) -> str:
    before, after = "…" if skipped else "", "…" if len(text) > skipped + WIDTH else ""
    return before + text[skipped:][:WIDTH] + after


def _lines_of(run: RunAccount) -> list[_Line]:
    lines: list[_Line] = []
    offset = 0

    def open_line(role: str) -> _Line:
        last = lines[-1] if lines else None
        if not last or last.typed or last.text.endswith("\n") or last.role != role:
            lines.append(_Line(offset, role))
        return lines[-1]

    for kind, text, *_ in run["events"]:
        if kind == TYPED:
            for typed in text.splitlines(keepends=True):
                open_line("").typed = typed
        elif kind == END:
            if not (lines and lines[-1].role == "remark"):
                lines.append(_Line(offset, "remark", "(nothing more was typed)\n"))
        else:
            *whole, rest = text.split("\n")
            for piece in filter(None, [*(f"{each}\n" for each in whole), rest]):
                open_line("error" if kind == ERROR else "").text += piece
                if kind == OUT:
                    offset += len(piece)
    return lines
