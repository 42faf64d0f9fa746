"""Ids that are unique, stay the same from run to run, and are safe as file names."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from autograder.intake.handins import HandIn

_RESERVED_ON_WINDOWS = re.compile(r"(?:con|prn|aux|nul|(?:com|lpt)[\d¹²³])(?:\.|\Z)", re.IGNORECASE)
_LONGEST_PART = 80  # In bytes.


def unique_ids(hand_ins: Sequence[HandIn], earlier_ids: Mapping[str, str]) -> list[str]:
    """Each id is the name, plus the site's number. Equal ids get a short hash of their place."""
    wanted = list(_wanted_ids(hand_ins, earlier_ids))
    claims = Counter(map(_folded, wanted))
    taken: set[str] = set()
    ids = []
    for name, hand_in in zip(wanted, hand_ins, strict=True):
        # The folder `ada` keeps its id when `Ada` or `ada.zip` joins the class.
        is_free = claims[_folded(name)] == 1 or hand_in.place == _folded(name)
        unique, mark = name, hand_in.place
        while not is_free or _folded(unique) in taken:
            mark = hashlib.sha256(mark.encode()).hexdigest()
            unique = f"{name}-{mark[:6]}"
            is_free = _folded(unique) not in claims
        taken.add(_folded(unique))
        ids.append(unique)
    return ids


def _wanted_ids(hand_ins: Sequence[HandIn], earlier_ids: Mapping[str, str]) -> Iterator[str]:
    """A student whose name changes keeps their id. `earlier_ids` has keys like "canvas 4101"."""
    ids = [
        (
            each.origin.site,
            earlier_ids.get(f"{each.origin.site} {each.origin.site_id}"),
            _safe(each.label or each.student) + (f"-{_safe(each.key)}" if each.key else ""),
        )
        for each in hand_ins
    ]
    # Moodle's numbers belong to one assignment. If most have new names, this is another one.
    unchanged = [old == new for site, old, new in ids if site == "moodle" and old]
    is_same_assignment = 2 * sum(unchanged) >= len(unchanged)
    return (
        old if old and (site != "moodle" or is_same_assignment) else new for site, old, new in ids
    )


def _safe(text: str) -> str:
    kept = (
        each if unicodedata.category(each)[0] in "LMN" or each in "_-." else " " for each in text
    )
    name = "_".join("".join(kept).split()).encode()[:_LONGEST_PART].decode(errors="ignore")
    name = name.strip(".-") or "submission"
    return f"_{name}" if _RESERVED_ON_WINDOWS.match(name) else name


def _folded(name: str) -> str:
    """A name as a file system that ignores case and Unicode form compares it."""
    return unicodedata.normalize("NFKC", name.upper().casefold())
