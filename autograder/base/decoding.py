"""Bytes to text, for files as editors and spreadsheets save them."""

_ENCODINGS = ("ascii", "utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be", "cp1252")


def encoding_of(data: bytes) -> str:
    """A codec that leaves any BOM in the text. The fallback is Latin-1, which keeps every byte."""
    import chardet  # Slow to load, and plain source files do without it.

    found = chardet.detect(
        data, include_encodings=_ENCODINGS, no_match_encoding=None, max_bytes=len(data) or 1
    )
    return found["encoding"] or "latin-1"


def decode(data: bytes) -> str:
    return data.decode(encoding_of(data), "replace").removeprefix("\ufeff")
