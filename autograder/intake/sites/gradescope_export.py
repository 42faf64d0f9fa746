"""Gradescope: `submission_<number>` folders, and a YAML file that says whose they are."""

import re
from collections.abc import Iterator
from typing import Any

from autograder.base.decoding import decode
from autograder.base.records import Origin
from autograder.intake import size_limits
from autograder.intake.clutter import SITE_FILE
from autograder.intake.handins import FoundClass, HandIn
from autograder.intake.items import File, Item, tidy
from autograder.intake.sites.timestamps import time_and_zone
from autograder.intake.size_limits import Unreadable

_METADATA = "submission_metadata.yml"
_SUBMISSION = re.compile(r"submission_[0-9]+")
_USEFUL_DEPTH = 4  # Submission, field, submitter, field.


def read(items: list[Item]) -> FoundClass | None:
    index = next((item for item in items if item.name == _METADATA), None)
    if not isinstance(index, File):
        return None
    entries = _entries(index)
    uploads = {
        item.name: item
        for item in items
        if item.name in entries or _SUBMISSION.fullmatch(item.name)
    }
    if not uploads:
        return None
    hand_ins: list[HandIn] = []
    for name in sorted({*uploads, *entries}):
        own = (uploads[name],) if name in uploads else ()
        hand_ins += _hand_ins(name, own, entries.get(name, {}))
    return FoundClass(hand_ins, {index.path: SITE_FILE}, "a Gradescope export")


def _hand_ins(folder: str, items: tuple[Item, ...], entry: dict[str, Any]) -> Iterator[HandIn]:
    listed = entry.get(":submitters")
    submitters = [each for each in listed if isinstance(each, dict)] if type(listed) is list else []
    if not submitters:
        notes = (f"{_METADATA} does not say who handed this in.",)
        yield HandIn(folder, items, "", folder, Origin("gradescope"), notes, person=(folder,))
    names = [_text(each, ":name") or _text(each, ":email") or folder for each in submitters]
    time, zone = time_and_zone(_text(entry, ":created_at"))
    for name, submitter in zip(names, submitters, strict=True):
        origin = Origin(
            "gradescope",
            site_id=_text(submitter, ":sid"),
            email=_text(submitter, ":email"),
            group=", ".join(names) if len(names) > 1 else "",
            attempt=time,
            prefix=folder,
            zone=zone,
        )
        key = origin.site_id or origin.email.partition("@")[0]
        person = (name, origin.email or key or folder)
        yield HandIn(name, items, key, origin.email or folder, origin, person=person)


def _text(mapping: dict[str, Any], key: str) -> str:
    value = mapping.get(key)
    return tidy(value.strip()) if isinstance(value, str) and value not in ("null", "~") else ""


def _entries(index: File) -> dict[str, dict[str, Any]]:
    import yaml

    try:
        document = _top_levels(decode(index.read(size_limits.READ_BYTES)))
    except (Unreadable, yaml.YAMLError):
        return {}
    entries = document.items() if isinstance(document, dict) else ()
    return {tidy(name): entry for name, entry in entries if isinstance(entry, dict)}


def _top_levels(text: str) -> Any:
    """Not `yaml.load`: below these levels lies every test result of every attempt."""
    import yaml

    levels: list[list[Any]] = [[]]
    for event in yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
        if isinstance(event, yaml.CollectionStartEvent):
            levels.append([])
            if len(levels) > 100:
                return None
        elif isinstance(event, yaml.CollectionEndEvent):
            values = levels.pop()
            pairs = zip(map(str, values[::2]), values[1::2], strict=False)
            whole = dict(pairs) if isinstance(event, yaml.MappingEndEvent) else values
            levels[-1].append(whole if len(levels) <= _USEFUL_DEPTH else None)
        elif isinstance(event, yaml.NodeEvent):
            levels[-1].append(getattr(event, "value", None))
    return levels[0][0] if levels[0] else None
