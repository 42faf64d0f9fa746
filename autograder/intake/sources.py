"""The bytes of a module or a notebook as a `SourceFile`."""

import json
import re
import sys
from contextlib import suppress
from dataclasses import replace
from importlib.util import decode_source
from typing import Any

from autograder.base.decoding import decode
from autograder.base.records import SourceFile
from autograder.exercise.notebook_cells import in_format_4
from autograder.intake import size_limits
from autograder.intake.notebook_document import kept_cells
from autograder.intake.size_limits import MB, TooLarge, Unreadable
from autograder.source.cells import notebook_source

_OTHER_FORMATS = {
    b"%pdf-": "a PDF",
    b"{\\rtf": "rich text",
    b"pk\x03\x04": "a zip file or a Word document",
    b"<!doctype html": "a web page",
    b"<html": "a web page",
    b"version https://git-lfs": "a Git LFS pointer",
}
_OTHER_FORMAT = re.compile(rb"(?i)\s*(%b)" % b"|".join(map(re.escape, _OTHER_FORMATS)))
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
_NOTEBOOK_START = re.compile(r'\s*\{\s*"(?:cells|metadata|nbformat\w*|worksheets)"\s*:')


def read_module(stem: str, data: bytes) -> SourceFile:
    text = _text(data)
    if _NOTEBOOK_START.match(text):
        return read_notebook(stem, data)
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    text = text.replace("\n\ufeff", "\n")  # From files that were joined.
    if text and not text.strip("\0"):
        raise Unreadable("holds only NUL bytes, as after a failed copy")
    text = text.rstrip("\0\x1a")  # Padding, and the end-of-file mark of DOS.
    if len(_CONTROL.findall(text, 0, 1000)) > 10:  # A stray one is only a syntax error.
        raise Unreadable("is not a text file")
    # A class hands back the same given files many times over.
    return SourceFile(f"{stem}.py", sys.intern(text))


def read_notebook(stem: str, data: bytes) -> SourceFile:
    text = _text(data).rstrip("\0\x1a")
    try:
        kept = kept_cells(_stored_cells(in_format_4(json.loads(text, strict=False))))
    except json.JSONDecodeError as error:
        cause = f"its JSON breaks at line {error.lineno}" if text.strip() else "it is empty"
        raise Unreadable(f"is a damaged notebook ({cause})") from error
    except Exception as error:  # A wrong structure can fail in any way.
        raise Unreadable("is a damaged notebook (its cells cannot be found)") from error
    cells = [(number, cell["source"]) for number, cell in enumerate(kept, 1) if _is_work(cell)]
    if sum(len(source) for _, source in cells) > size_limits.MODULE_BYTES:
        raise TooLarge(f"has more code than the limit of {size_limits.MODULE_BYTES // MB} MB")
    return replace(notebook_source(f"{stem}.ipynb", cells), document=json.dumps({"cells": kept}))


def _text(data: bytes) -> str:
    if other := _OTHER_FORMAT.match(data, 0, 64):
        raise Unreadable(f"is {_OTHER_FORMATS[other[1].lower()]} under a Python file's name")
    # Decode as Python does, with any `# coding:` line. If that fails, decode as an editor would.
    with suppress(SyntaxError, UnicodeError, LookupError):
        if b"\0" not in data[:4]:
            text = decode_source(re.sub(rb"\r\r\n|\r\n?", b"\n", data))
            return text.encode().decode()  # Some codecs give what UTF-8 cannot hold.
    return decode(data)


def _stored_cells(document: dict[str, Any]) -> list[dict[str, Any]]:
    kinds = {cell.get("cell_type", "code") for cell in document["cells"]}
    if "code" not in kinds and kinds - {"markdown", "raw"}:
        raise ValueError("cells of unknown types")
    return list(document["cells"])


def _is_work(cell: dict[str, Any]) -> bool:
    """Whether it is a code cell other than one of nbgrader's test cells."""
    marks = cell["metadata"]["nbgrader"]
    return cell["cell_type"] == "code" and not (marks.get("grade") and not marks.get("solution"))
