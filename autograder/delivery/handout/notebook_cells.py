"""The cells that a notebook handout and an nbgrader assignment have in common."""

import ast
import base64
import json
import mimetypes
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from autograder.exercise.model import Exercise
from autograder.exercise.notebook_cells import Document
from autograder.source.bindings import is_main_guard
from autograder.source.definitions import module_name
from autograder.source.handed_out import Handout

_PICTURE = re.compile(r"(!\[[^\]]*\]\()([^)\s]+)")
# Intake skips a cell that starts with `# Self-check`.
_SET_UP = """\
# Self-check set-up: run this cell first, and again after a restart of the kernel.
def _set_up(packed):
    import io, runpy, zipfile, tempfile

    folder = tempfile.mkdtemp(prefix="self-check-")
    zipfile.ZipFile(io.BytesIO(packed)).extractall(folder + "/_checker")
    inline = runpy.run_path(folder + "/_checker/autograder/delivery/selfcheck/inline.py")
    return inline["set_up"]({name!r}, stubs={stubs}, given={given}, data={data})


self_check = _set_up({packed})"""
_PLAY = """\
# Self-check and grader skip this cell. To run {path}, remove the # below.
# self_check.run({module!r})"""


def text_cell(text: str, exercise: Exercise) -> Document:
    """Markdown, with the exercise's pictures inside it."""
    pictures: dict[str, dict[str, str]] = {}

    def attach(link: re.Match[str]) -> str:
        path, (kind, _) = exercise.folder / link[2], mimetypes.guess_type(link[2])
        is_own = path.resolve().is_relative_to(exercise.folder.resolve()) and path.is_file()
        if not (is_own and kind and kind.startswith("image/")):
            return link[0]
        name = f"{len(pictures)}{path.suffix}"
        pictures[name] = {kind: base64.b64encode(path.read_bytes()).decode()}
        return f"{link[1]}attachment:{name}"

    cell = {"cell_type": "markdown", "metadata": {}, "source": _PICTURE.sub(attach, text)}
    return cell | ({"attachments": pictures} if pictures else {})


def code_cell(source: str, **metadata: Any) -> Document:
    unrun: Document = {"execution_count": None, "outputs": []}
    return {"cell_type": "code", "metadata": metadata, "source": source, **unrun}


def set_up_cell(exercise: Exercise, packed: str, data: Sequence[str] = ()) -> Document:
    """`packed` is an expression for the bytes of `packed_checker`. `data` are files to unpack."""
    source = _SET_UP.format(
        name=exercise.name,
        stubs=[module_name(stub) for stub in exercise.stubs],
        given=[module_name(file) for file in exercise.given],
        data=sorted(data or Handout(exercise).data_files),
        packed=packed,
    )
    return code_cell(source, editable=False, deletable=False, jupyter={"source_hidden": True})


def embedded(packed: bytes) -> str:
    return f'__import__("base64").b64decode("{base64.b64encode(packed).decode()}")'


def check_cell(what: str, argument: str) -> Document:
    # Not editable, since the grader would skip an answer that was written here.
    source = f"# Self-check of {what}. It needs the set-up cell at the top.\nself_check({argument})"
    return code_cell(source, editable=False)


def given_cells(exercise: Exercise) -> Iterator[Document]:
    """Each given module to read, and a cell to run it if it is a program."""
    for file in exercise.given:
        fence = "`" * (3 + max(map(len, re.findall("`+", file.text)), default=0))
        yield text_cell(
            f"## Given: `{file.path}`\n\n"
            f"The set-up cell provides this module, so `import {module_name(file)}` works.\n\n"
            "<details><summary>Show its code</summary>\n\n"
            f"{fence}python\n{file.text.rstrip()}\n{fence}\n\n</details>",
            exercise,
        )
        if any(map(is_main_guard, ast.parse(file.text).body)):
            yield code_cell(_PLAY.format(path=file.path, module=module_name(file)))


def as_bytes(cells: Iterable[Document], metadata: Document | None = None) -> bytes:
    """Each cell gets an id, by which the self-check follows edits that are not saved yet."""
    numbered = [cell | {"id": cell.get("id") or f"cell-{n}"} for n, cell in enumerate(cells, 1)]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    own = {"kernelspec": kernel, "language_info": {"name": "python"}} | (metadata or {})
    document = {"cells": numbered, "metadata": own, "nbformat": 4, "nbformat_minor": 5}
    return f"{json.dumps(document, indent=1)}\n".encode()
