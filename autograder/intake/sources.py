"""The bytes of a module or a notebook as a `SourceFile`."""

import json
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import decode_source
from typing import Any

from autograder.base.decoding import decode
from autograder.base.records import SourceFile
from autograder.intake import size_limits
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
        cells = list(_code_cells(json.loads(text, strict=False)))
    except json.JSONDecodeError as error:
        cause = f"its JSON breaks at line {error.lineno}" if text.strip() else "it is empty"
        raise Unreadable(f"is a damaged notebook ({cause})") from error
    except Exception as error:  # nbformat takes the structure for granted, and fails anyhow.
        raise Unreadable("is a damaged notebook (its cells cannot be found)") from error
    if sum(len(source) for _, source in cells) > size_limits.MODULE_BYTES:
        raise TooLarge(f"has more code than the limit of {size_limits.MODULE_BYTES // MB} MB")
    return notebook_source(f"{stem}.ipynb", cells)


def _text(data: bytes) -> str:
    if other := _OTHER_FORMAT.match(data, 0, 64):
        raise Unreadable(f"is {_OTHER_FORMATS[other[1].lower()]} under a Python file's name")
    # As Python reads it, `# coding:` line and all; what Python refuses, as an editor would.
    with suppress(SyntaxError, UnicodeError, LookupError):
        if b"\0" not in data[:4]:
            if b"\r" not in data and b"coding" not in data:  # The same, ten times as fast.
                return data.decode().removeprefix("\ufeff")
            text = decode_source(re.sub(rb"\r\r\n|\r\n?", b"\n", data))
            return text.encode().decode()  # Some codecs give what UTF-8 cannot hold.
    return decode(data)


def _code_cells(document: dict[str, Any]) -> Iterator[tuple[int, str]]:
    import nbformat

    # Validation is left out, and so is all that only validation needs.
    if "cells" in document:
        bare = [_bare(cell) for cell in document["cells"]]
        notebook = nbformat.v4.to_notebook_json({"metadata": {}, "cells": bare})  # type: ignore[no-untyped-call]
    else:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            old = nbformat.reader.reads(json.dumps(document))  # type: ignore[no-untyped-call]
            notebook = nbformat.convert(old, 4)  # type: ignore[no-untyped-call]
    kinds = {cell.cell_type for cell in notebook.cells}
    if "code" not in kinds and kinds - {"markdown", "raw"}:
        raise ValueError("cells of unknown types")
    for number, cell in enumerate(notebook.cells, 1):
        marks = cell.metadata.get("nbgrader") or {}
        if cell.cell_type == "code" and not (marks.get("grade") and not marks.get("solution")):
            yield number, cell.source.encode("utf-8", "replace").decode()


def _bare(cell: dict[str, Any]) -> dict[str, Any]:
    metadata = cell.get("metadata")
    marks = metadata.get("nbgrader") if isinstance(metadata, dict) else None
    return {
        "cell_type": cell.get("cell_type", "code"),
        "source": cell.get("source") or "",
        "metadata": {"nbgrader": marks if isinstance(marks, dict) else {}},
    }
