"""Titles for a notebook's criteria, from its questions. They quote only what students see."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from textwrap import shorten

from autograder.authoring.new.draft import title_for
from autograder.exercise.notebook_cells import NotebookCell, Role

_LONGEST = 80
_SENTENCE_END = re.compile(r"(?<=[a-z`)]{2}[.?!])\s|\n\s*\n")
_HEADING = re.compile(r"(?im)(?:^|(?<=\0)) *#{1,6} *([^#\s\0][^\n\0]*)|<h[1-6][^>]*>(.+?)</h[1-6]>")
_DOCSTRING = re.compile(r"""\s*(?:'''|\"\"\")\s*(.+?)\s*(?:'''|\"\"\"|\n)""")
_NOT_PROSE = re.compile(r"(?s)```.*?```|!\[.*?\]\(.*?\)|<!--.*?-->|\$\$.*?\$\$")
_POINTS = re.compile(r"(?i)[(\[] *[\d.,]+ *(points?|pts?|marks?|p)\.? *[)\]]")
_NO_TITLE = re.compile(
    r"(?i)\W*((your )?(answers?|solutions?|tests?|hints?|notes?)( here)?\W*"
    r"|(do(n't| not) |hints?:).*)"
)


def main_title(cells: Sequence[NotebookCell]) -> str:
    """The first heading, if it is of the top level. A lower one may be the first question's."""
    texts = (_NOT_PROSE.sub("", cell.text) for cell in cells if cell.kind == "markdown")
    first = _HEADING.search("\n".join(texts))
    is_top = first and re.match(r"(?i) *#(?!#)|<h1", first[0])
    return _plain(first[1] or first[2]) if first and is_top else ""


def questions(cells: Sequence[NotebookCell]) -> Iterator[tuple[NotebookCell, str, str]]:
    """Each graded cell, with its task's number and its title. One answer's tests are one task."""
    found: list[tuple[NotebookCell, int, str]] = []
    above: list[NotebookCell] = []
    task, question, is_answered = 0, "", False
    for cell in cells:
        above += [] if cell.is_answer else [cell]
        starts_a_task = (cell.is_answer and not is_answered) or (cell.is_graded and not task)
        if starts_a_task or cell.is_manual:
            task, question = task + 1, _question(above)
        elif cell.is_answer:
            question = _question(above) or question
        is_answered = (is_answered or cell.is_answer) and not cell.is_graded
        above = [] if cell.is_answer or cell.is_graded else above
        found += [(cell, task, question)] * cell.is_graded
    shared = Counter((task, question) for _, task, question in found)
    titles = [
        (_docstring(cell) if shared[task, question] > 1 or not question else "")
        or question
        or _by_id(cell, task)
        for cell, task, question in found
    ]
    for index, ((cell, task, _), title) in enumerate(zip(found, titles, strict=True)):
        count = f" ({titles[: index + 1].count(title)} of {titles.count(title)})"
        yield cell, str(task), title + count * (titles.count(title) > 1)


def _question(cells: Sequence[NotebookCell]) -> str:
    """The last heading. If that is one word or missing, add the question's first sentence."""
    text = "\0".join(_NOT_PROSE.sub("", cell.text) for cell in cells if cell.kind == "markdown")
    last = [each for each in _HEADING.finditer(text) if _plain(each[1] or each[2])][-1:]
    heading = _plain(last[0][1] or last[0][2]) if last else ""
    parts = text[last[0].end() :].split("\0") if last else text.split("\0")[::-1]
    sentences = (_plain(_SENTENCE_END.split(each.strip())[0]) for each in parts)
    if len(re.findall(r"[^\W\d]{2,}", heading)) > 1:
        return heading
    return _plain(": ".join(filter(None, [heading, next(filter(None, sentences), "")])))


def _docstring(cell: NotebookCell) -> str:
    found = _DOCSTRING.match(cell.text) if cell.role is Role.TEST else None
    return _plain(found[1]) if found else ""


def _has_meaningful_id(cell: NotebookCell) -> bool:
    return not re.fullmatch(r"cell[-_][-0-9a-f]+|[-0-9a-f]{8,}|[-_.]+", cell.name)


def _by_id(cell: NotebookCell, task: int) -> str:
    return title_for(cell.name) if _has_meaningful_id(cell) else f"Question {task}"


def _plain(markdown: str) -> str:
    text = re.sub(r"\[([^\]]*)\]\([^)]*\)", r"\1", _POINTS.sub("", markdown))
    text = re.sub(r"</?[a-zA-Z][^>]*>|\*\*|(?<!\w)\*(?=\w)|(?<=\w)\*(?!\w)|&nbsp;", "", text)
    text = shorten(text, _LONGEST, placeholder=" ...").strip(" #:->=").replace(" :", ":")
    text = text if text.endswith("...") else text.rstrip(".")
    return "" if _NO_TITLE.fullmatch(text) or not re.search(r"\w", text) else text
