"""The differences between versions of a student's work, for the instructor to choose one."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from autograder.base.input_ledger import Question
from autograder.base.records import SourceFile
from autograder.results.reports.listing import visible_line

MOST_VERSIONS = 10
MOST_LINES = 200  # Of one version.
_AROUND = 2  # Lines before and after one that differs.


class VersionLine(NamedTuple):
    heading: str  # The place, at the start of a run of lines.
    text: str
    differs: bool


class Version(NamedTuple):
    path: str
    files: list[str]
    lines: list[VersionLine]
    left_out: int


def compared(sources: Mapping[str, Sequence[SourceFile]], question: Question) -> list[Version]:
    """Lines are compared in pairs, so that one which was moved or taken out shows too."""
    paths = [each.target for each in question.options if each.target in sources][:MOST_VERSIONS]
    if question.kind == "which_student" and sources.get(question.path):
        paths = [question.path]  # Its code may tell whose it is.
    if not paths:
        return []
    pairs = [{pair for file in sources[path] for pair in _pairs(file)} for path in paths]
    shared = set.intersection(*pairs) if paths[1:] else set()
    common = set.intersection(*({line for _, line in own} for own in pairs))
    versions = []
    for path in paths:
        lines = [line for file in sources[path] for line in _differences(file, shared, common)]
        names = [file.path for file in sources[path]]
        versions.append(Version(path, names, lines[:MOST_LINES], len(lines[MOST_LINES:])))
    return versions


def _pairs(file: SourceFile) -> list[tuple[str, str]]:
    lines = file.text.rstrip("\n").split("\n")
    return list(zip(["", *lines], lines, strict=False))


def _differences(
    file: SourceFile, shared: set[tuple[str, str]], common: set[str]
) -> Iterator[VersionLine]:
    pairs = _pairs(file)
    changed = (at for at, pair in enumerate(pairs) if pair not in shared)
    shown = {at + step for at in changed for step in range(-_AROUND, _AROUND)}
    for at, (_, line) in enumerate(pairs):
        if at in shown:
            heading = "" if at and at - 1 in shown else file.place(at + 1)
            yield VersionLine(heading, visible_line(line), line not in common)
