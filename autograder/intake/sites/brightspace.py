"""Brightspace: `<id>-<id> - [<number>] <name> - <time>`, as a folder or before each file's name."""

import re
from dataclasses import replace

from autograder.base.records import Origin
from autograder.base.written_times import iso_time
from autograder.intake.clutter import SITE_FILE
from autograder.intake.handins import FoundClass, HandIn
from autograder.intake.items import Item

_NAME = re.compile(
    r"(?P<prefix>(?P<user>[0-9]+)-[0-9]+ - "
    r"(?P<label>(?:(?P<number>[A-Za-z]{0,4}[0-9][-0-9A-Za-z]+)(?: - | )(?!- ))?(?P<name>.+?)) ?- "
    r"(?P<time>(?:(?!- ).){0,30}?20[0-9]{2}(?:(?! - ).)*))(?: - (?P<original>.+))?"
)


def read(items: list[Item]) -> FoundClass | None:
    uploads: dict[str, HandIn] = {}
    for item in items:
        if parts := _NAME.fullmatch(item.name):
            upload = uploads.get(parts["prefix"]) or _attempt(parts)
            own = replace(item, name=parts["original"] or "")
            uploads[parts["prefix"]] = replace(upload, items=(*upload.items, own))
    comments = {item.path: SITE_FILE for item in items if item.name == "index.html"}
    return FoundClass([*uploads.values()], comments, "a Brightspace download") if uploads else None


def _attempt(parts: re.Match[str]) -> HandIn:
    user, prefix = parts["user"], parts["prefix"]
    time, number = iso_time(parts["time"]), parts["number"] or ""
    origin = Origin("brightspace", user, attempt=time, prefix=prefix, student_number=number)
    return HandIn(parts["name"], (), user, prefix, origin, label=parts["label"], person=(user,))
