"""A student's code as numbered, highlighted lines, for every page that shows some."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from markupsafe import Markup

from autograder.base.records import SourceFile
from autograder.base.result_text import printable
from autograder.results.reports.highlight import highlight

# Past these, a page shows only the lines that have remarks, with their neighbours.
MOST_LINES = 3000
MOST_CHARACTERS = 150_000
MOST_FILES = 100
LONGEST_LINE = 500
DEEPEST_INDENT = 24


class CodeLine(NamedTuple):
    number: int
    label: int  # In a notebook, counted from the start of the cell.
    html: str

    def as_div(self, is_marked: bool = False, anchor: str = "") -> Markup:
        """Inline styles are forbidden on the page, so `data-i` gives the indentation to the CSS."""
        text = self.html.removeprefix('<span class="s">')  # As inside a docstring.
        spaces = len(text) - len(text.lstrip(" "))
        indent = f' data-i="{min(spaces + -spaces % 4, DEEPEST_INDENT)}"' if spaces else ""
        marks = (anchor and f' id="{anchor}"') + ' class="marked"' * is_marked
        return Markup(f'<div{indent} data-n="{self.label}"{marks}>{self.html}</div>')


class Block(NamedTuple):
    """Lines that follow one another, within one cell."""

    heading: str
    lines: list[CodeLine]


class Listing(NamedTuple):
    number: int  # The file's position in the submission.
    file: SourceFile
    blocks: list[Block]
    left_out: int  # Lines.


def listings(files: Sequence[SourceFile], wanted: Collection[tuple[str, int]]) -> Iterator[Listing]:
    """As much of each file as a page has room for, and the `wanted` lines, by path and number."""
    lines_left, characters_left = MOST_LINES, MOST_CHARACTERS
    for index, file in enumerate(files):
        own = {number for path, number in wanted if path == file.path and number}
        if index >= MOST_FILES and not own:
            continue
        texts = file.text.split("\n")
        if not texts[-1] and len(texts) not in own:
            texts.pop()
        shown = {n + step for n in own for step in (-1, 0, 1) if 0 < n + step <= len(texts)}
        # Half of what is left, so that one huge file leaves room for the others.
        reserved = characters_left // 2
        for number, text in enumerate(texts[: lines_left // 2], 1):
            if (length := min(len(text), LONGEST_LINE)) > characters_left - reserved:
                break
            shown.add(number)
            lines_left -= 1
            characters_left -= length
        yield Listing(index, file, list(blocks_of(file, shown)), len(texts) - len(shown))


def blocks_of(file: SourceFile, numbers: Iterable[int]) -> Iterator[Block]:
    """Each is highlighted alone, so that an unclosed quote does not colour the cells below it."""
    texts, cell_starts = file.text.split("\n"), {cell.first_line for cell in file.cells}
    runs: list[list[int]] = []
    for number in sorted(numbers):
        if not runs or number in cell_starts or number > runs[-1][-1] + 1:
            runs.append([])
        runs[-1].append(number)
    for run in runs:
        cell = file.cell_at(run[0])
        heading = f"Cell {cell.number}" if cell else "Further down" * (run[0] > 1)
        offset = cell.first_line - 1 if cell else 0
        code = highlight("\n".join(visible_line(texts[number - 1]) for number in run))
        yield Block(heading, [CodeLine(n, n - offset, html) for n, html in enumerate(code, run[0])])


def visible_line(line: str) -> str:
    return printable(line.expandtabs(8), LONGEST_LINE)
