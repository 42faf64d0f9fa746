"""The task sheet: its sections, and the examples in it."""

import re
from collections.abc import Iterator

from autograder.authoring.verify.verdict import Verdict
from autograder.exercise.model import Exercise
from autograder.exercise.tables import read_text

SHEET = "README.md"
_BLOCK = re.compile(
    r"^ *(?P<fence>```+|~~~+) *(?P<language>[^\s`]*)[^`\n]*\n(?P<code>.*?)(?:^ *(?P=fence)|\Z)",
    re.MULTILINE | re.DOTALL,
)


def read_sheet(exercise: Exercise) -> str:
    path = exercise.folder / SHEET
    return read_text(path) if path.exists() else ""


def example_blocks(sheet: str) -> Iterator[tuple[int, str]]:
    """Each block of `>>>` examples, after the number of its first line."""
    for block in _BLOCK.finditer(sheet):
        if block["language"] == "pycon" or block["code"].lstrip().startswith(">>>"):
            yield sheet.count("\n", 0, block.start("code")) + 1, block["code"]


def check_sections(exercise: Exercise) -> Verdict:
    prose = _BLOCK.sub("", read_sheet(exercise))
    problems = []
    for criterion in exercise.criteria:
        if criterion.kind.is_manual and not criterion.task:
            continue  # Such as style, which is about all the tasks.
        entry = f"of criteria entry `{criterion.id}`"
        heading = rf"^## +Task +{re.escape(criterion.task)}(?!\.?\w)"
        if not criterion.task:
            problems.append(f"rubric.toml: key `task` {entry} is missing.")
        elif not re.search(heading, prose, re.MULTILINE):
            problems.append(f"{SHEET} has no `## Task {criterion.task}: ...` for `{criterion.id}`.")
        if not (criterion.hints or criterion.kind.is_manual):
            problems.append(f"rubric.toml: key `hints` {entry} is missing.")
    claim = "Every criterion has a section on the sheet, and hints"
    return Verdict(claim, tuple(problems), tuple(_idle_prerequisites(exercise)))


def _idle_prerequisites(exercise: Exercise) -> Iterator[str]:
    for criterion in exercise.criteria:
        for earlier in map(exercise.criterion, criterion.builds_on):
            if earlier.targets and set(earlier.targets) <= set(criterion.targets):
                yield (
                    f"`{criterion.id}` gets no follow-through from `{earlier.id}`: it judges"
                    f" {', '.join(earlier.targets)} too, so nothing can stand in."
                )
