"""Takes the place of `base/decoding.py` in a handout, which has only the standard library."""

import json


def decode(data: bytes) -> str:
    return data.decode(json.detect_encoding(data), "backslashreplace")
