"""Cut the solutions, hidden tests and mark schemes out of an author's notebook."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from autograder.base.errors import UsageError
from autograder.exercise.notebook_cells import Document, NotebookCell, Role, cells_of

# For each kind of region, its start marker and its end marker.
Markers = Mapping[str, Sequence[str]]
USUAL_MARKERS: Markers = {
    "solution": ("BEGIN SOLUTION", "END SOLUTION"),
    "hidden_tests": ("BEGIN HIDDEN TESTS", "END HIDDEN TESTS"),
    "mark_scheme": ("BEGIN MARK SCHEME", "END MARK SCHEME"),
}
_CODE_STUB, _TEXT_STUB = ["# YOUR CODE HERE", "raise NotImplementedError()"], ["YOUR ANSWER HERE"]
_LIKE_A_MARKER = re.compile(
    r"""(?imx) ^ [^\w\n]* (
        (begin|start|end) [^\w\n]* _* (
            hid+en [^\w\n]* _* test .*
            | solut\w* | (hid+en|secret|private) [ _-]* (tests?)? | mark(ing)? [ _-]* scheme
        )
        | hid+en [ _-]* tests? [ _-]* (begin|start|end)
    ) [^\w\n]* $"""
)


def released(source: Document, markers: Markers) -> Document:
    """What nbgrader would release. `markers` are the course's own, beside the usual ones."""
    pairs = zip(source["cells"], cells_of(source), strict=True)
    # Other metadata may hold outputs, as the state of widgets does.
    kept = {k: v for k, v in source["metadata"].items() if k in ("kernelspec", "language_info")}
    return source | {"cells": [_released(*pair, markers) for pair in pairs], "metadata": kept}


def cut_regions(source: Document, markers: Markers) -> Iterator[tuple[NotebookCell, str, str]]:
    """Each region that students do not get, as its cell, its kind and its text."""
    for cell in cells_of(source):
        yield from ((cell, kind, text) for kind, text in _cut(cell, markers)[1])


def _released(stored: dict[str, Any], cell: NotebookCell, markers: Markers) -> dict[str, Any]:
    metadata = {k: v for k, v in stored["metadata"].items() if k not in ("colab", "execution")}
    text, regions = _cut(cell, markers)
    if marks := metadata.get("nbgrader"):
        text = marks.get("release", text)  # An answer cell may bring the students' text with it.
        metadata["nbgrader"] = {k: v for k, v in marks.items() if k not in ("release", "checksum")}
    if stray := _LIKE_A_MARKER.search(text):
        raise UsageError(
            f"cell {cell.number} has `{stray[0].strip()}`, a marker that is misspelt or unpaired,"
            " so students might see what it should hide"
        )
    metadata |= {"deletable": False} if cell.role is not Role.PLAIN else {}
    metadata |= {"editable": False} if cell.is_authors else {}
    if "hidden_tests" in dict(regions) or (cell.role is Role.TEST and text != cell.text):
        metadata["has_hidden_tests"] = True
    result = {k: v for k, v in stored.items() if k in ("cell_type", "id")}
    result |= {"metadata": metadata, "source": text}
    if cell.is_code:
        return result | {"outputs": [], "execution_count": None}
    attached = (stored.get("attachments") or {}).items()
    shown = {k: v for k, v in attached if f"attachment:{k}" in text.replace("%20", " ")}
    return result | ({"attachments": shown} if shown else {})


def _cut(cell: NotebookCell, markers: Markers) -> tuple[str, list[tuple[str, str]]]:
    """The students' text, and the kind and text of each region that was cut."""
    lines, stub = cell.text.split("\n"), _CODE_STUB if cell.is_code else _TEXT_STUB
    regions = []
    for kind, (begin, end) in (*markers.items(), *USUAL_MARKERS.items()):
        rest, lines = iter(lines), []
        for line in rest:
            if not _has(begin, line):
                lines.append(line)
                continue
            regions.append((kind, _up_to(end, begin, rest, cell)))
            indent = line.removesuffix(line.lstrip())
            lines += [indent + each for each in stub] if kind == "solution" else []
    if cell.is_answer and "solution" not in dict(regions):
        return "\n".join(stub), [*regions, ("solution", "\n".join(lines))]
    return "\n".join(lines), regions


def _has(marker: str, line: str) -> bool:
    """Also with a slip such as `# begin hidden test`, after which nbgrader would release it."""
    own, usual = (re.sub(r"[\W_]+|S\W*$", "", each.upper()) for each in (line, marker))
    return marker in line or (own == usual and own.startswith(("BEGIN", "END")) and "#" in line)


def _up_to(end: str, begin: str, lines: Iterator[str], cell: NotebookCell) -> str:
    inside: list[str] = []
    for line in lines:
        if _has(end, line):
            return "\n".join(inside)
        if _has(begin, line):
            break
        inside.append(line)
    raise UsageError(f"cell {cell.number} has a {begin} without its {end}")
