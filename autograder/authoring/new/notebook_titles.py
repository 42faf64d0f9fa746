"""Titles for a notebook's criteria, from its questions. They quote only what students see."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from textwrap import shorten

from autograder.authoring.new.draft import title_for
from autograder.exercise.notebook_cells import NotebookCell, Role

_LONGEST = 80
_HEADING = re.compile(r"(?im)^ *#{1,6} *([^#\s].*)|<h[1-6][^>]*>(.+?)</h[1-6]>")
_DOCSTRING = re.compile(r"""\s*(?:'''|\"\"\")\s*(.+?)\s*(?:'''|\"\"\"|\n)""")
_NO_PROSE = re.compile(r"(?s)```.*?```|!\[.*?\]\(.*?\)|<!--.*?-->|\$\$.*?\$\$")
_POINTS = re.compile(r"(?i)[(\[] *[\d.,]+ *(points?|pts?|marks?|p)\.? *[)\]]")
_SAYS_NOTHING = re.compile(r"(?i)\W*(your )?(answers?|solutions?|tests?|hints?|notes?)( here)?\W*")


def main_title(cells: Sequence[NotebookCell]) -> str:
    headings = (each for cell in cells for each in _headings(cell))
    return next(headings, "")


def questions(cells: Sequence[NotebookCell]) -> Iterator[tuple[NotebookCell, str, str]]:
    """Each graded cell, with its task's number and its title. One answer's tests are one task."""
    found, task, question, is_new = [], 0, "", True
    above: list[NotebookCell] = []
    for cell in cells:
        above += [cell] * (not cell.is_answer)
        is_new |= cell.is_answer or cell.is_manual
        if cell.is_graded:
            asked = _question(above) if is_new else ""
            question = asked or ("" if is_new and _has_telling_id(cell) else question)
            task, above, is_new = task + is_new, [], cell.is_manual
            found.append((cell, str(task), _docstring(cell) or question or _by_id(cell, task)))
    counts, seen = Counter(title for *_, title in found), Counter[str]()
    for cell, number, title in found:
        seen[title] += 1
        yield cell, number, title + f" ({seen[title]} of {counts[title]})" * (counts[title] > 1)


def _question(cells: Sequence[NotebookCell]) -> str:
    """The last heading, or else the sentence with which the last text starts."""
    headings = [each for cell in cells for each in _headings(cell)]
    texts = (_NO_PROSE.sub("", cell.text) for cell in reversed(cells) if cell.kind == "markdown")
    sentences = (_plain(re.split(r"(?<=[a-z`)]{2}[.?!])\s|\n\s*\n", e.strip())[0]) for e in texts)
    return headings[-1] if headings else next(filter(None, sentences), "")


def _headings(cell: NotebookCell) -> list[str]:
    found = _HEADING.findall(_NO_PROSE.sub("", cell.text)) if cell.kind == "markdown" else []
    return [text for each in found if (text := _plain("".join(each)))]


def _docstring(cell: NotebookCell) -> str:
    found = _DOCSTRING.match(cell.text) if cell.role is Role.TEST else None
    return _plain(found[1]) if found else ""


def _has_telling_id(cell: NotebookCell) -> bool:
    return not re.fullmatch(r"cell[-_][-0-9a-f]+|[-0-9a-f]{8,}", cell.name)


def _by_id(cell: NotebookCell, task: int) -> str:
    return title_for(cell.name) if _has_telling_id(cell) else f"Question {task}"


def _plain(markdown: str) -> str:
    text = re.sub(r"\[([^\]]*)\]\([^)]*\)", r"\1", _POINTS.sub("", markdown))
    text = re.sub(r"</?[a-zA-Z][^>]*>|\*\*|(?<!\w)\*(?=\w)|(?<=\w)\*(?!\w)|&nbsp;", "", text)
    text = shorten(text, _LONGEST, placeholder=" ...").strip(" #:->=").replace(" :", ":")
    text = text if text.endswith("...") else text.rstrip(".")
    return "" if _SAYS_NOTHING.fullmatch(text) or not re.search(r"\w", text) else text
