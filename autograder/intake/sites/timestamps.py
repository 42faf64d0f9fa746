"""The times that Gradescope and nbgrader write."""

import re

_TIME = re.compile(r"(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d:\d\d)(?:\.\d+)? ?(Z|UTC|[+-]\d\d:\d\d)?")


def iso_time(text: str) -> str:
    """`2026-03-09 21:14:05.123456 UTC` in ISO 8601; empty if it is no such time."""
    parts = _TIME.match(text.strip())
    if not parts:
        return ""
    date, clock, zone = parts.groups("")
    return f"{date}T{clock}{'+00:00' if zone in ('Z', 'UTC') else zone}"
