"""Bytes to text, for files as editors and spreadsheets save them."""

import codecs
import json

# Python's own `utf-16` and `utf-32` write little-endian, whichever order they read.
_BIG_ENDIAN = {"utf_16_be_sig": codecs.BOM_UTF16_BE, "utf_32_be_sig": codecs.BOM_UTF32_BE}


def decode(data: bytes) -> tuple[str, str]:
    """The text without its BOM, and a codec that writes the same bytes back, BOM included.

    What is not Unicode is taken as Windows-1252. This never fails.
    """
    big_endian = [codec for codec, bom in _BIG_ENDIAN.items() if data.startswith(bom)]
    for codec in (*big_endian, json.detect_encoding(data), "cp1252"):
        try:
            return data.decode(codec), codec
        except UnicodeDecodeError:
            continue
    return data.decode("latin-1"), "latin-1"


def _find_codec(name: str) -> codecs.CodecInfo | None:
    if name not in _BIG_ENDIAN:
        return None
    bom, plain = _BIG_ENDIAN[name], codecs.lookup(name.removesuffix("_sig"))
    return codecs.CodecInfo(
        lambda text, errors="strict": (bom + plain.encode(text, errors)[0], len(text)),
        lambda data, errors="strict": (plain.decode(bytes(data)[len(bom) :], errors)[0], len(data)),
        name=name,
    )


codecs.register(_find_codec)
