"""Small helpers for wording messages."""

import difflib
from collections.abc import Iterable


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def number(points: float) -> str:
    """Points as people write them: 2, 2.5, 1.67."""
    return f"{points:.2f}".rstrip("0").rstrip(".")


def in_points(points: float) -> str:
    return f"{number(points)} point{'' if points == 1 else 's'}"


def out_of(points: float, possible: float) -> str:
    return f"{number(points)} of {in_points(possible)}"


def listing(names: Iterable[str]) -> str:
    every = list(names)
    return (
        ", ".join(every) if len(every) <= 4 else f"{', '.join(every[:3])} and {len(every) - 3} more"
    )


def cut_short(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def suggestion(word: str, choices: Iterable[str]) -> str:
    near = difflib.get_close_matches(word, list(choices), n=1)
    return f" (did you mean `{near[0]}`?)" if near else ""
