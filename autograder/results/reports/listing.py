"""A student's files as highlighted lines, with the findings under the lines they are about."""

import html
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from autograder.base.records import Finding, SourceFile
from autograder.base.result_text import printable
from autograder.results.notebooks.cells import between_lines
from autograder.results.reports.highlight import highlight

# Past these, a page shows only the lines that have findings, with their neighbours.
MOST_LINES = 3000
MOST_CHARACTERS = 150_000
MOST_FILES = 100
LONGEST_LINE = 500
DEEPEST_INDENT = 24


class Block(NamedTuple):
    """A run of lines. Only its last line can have findings."""

    heading: str
    html: str
    findings: tuple[Finding, ...]
    below: str = ""  # HTML: a notebook's outputs and text, down to its next code cell.


class Listing(NamedTuple):
    path: str
    blocks: tuple[Block, ...]
    left_out: int
    above: str = ""  # HTML: a notebook's text above its first code cell.


def anchors(files: Sequence[SourceFile], findings: Iterable[Finding]) -> dict[Finding, str]:
    """The id of each finding's line on the page, for those that point at a line."""
    places = {file.path: (index, file.text.count("\n") + 1) for index, file in enumerate(files)}
    return {
        finding: f"f{places[finding.file][0]}-{finding.line}"
        for finding in findings
        if finding.file in places and 1 <= finding.line <= places[finding.file][1]
    }


def listings(files: Sequence[SourceFile], anchored: dict[Finding, str]) -> Iterator[Listing]:
    lines_left, characters_left = MOST_LINES, MOST_CHARACTERS
    for index, file in enumerate(files):
        findings: defaultdict[int, list[Finding]] = defaultdict(list)
        for finding in anchored:
            if finding.file == file.path:
                findings[finding.line].append(finding)
        if index >= MOST_FILES and not findings:
            continue
        lines = file.text.split("\n")
        if not lines[-1] and len(lines) not in findings:
            lines.pop()
        shown = []
        # Half of what is left, so that one huge file leaves room for the others.
        room = characters_left // 2
        for line in lines[: lines_left // 2]:
            room -= min(len(line), LONGEST_LINE)
            if room < 0:
                break
            shown.append(visible_line(line))
        lines_left -= len(shown)
        characters_left -= sum(map(len, shown))
        rendered = dict(enumerate(highlighted_by_cell(file, shown), 1))
        for number in (line + step for line in findings for step in (-1, 0, 1)):
            if len(shown) < number <= len(lines):
                rendered[number] = html.escape(visible_line(lines[number - 1]))
        cells = between_lines(file)
        blocks = tuple(_blocks(file, rendered, findings, anchored, cells))
        yield Listing(file.path, blocks, len(lines) - len(rendered), cells.get(0, ""))


def excerpt_html(file: SourceFile, first: int, last: int, marked: Collection[int]) -> str:
    lines = map(visible_line, file.text.split("\n")[first - 1 : last])
    rows = []
    for number, line in enumerate(highlight("\n".join(lines)), first):
        cell, mark = file.cell_at(number), ' class="marked"' * (number in marked)
        shown = number - cell.first_line + 1 if cell else number
        rows.append(f'<div{_hanging(line)} data-n="{shown}"{mark}>{line}</div>')
    return "".join(rows)


def visible_line(line: str) -> str:
    return printable(line.expandtabs(8), LONGEST_LINE)


def _hanging(line: str) -> str:
    """The page's policy allows no inline style, so its style sheet lists the depths."""
    text = line.removeprefix('<span class="s">')  # As inside a docstring.
    spaces = len(text) - len(text.lstrip(" "))
    return f' data-i="{min(spaces + -spaces % 4, DEEPEST_INDENT)}"' if spaces else ""


def highlighted_by_cell(file: SourceFile, lines: list[str]) -> Iterator[str]:
    """Cell by cell, so that an unclosed quote does not colour the rest of a notebook."""
    starts = sorted({0, *(cell.first_line - 1 for cell in file.cells)})
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        if part := lines[start:end]:
            yield from highlight("\n".join(part))


def _blocks(
    file: SourceFile,
    rendered: dict[int, str],
    findings: dict[int, list[Finding]],
    anchored: dict[Finding, str],
    cells: Mapping[int, str],
) -> Iterator[Block]:
    cell_starts = {cell.first_line for cell in file.cells}
    heading, offset = "", 0
    run: list[str] = []
    for number in sorted(rendered):
        is_after_gap = number > 1 and number - 1 not in rendered
        if number in cell_starts or is_after_gap:
            if run:
                yield Block(heading, "".join(run), ())
            cell = file.cell_at(number)
            heading = f"Cell {cell.number}" if cell else "Further down"
            offset, run = cell.first_line - 1 if cell else 0, []
        here = findings.get(number)
        marked = f' id="{anchored[here[0]]}" class="marked"' if here else ""
        line = rendered[number]
        run.append(f'<div{_hanging(line)} data-n="{number - offset}"{marked}>{line}</div>')
        if here or number in cells:
            yield Block(heading, "".join(run), tuple(here or ()), cells.get(number, ""))
            heading, run = "", []
    if run:
        yield Block(heading, "".join(run), ())
