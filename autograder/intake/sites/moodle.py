"""Moodle: `<name>_<number>_assignsubmission_file`, as a folder or before each file's name."""

import re
from collections import defaultdict
from dataclasses import replace

from autograder.base.records import Origin
from autograder.intake.handins import FoundClass, HandIn
from autograder.intake.items import Item

_NAME = re.compile(
    r"(?P<prefix>(?P<name>.+?)(?:_(?P<number>[0-9]+))?_assignsubmission_(?P<plugin>[a-z]+)_?)"
    r"(?P<original>.*)"
)
# With a hyphen it may be an older site's `Team Otter-Tomi Okafor`, where the number is Tomi's.
_GROUP = re.compile(r"(?:team|group|groupe|gruppe|grupo|gruppo|groep)(?: [^-]+|\d+)", re.IGNORECASE)


def read(items: list[Item]) -> FoundClass | None:
    uploads: dict[tuple[str, str], list[tuple[re.Match[str], Item]]] = defaultdict(list)
    for item in items:
        if parts := _NAME.fullmatch(item.name):
            uploads[parts["name"], parts["number"] or ""].append((parts, item))
    hand_ins = [_hand_in(name, number, own) for (name, number), own in uploads.items()]
    return FoundClass(hand_ins, layout="a Moodle download") if hand_ins else None


def _hand_in(name: str, number: str, uploads: list[tuple[re.Match[str], Item]]) -> HandIn:
    prefix = min((parts["plugin"] != "file", parts["prefix"]) for parts, _ in uploads)[1]
    is_group = not number or _GROUP.fullmatch(name)
    return HandIn(
        student=name,
        items=tuple(replace(item, name=parts["original"]) for parts, item in uploads),
        key=number,
        person=(name, number),
        place=prefix,
        origin=Origin(
            "moodle", "" if is_group else number, group=name if is_group else "", prefix=prefix
        ),
    )
