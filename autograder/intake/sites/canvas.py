"""Canvas: `<name>[_LATE]_<user id>_<file id>_<original name>`, all in one folder."""

import math
import re
from collections import defaultdict
from dataclasses import replace

from autograder.base.records import Origin
from autograder.intake.filenames import is_generic
from autograder.intake.handins import FoundClass, HandIn
from autograder.intake.items import File, Item

_UPLOAD = r"_(?:(?P<upload>[1-9][0-9]{0,18})_(?P<original>.+)|(?P<typed>(?:text|link)\.html))"
_ANONYMOUS = re.compile(rf"(?P<prefix>(?P<late>LATE_)?(?P<name>anon_[0-9A-Za-z]{{5}})){_UPLOAD}")
_NAMED = rf"(?P<prefix>(?P<name>[^ .A-Z]*?%s)(?P<late>_LATE|_late)?_(?P<user>[1-9][0-9]*)){_UPLOAD}"
# A group's name may end in a number, as in `team_1`, and a file's name may start with one.
_READINGS = (re.compile(_NAMED % ""), re.compile(_NAMED % "_[0-9]+"))
_GROUP = re.compile(r".*(?:team|group|grup|groep|equip|pair|project|table|section)[a-z]{0,2}")


def read(items: list[Item]) -> FoundClass | None:
    uploads: dict[str, list[tuple[re.Match[str], Item]]] = defaultdict(list)
    for item, parts in zip(items, _parse([item.name for item in items]), strict=True):
        if parts:
            uploads[parts.groupdict().get("user", parts["name"])].append((parts, item))
    has_files = any(isinstance(item, File) for own in uploads.values() for _, item in own)
    if not has_files or not _is_canvas([[parts for parts, _ in own] for own in uploads.values()]):
        return None
    return FoundClass([_hand_in(own) for own in uploads.values()], layout="a Canvas download")


def _parse(names: list[str]) -> list[re.Match[str] | None]:
    """If a name can be split in two ways, choose the one that fits the rest of the download."""
    readings = [_readings(name) for name in names]
    sure = sorted(
        int(each[0]["upload"]) for each in readings if len(each) == 1 and each[0]["upload"]
    )
    numbers: dict[str, set[str]] = defaultdict(set)
    for first, _ in (each for each in readings if len(each) == 2):
        numbers[first["name"]].add(first["user"])

    def choose(person: re.Match[str], group: re.Match[str]) -> re.Match[str]:
        if _GROUP.fullmatch(person["name"]) or not group["upload"]:
            return group
        if sure:  # One assignment's file ids lie close together.
            usual = sure[len(sure) // 2]
            return min(person, group, key=lambda each: abs(math.log(int(each["upload"]) / usual)))
        is_numbered = len(person["user"]) == 1 or len(numbers[person["name"]]) > 1
        return group if is_numbered and len(person["user"]) < 3 else person

    return [choose(*each) if len(each) == 2 else next(iter(each), None) for each in readings]


def _readings(name: str) -> list[re.Match[str]]:
    if anonymous := _ANONYMOUS.fullmatch(name):
        return [anonymous]
    found = (pattern.fullmatch(name) for pattern in _READINGS)
    return list({parts["name"]: parts for parts in found if parts}.values())


def _is_canvas(users: list[list[re.Match[str]]]) -> bool:
    """People, too, write names such as `task_2_1_parse.py` and `ada_2026_12_25.py`."""
    names = [{parts["name"] for parts in own} for own in users]
    if any(len(own) > 1 for own in names) and len(users) < 3:
        return False
    every_name = set().union(*names)
    has_long_id = any(len(parts["upload"] or parts["typed"]) > 2 for own in users for parts in own)
    return not all(map(is_generic, every_name)) and (has_long_id or len(every_name) > 1)


def _hand_in(uploads: list[tuple[re.Match[str], Item]]) -> HandIn:
    last = max((parts for parts, _ in uploads), key=lambda parts: int(parts["upload"] or 0))
    user = last.groupdict().get("user", "")
    return HandIn(
        student=last["name"] or user,
        items=tuple(_restored(parts, item) for parts, item in uploads),
        key=user,
        person=(user or last["name"],),
        place=last["prefix"],
        origin=Origin(
            "canvas",
            user,
            late=bool(last["late"]),
            prefix=last["prefix"],
            upload=last.string if last["upload"] else "",
        ),
    )


def _restored(parts: re.Match[str], item: Item) -> Item:
    item = replace(item, name=parts["original"] or parts["typed"])
    return replace(item, upload=int(parts["upload"] or 0)) if isinstance(item, File) else item
