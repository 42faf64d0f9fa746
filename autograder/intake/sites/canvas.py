"""Canvas: `<name>[_LATE]_<user id>_<file id>_<original name>`, all in one folder."""

import re
from collections import defaultdict
from dataclasses import replace

from autograder.base.records import Origin
from autograder.intake.filenames import is_common
from autograder.intake.handins import Class, HandIn
from autograder.intake.items import File, Item

_UPLOAD = r"_(?:(?P<upload>[1-9][0-9]{0,18})_(?P<original>.+)|(?P<typed>(?:text|link)\.html))"
_ANONYMOUS = re.compile(rf"(?P<prefix>(?P<late>LATE_)?(?P<name>anon_[0-9A-Za-z]{{5}})){_UPLOAD}")
_NAMED = rf"(?P<prefix>(?P<name>[^ .A-Z]*?%s)(?P<late>_LATE|_late)?_(?P<user>[1-9][0-9]*)){_UPLOAD}"
# A group's name may end in a number, as in `team_1`, and a file's name may start with one.
_READINGS = (re.compile(_NAMED % ""), re.compile(_NAMED % "_[0-9]+"))


def read(items: list[Item]) -> Class | None:
    uploads: dict[str, list[tuple[re.Match[str], Item]]] = defaultdict(list)
    strays = []
    for item in items:
        if parts := _parse(item.name):
            uploads[parts.groupdict().get("user", parts["name"])].append((parts, item))
        else:
            strays.append(item.name)
    has_files = any(isinstance(item, File) for own in uploads.values() for _, item in own)
    if not has_files or not _is_canvas([[parts for parts, _ in own] for own in uploads.values()]):
        return None
    return Class([_hand_in(own) for own in uploads.values()], strays, "a Canvas download")


def _parse(name: str) -> re.Match[str] | None:
    """Of two readings, take the one whose ids are longer."""
    readings = [parts for pattern in _READINGS if (parts := pattern.fullmatch(name))]
    return _ANONYMOUS.fullmatch(name) or max(
        readings,
        key=lambda parts: min(len(parts["user"]), len(parts["upload"] or parts["user"]), 3),
        default=None,
    )


def _is_canvas(users: list[list[re.Match[str]]]) -> bool:
    """People, too, write names such as `task_2_1_parse.py` and `ada_2026_12_25.py`."""
    names = [{parts["name"] for parts in own} for own in users]
    if any(len(own) > 1 for own in names) and len(users) < 3:
        return False
    every_name = set().union(*names)
    has_long_id = any(len(parts["upload"] or parts["typed"]) > 2 for own in users for parts in own)
    return not all(map(is_common, every_name)) and (has_long_id or len(every_name) > 1)


def _hand_in(uploads: list[tuple[re.Match[str], Item]]) -> HandIn:
    last = max((parts for parts, _ in uploads), key=lambda parts: int(parts["upload"] or 0))
    user = last.groupdict().get("user", "")
    return HandIn(
        student=last["name"] or user,
        items=tuple(_restored(parts, item) for parts, item in uploads),
        key=user,
        place=last["prefix"],
        origin=Origin("canvas", user, late=bool(last["late"]), prefix=last["prefix"]),
    )


def _restored(parts: re.Match[str], item: Item) -> Item:
    item = replace(item, name=parts["original"] or parts["typed"])
    return replace(item, upload=int(parts["upload"] or 0)) if isinstance(item, File) else item
