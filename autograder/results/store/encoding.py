"""Records as JSON and back, by their type hints.

A field that is added to a stored record needs a default. To rename or remove one, raise
`SCHEMA_VERSION` in `database.py`, and convert the older rows there.
"""

import json
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")


def encode(record: object) -> bytes:
    try:
        return msgspec.json.encode(record, enc_hook=str)
    except UnicodeEncodeError:  # Half of a surrogate pair, which only Python's own JSON takes.
        return json.dumps(msgspec.to_builtins(record, enc_hook=str)).encode()


def decode(content: bytes, kind: type[T]) -> T:
    """Raises `ValueError` or `msgspec.MsgspecError` if it is not of that kind."""
    try:
        return msgspec.json.decode(content, type=kind, dec_hook=_from_text)
    except msgspec.DecodeError:
        return msgspec.convert(json.loads(content), kind, str_keys=True, dec_hook=_from_text)


def _from_text(kind: type, text: Any) -> object:
    """A path, or a time zone."""
    return kind(text)
