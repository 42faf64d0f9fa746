"""Brightspace: `<id>-<id> - [<number>] <name> - <time>`, as a folder or before each file's name."""

import re
from collections import defaultdict
from dataclasses import replace

from autograder.base.records import Origin
from autograder.base.written_times import iso_time
from autograder.intake.handins import Class, HandIn
from autograder.intake.items import Item
from autograder.intake.sites.attempts import latest

_NAME = re.compile(
    r"(?P<prefix>(?P<user>[0-9]+)-[0-9]+ - "
    r"(?P<label>(?:(?P<number>[A-Za-z]{0,4}[0-9][-0-9A-Za-z]+)(?: - | )(?!- ))?(?P<name>.+?)) ?- "
    r"(?P<time>(?:(?!- ).){0,30}?20[0-9]{2}(?:(?! - ).)*))(?: - (?P<original>.+))?"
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
    time, number = iso_time(parts["time"]), parts["number"] or ""
    origin = Origin("brightspace", user, attempt=time, prefix=prefix, student_number=number)
    return HandIn(parts["name"], (), key=user, place=prefix, origin=origin, label=parts["label"])
