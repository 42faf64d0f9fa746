"""Compare people's names and ids, ignoring letter case, accents and punctuation."""

import re
import unicodedata
from functools import lru_cache

# These letters have no accent that Unicode could take off.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


def words(name: str) -> list[str]:
    """A name's words as they are spelled, without the punctuation between them."""
    letters = unicodedata.normalize("NFC", re.sub("['’]", "", name))
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in letters).split()


def folded_words(name: str) -> list[str]:
    """A name's words without letter case and accents."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold()))
    return words(bare.translate(_PLAIN_LETTERS))


@lru_cache(maxsize=1024)
def squashed(name: str) -> str:
    return "".join(folded_words(name))


def rotations(parts: list[str]) -> list[str]:
    """The words run together, starting at each in turn: `adaexample` and `exampleada`."""
    return ["".join(parts[at:] + parts[:at]) for at in range(len(parts))]


def plain_id(text: str) -> str:
    """An id without letter case, or as a spreadsheet saves a number: `0042` and `42.0` are 42."""
    text = unicodedata.normalize("NFC", text.strip().casefold())
    number = re.fullmatch(r"([0-9]+)(?:[.,]0+)?", text)
    return (number[1].lstrip("0") or "0") if number else text
