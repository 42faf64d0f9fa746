"""Every text that a student could get out of a file: in archives, notebooks and web pages too."""

import gzip
import html
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from autograder.delivery.handout.engine import engine_files

_PACKED_ZIP = re.compile(r"UEsDB[A-Za-z0-9+/]+=*")  # A notebook's copy of `self-check.dat`.


def texts_in(place: str, content: bytes) -> Iterator[tuple[str, str]]:
    """Each text, with a name for where it was found."""
    if content in _engine():
        return  # One of the grader's own files, which cannot hold this exercise's answers.
    with suppress(zipfile.BadZipFile, RuntimeError, OSError, EOFError, zlib.error):
        if content.startswith(b"\x1f\x8b"):
            yield from texts_in(place, gzip.decompress(content))
            return
        if content.startswith(b"PK"):
            archive = zipfile.ZipFile(io.BytesIO(content))
            for name in archive.namelist():
                yield from texts_in(f"{name} in {place}", archive.read(name))
            return
    text = content.decode(json.detect_encoding(content), "replace")  # Enough to find code.
    if '"cells"' in text or '"worksheets"' in text:
        with suppress(ValueError, RecursionError):  # It may not be a notebook after all.
            text = "\n".join(_strings(json.loads(text)))
    yield place, (text := _PACKED_ZIP.sub("", text))
    if "</span>" in text or "</pre>" in text:  # Such as a notebook that was saved as a web page.
        yield place, html.unescape(re.sub(r"</?\w[^<>]*>", "", text))


@cache
def _engine() -> set[bytes]:
    return {source for _, source in engine_files()}


def _strings(value: object) -> Iterator[str]:
    """Every string in a notebook's JSON. A list of lines is joined into one string."""
    if isinstance(value, dict):
        yield from ["hidden: true"] * (value.get("hidden") is True and "code" in value)
        yield from (text for each in value.values() for text in _strings(each))
    elif isinstance(value, list) and not all(isinstance(each, str) for each in value):
        yield from (text for each in value for text in _strings(each))
    elif isinstance(value, list | str):
        yield "".join(value)
