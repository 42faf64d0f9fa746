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
_SIGNS = {" ": "·", "\t": "→", "\n": "↵"}
_MEANINGS = {"·": "a space", "→": "a tab", "↵": "the end of a line"}


class Difference(NamedTuple):
    """From `offset` on, the output should have gone on with `wanted`."""

    offset: int
    wanted: str


@dataclass(slots=True)
class _Line:
    start: int  # Where it begins in the output.
    role: str = ""
    text: str = ""
    typed: str = ""


def difference(output: str, how: str, wanted: str, span: tuple[int, int]) -> Difference | None:
    """None if nothing in the output resembles what was looked for."""
    start, end = (span[0], sum(span)) if how == "part" else (0, len(output))
    if how in ("contains", "endswith"):
        shift = max(0, len(output) - 20_000) if how == "endswith" else 0
        part = output[shift : shift + 20_000].lower()
        if how == "endswith" and wanted in output:
            return Difference(output.rindex(wanted) + len(wanted), "")
        if len(part) != len(output[shift : shift + 20_000]) or not part:
            return None
        step = -1 if how == "endswith" else 1  # Of equal matches, the last is meant.
        match = SequenceMatcher(None, part[::step], wanted[:300].lower()[::step], False)
        at, within, size = match.find_longest_match()
        if step < 0:
            at, within = len(part) - at - size, len(wanted[:300]) - within - size
        if size < max(3, min(len(wanted.strip()) / 3, 12)):
            return None
        line = output.rfind("\n", 0, shift + at + 1 - (output[shift + at] == "\n")) + 1
        start = shift + at - within
        start = max(start, 0 if "\n" in wanted[:within] else line)
    same = len(os.path.commonprefix([output[start:end], wanted]))
    rest = wanted[same:]
    if how == "part" and "\n" not in rest and not output[end:].partition("\n")[0].strip():
        rest += "\n" * output[end:].startswith("\n")
    return Difference(start + same, rest)


def visible(text: str) -> str:
    """With a sign or a code for each character that a reader could not see or tell apart."""
    return "".join(
        _SIGNS.get(c)
        or (ascii(c)[1:-1] if unicodedata.category(c)[0] in "CZ" or c in _MEANINGS else c)
        for c in text
    )


class Dialogue:
    """`got` and `wanted` are the line that differs, as it is and as it should be."""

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
            rest = rest[: rest.index(following)]  # The typed line ends this one on the screen.
        self._at, self._column = at, differs.offset - line.start
        self.got, self.wanted = line.text, line.text[: self._column] + rest

    def excerpts(self) -> tuple[str, str]:
        skipped = max(0, self._column - WIDTH // 2)
        return _cut(self.got, skipped), _cut(self.wanted, skipped)

    def shown(self, command: str) -> tuple[DialogueLine, ...]:
        first, last = max(0, self._at - BEFORE), self._at + AFTER + 1
        if self._column < 0 and len(self._lines) > 100:  # It went on and on.
            first, last = 0, BEFORE
        shown = [DialogueLine(f"$ {command}", "command")]
        shown += [DialogueLine(f"({first:,} earlier lines)", "remark")] * bool(first)
        for number, line in enumerate(self._lines[first:last], first):
            typed = line.typed.removesuffix("\n")[:WIDTH]
            if number == self._at and self._column >= 0:
                shown += self._both(typed)
            else:
                shown.append(DialogueLine(_cut(line.text.removesuffix("\n")), line.role, typed))
        shown += [DialogueLine("(and more)", "remark")] * (last < len(self._lines))
        marked = "".join(line.text for line in shown if line.column >= 0)
        if signs := [
            f"{sign} is {meaning}" for sign, meaning in _MEANINGS.items() if sign in marked
        ]:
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
    return "…" * bool(skipped) + text[skipped:][:WIDTH] + "…" * (len(text) > skipped + WIDTH)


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
                offset += len(piece) * (kind == OUT)
    return lines
