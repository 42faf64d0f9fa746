"""The parts of a notebook that a listing of its code leaves out: text, and stored outputs."""

import html
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from markupsafe import Markup

from autograder.base.records import SourceFile
from autograder.base.result_text import printable_lines
from autograder.exercise.model import Criterion

MOST_CHARACTERS = 500_000  # Of one notebook's text. Pictures have a limit where they are read.
LONGEST_CELL = 50_000
_PASTED_PICTURE = re.compile(r"data:image/[\w+]+;base64,[A-Za-z0-9+/=]+")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_TOO_LONG = "<p>[The rest of the notebook's text is too long to show.]</p>"


def between_lines(
    file: SourceFile, marking: Criterion | None = None, hide: Callable[[str], str] = str
) -> dict[int, Markup]:
    """The HTML to show below each line of `file.text`, by line number. 0 is above the first.

    The answer to `marking` has the class `marked`. `hide` takes names out of a text.
    """
    cells = json.loads(file.document)["cells"] if file.document else []
    ends = [*(cell.first_line - 1 for cell in file.cells[1:]), file.text.count("\n")]
    last_lines = {cell.number: end for cell, end in zip(file.cells, ends, strict=False)}
    answer = _answer_to(marking, cells) if marking and marking.kind.is_manual else None
    parts: defaultdict[int, list[str]] = defaultdict(list)
    line, writer = 0, _Writer(hide)
    for number, cell in enumerate(cells, 1):
        line = last_lines.get(number, line)
        shown = "".join(writer.cell(cell, is_listed=number in last_lines))
        is_written = cell["cell_type"] != "code" and cell["metadata"]["nbgrader"].get("solution")
        if shown or is_written or cell is answer:
            kinds = f"cell{' answer' * bool(is_written)}{' marked' * (cell is answer)}"
            parts[line].append(f'<div class="{kinds}">{shown}</div>')
        if writer.room < 0:
            parts[line].append(f'<div class="cell">{_TOO_LONG}</div>')
            break
    return {line: Markup("".join(own)) for line, own in parts.items()}


def markdown_html(text: str) -> Markup:
    """For the author's question and model answer."""
    return Markup(_Writer(str).markdown(text, {}))


def _answer_to(criterion: Criterion, cells: Sequence[dict[str, Any]]) -> dict[str, Any] | None:
    """The student's answer cell: found by its id, or else as the one below the question."""
    for cell in cells:
        if criterion.id in (cell["id"], cell["metadata"]["nbgrader"].get("grade_id")):
            return cell
    ending = criterion.question.strip().rpartition("\n")[2]
    below = [b for a, b in zip(cells, cells[1:], strict=False) if ending and ending in a["source"]]
    return below[0] if len(below) == 1 else None


class _Writer:
    def __init__(self, hide: Callable[[str], str]) -> None:
        self._hide, self.room = hide, MOST_CHARACTERS

    def cell(self, cell: Mapping[str, Any], is_listed: bool) -> Iterator[str]:
        if cell["cell_type"] == "markdown":
            yield self.markdown(cell["source"], cell["attachments"])
        elif cell["source"].startswith("# Self-check") and not is_listed:
            return
        elif not is_listed:
            yield self._plain(cell["source"])
        for output in cell["outputs"]:
            for form, content in output["data"].items() if self.room >= 0 else ():
                yield f'<div class="output">{self._output(form, content)}</div>'

    def markdown(self, text: str, attachments: Mapping[str, Mapping[str, str]]) -> str:
        from autograder.results.notebooks import safe_html

        pictures = {
            name: safe_html.picture_address(form, content)
            for name, data in attachments.items()
            for form, content in data.items()
        }
        text = self._counted(_with_pictures_apart(text, pictures))
        cut = "\n\n[The rest of this cell is too long to show.]" * (len(text) > LONGEST_CELL)
        return safe_html.from_markdown(text[:LONGEST_CELL] + cut, tuple(pictures.items()))

    def _output(self, form: str, content: str) -> str:
        from autograder.results.notebooks import safe_html

        if form.startswith("image/"):
            return f'<img alt="A stored picture" src="{safe_html.picture_address(form, content)}">'
        if form == "text/html":
            pictures: dict[str, str] = {}
            text = self._counted(_with_pictures_apart(content, pictures))
            return safe_html.from_html(text, pictures)
        return self._plain(content) if form == "text/plain" else self.markdown(content, {})

    def _plain(self, text: str) -> str:
        # A progress bar writes its line again and again.
        lines = (each.rstrip("\r").rpartition("\r")[2] for each in text.split("\n"))
        shown = self._counted("\n".join(printable_lines(_COLOUR.sub("", "\n".join(lines)))))
        return f"<pre>{html.escape(shown)}</pre>" if shown.strip() else ""

    def _counted(self, text: str) -> str:
        self.room -= min(len(text), 2 * LONGEST_CELL) + 20
        return self._hide(text[: 2 * LONGEST_CELL])


def _with_pictures_apart(text: str, pictures: dict[str, str]) -> str:
    """Move pasted pictures into `pictures`, so they are not counted or searched as text."""

    def attached(found: re.Match[str]) -> str:
        pictures[name := f"pasted{len(pictures)}"] = found[0]
        return f"attachment:{name}"

    return _PASTED_PICTURE.sub(attached, text)
