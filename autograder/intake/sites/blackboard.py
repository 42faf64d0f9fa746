"""Blackboard: `<assignment>_<username>_attempt_<time>_<original name>`, and a receipt each."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass, field, replace

from autograder.base.decoding import decode
from autograder.base.records import Origin
from autograder.intake import size_limits
from autograder.intake.clutter import SITE_FILE
from autograder.intake.handins import FoundClass, HandIn
from autograder.intake.items import File, Item, tidy
from autograder.intake.sites.timestamps import time_and_zone
from autograder.intake.size_limits import Unreadable

# `attempt` may be translated.
_NAME = re.compile(
    r"(?P<prefix>(?P<owner>.+?_.+?)_[^\W\d_]+_(?P<time>[0-9]{4}(?:-[0-9]{2}){5}))"
    r"(?:_(?P<original>.+)|\.txt)"
)
_PERSON = re.compile(r"[^:]*:(?P<name>.*)\((?P<username>[^()]+)\)\s*")
_RECEIPT_TIME = re.compile(
    r"(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2}).*\s(?P<zone>[A-Z]{3,5}(?:[+-][0-9:]+)?)\Z"
)


@dataclass(slots=True)
class _Attempt:
    prefix: str = ""
    receipt: list[str] = field(default_factory=list)
    uploads: list[tuple[str, Item]] = field(default_factory=list)


def read(items: list[Item]) -> FoundClass | None:
    owners: dict[str, dict[str, _Attempt]] = defaultdict(lambda: defaultdict(_Attempt))
    receipts = {}
    for item in items:
        if not (parts := _NAME.fullmatch(item.name)):
            continue
        attempt = owners[parts["owner"]][parts["time"]]
        attempt.prefix = parts["prefix"]
        if parts["original"]:
            attempt.uploads.append((parts["original"], item))
        elif isinstance(item, File):
            attempt.receipt, receipts[item.path] = _lines(item), SITE_FILE
    if not owners:
        return None
    people = {owner: _person(owner, attempts) for owner, attempts in owners.items()}
    known = [owner.removesuffix(person[1]) for owner, person in people.items() if person]
    # The assignment and the username may both hold `_`. Without a receipt, compare all the names.
    shared = os.path.commonprefix(known or list(owners)).rpartition("_")[0]
    hand_ins = []
    for owner, attempts in owners.items():
        is_shared = shared and owner.startswith(f"{shared}_")
        guess = owner[len(shared) + 1 :] if is_shared else owner.rpartition("_")[2]
        name, username = people[owner] or (guess, guess)
        origin = Origin("blackboard", username, assignment=owner.removesuffix(f"_{username}"))
        hand_ins += [_hand_in(name, origin, *each) for each in sorted(attempts.items())]
    return FoundClass(hand_ins, receipts, "a Blackboard download")


def _lines(receipt: File) -> list[str]:
    try:
        return decode(receipt.read(size_limits.MODULE_BYTES)).splitlines()
    except Unreadable:
        return []


def _person(owner: str, attempts: dict[str, _Attempt]) -> tuple[str, str] | None:
    """The name and username in a receipt's first line: `Name: Inés Núñez (inunez)`."""
    for attempt in attempts.values():
        line = attempt.receipt and _PERSON.fullmatch(tidy(attempt.receipt[0][:500]))
        if line and owner.endswith(f"_{line['username']}"):
            return line["name"].strip() or line["username"], line["username"]
    return None


def _hand_in(name: str, origin: Origin, time: str, attempt: _Attempt) -> HandIn:
    # The receipt gives each file's own name on the line above its name in the download.
    values = [tidy(line.partition(":")[2].strip()) for line in attempt.receipt]
    own_names = dict(zip(values[1:], values, strict=False))
    items = [
        replace(item, name=re.split(r"[/\\]", own_names.get(item.name, ""))[-1] or original)
        for original, item in attempt.uploads
    ]
    clock = time[11:].replace("-", ":")
    when, zone = time_and_zone(f"{time[:10]} {clock} {_zone(attempt.receipt, clock)}")
    return HandIn(
        student=name,
        items=tuple(items),
        key=origin.site_id if origin.site_id != name else "",
        place=origin.assignment,
        person=(origin.assignment, origin.site_id),
        origin=replace(origin, attempt=when, prefix=attempt.prefix, zone=zone),
    )


def _zone(receipt: list[str], clock: str) -> str:
    """The zone that ends the receipt's date, if that shows the same time as the file's name."""
    for line in receipt[1:6]:
        if (parts := _RECEIPT_TIME.search(line[:500].rstrip())) and (
            (int(parts["hour"]) - int(clock[:2])) % 12 == 0 and parts["minute"] == clock[3:5]
        ):
            return parts["zone"]
    return ""
