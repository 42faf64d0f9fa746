"""Brightspace: `<id>-<id> - [<number>] <name> - <time>`, as a folder or before each file's name."""

import re
from collections import defaultdict
from dataclasses import replace
from datetime import datetime

from autograder.base.records import Origin
from autograder.intake.handins import Class, HandIn
from autograder.intake.items import Item
from autograder.intake.sites.attempts import latest

_NAME = re.compile(
    r"(?P<prefix>(?P<user>[0-9]+)-[0-9]+ - "
    r"(?P<label>(?:(?P<number>[A-Za-z]{0,4}[0-9][-0-9A-Za-z]+)(?: - | )(?!- ))?(?P<name>.+?)) ?- "
    r"(?P<time>(?:(?!- ).){0,30}?20[0-9]{2}(?:(?! - ).)*))(?: - (?P<original>.+))?"
)
_CLOCK = re.compile(
    r"[ T](?P<hour>[0-9]{1,2})(?:[:_.h-]| h )?(?P<minute>[0-9]{2})(?:[:_.-](?P<second>[0-9]{2}))?"
    r"\s*(?:(?P<half>[ap])\.?\s?m\.?)?\Z",
    re.IGNORECASE,
)
# How the months start in English, French, Spanish, Portuguese, Dutch and German.
_MONTHS = (
    *("jan|ene", "f[eé][bv]", "m[aä]r|maa|mrt", "a[pvb]r", "ma[yi]|mei", "jun|juin", "jul|juil"),
    *("aug|ao[uû]|ago", "se[pt]", "o[cku]t", "nov", "d[eéi][cz]"),
)


def read(items: list[Item]) -> Class | None:
    users: dict[str, dict[str, HandIn]] = defaultdict(dict)
    strays = []
    for item in items:
        if parts := _NAME.fullmatch(item.name):
            attempts = users[parts["user"]]
            attempt = attempts.get(parts["prefix"]) or _attempt(parts)
            upload = replace(item, name=parts["original"] or "")
            attempts[parts["prefix"]] = replace(attempt, items=(*attempt.items, upload))
        elif item.name != "index.html":
            strays.append(item.name)
    hand_ins = [latest(list(attempts.values())) for attempts in users.values()]
    return Class(hand_ins, strays, "a Brightspace download") if hand_ins else None


def _attempt(parts: re.Match[str]) -> HandIn:
    user, prefix = parts["user"], parts["prefix"]
    time, number = _iso_time(parts["time"]), parts["number"] or ""
    origin = Origin("brightspace", user, attempt=time, prefix=prefix, student_number=number)
    return HandIn(parts["name"], (), key=user, place=prefix, origin=origin, label=parts["label"])


def _iso_time(text: str) -> str:
    """`Mar 9, 2026 914 PM` and the like; empty if the date could mean two days, or none."""
    clock = _CLOCK.search(text)
    if not clock:
        return ""
    date = text[: clock.start()].lower()
    numbers = [int(number) for number in re.findall(r"[0-9]+", date)]
    months = [month for month, start in enumerate(_MONTHS, 1) if re.search(rf"\b(?:{start})", date)]
    if len(months) == 1 and len(numbers) == 2:
        numbers = [max(numbers), months[0], min(numbers)]
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"] in "pP" else 0)
    try:
        year, month, day = numbers
        time = datetime(year, month, day, hour, int(clock["minute"]), int(clock["second"] or 0))
    except (ValueError, OverflowError):
        return ""
    return time.isoformat() if year >= 2000 else ""
