"""The task sheet: its sections, and the examples in it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from autograder.exercise.model import Exercise
from autograder.exercise.tables import read_text

SHEET = "README.md"
# A block of code is matched whole, so that no heading is found inside it.
_PART = re.compile(
    r"^## |^ *(?P<fence>```+|~~~+) *(?P<language>[^\s`]*)[^`\n]*\n"
    r"(?P<code>.*?)(?:^ *(?P=fence)|\Z)",
    re.MULTILINE | re.DOTALL,
)


def read_sheet(exercise: Exercise) -> str:
    path = exercise.folder / SHEET
    return read_text(path) if path.exists() else ""


def split_sheet(sheet: str) -> list[str]:
    """The introduction, and then each `##` heading with its text."""
    starts = [part.start() for part in _PART.finditer(sheet) if not part["fence"]]
    return [sheet[start:end].strip() for start, end in pairwise([0, *starts, len(sheet)])]


def is_about(section: str, task: str) -> bool:
    return bool(re.match(rf"(?i)## +Task +{re.escape(task)}(?!\.?\w)", section))


def example_blocks(sheet: str) -> Iterator[tuple[int, str]]:
    """Each block of `>>>` examples, as the number of its first line and its text."""
    for part in _PART.finditer(sheet):
        if part["language"] == "pycon" or (part["code"] or "").lstrip().startswith(">>>"):
            yield sheet.count("\n", 0, part.start("code")) + 1, part["code"]
