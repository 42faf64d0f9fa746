"""Syntax errors that are hard to see: pasted characters, tabs, and git's conflict markers."""

import re
from collections.abc import Iterator

from autograder.execution.runner import Place
from autograder.judging.general_hints.hint_texts import Hint, hint

_CHARACTERS = {
    "\xa0\u2007\u202f": "a no-break space, which only looks like an ordinary space",
    "\u200b\u200c\u200d\u2060\ufeff": "an invisible character",
    "“”‘’": "a curly quote, where Python needs a straight one",
    "–—−": "a dash, where Python needs a minus sign",
}
_CONFLICT = re.compile(r"^<{7}( .*)?\n(.*\n)*?={7}\n(.*\n)*?>{7}", re.MULTILINE)
_QUOTED = re.compile(r"""'[^']*'|"[^"]*"|#.*""")


def conflict_at(place: Place) -> Iterator[Hint]:
    text = place.file.text
    for conflict in _CONFLICT.finditer(text) if "\n>>>>>>>" in text and len(text) < 100_000 else ():
        first = text.count("\n", 0, conflict.start()) + 1
        # An unindented marker leaves the `def` above it without a body.
        above = len(text[: conflict.start()].rstrip().split("\n"))
        if above <= place.line <= first + conflict[0].count("\n") + 1:
            yield hint("merge_markers", Place(place.file, first))


def find(place: Place) -> Iterator[Hint]:
    yield from conflict_at(place)
    lines = place.file.text.split("\n")
    line, below = [*lines[place.line - 1 :], "", ""][:2]
    for characters, name in _CHARACTERS.items():
        if not set(characters).isdisjoint(_QUOTED.sub("", line)):
            yield hint("invisible_character", place, name)
        if below.startswith(tuple(characters)):  # To Python, the `def` above it has no body.
            yield hint("invisible_character", Place(place.file, place.line + 1), name)
    earlier = (each for each in reversed(lines[: place.line - 1]) if each.strip())
    margins = [each[: len(each) - len(each.lstrip(" \t"))] for each in (line, next(earlier, ""))]
    if all(margins) and ("\t" in margins[0]) != ("\t" in margins[1]):
        yield hint("mixed_indentation", place)
