"""Every text that a student could get out of a file: in archives, notebooks and web pages too."""

import base64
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

_PACKED_ZIP = re.compile(r"UEsDB[A-Za-z0-9+/]+=*")


def texts_in(place: str, content: bytes) -> Iterator[tuple[str, str]]:
    """Each after the name of its place."""
    if content in _engine():
        return  # The grader was written without a look at this exercise.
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
        with suppress(ValueError, RecursionError):  # Unless it is no notebook.
            text = "\n".join(_strings(json.loads(text)))
    for packed in _PACKED_ZIP.findall(text):
        with suppress(ValueError):
            yield from texts_in(place, base64.b64decode(packed))
    yield place, (text := _PACKED_ZIP.sub("", text))
    if "</span>" in text or "</pre>" in text:  # Such as a notebook that was saved as a web page.
        yield place, html.unescape(re.sub(r"</?\w[^<>]*>", "", text))


@cache
def _engine() -> set[bytes]:
    return {source for _, source in engine_files()}


def _strings(value: object) -> Iterator[str]:
    """Of all cells, outputs and metadata. A notebook keeps a text as a list of its lines."""
    if isinstance(value, dict):
        yield from ["hidden: true"] * (value.get("hidden") is True and "code" in value)
        yield from (text for each in value.values() for text in _strings(each))
    elif isinstance(value, list) and not all(isinstance(each, str) for each in value):
        yield from (text for each in value for text in _strings(each))
    elif isinstance(value, list | str):
        yield "".join(value)
