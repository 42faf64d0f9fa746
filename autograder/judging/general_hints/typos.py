"""Tell a misspelling from another name that merely looks alike."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher


def intended_name(written: str, names: Iterable[str]) -> str:
    """The name that `written` is a misspelling of. Empty unless there is exactly one."""
    near = [name for name in set(names) if name != written and is_typo(written, name)]
    return near[0] if len(near) == 1 else ""


def is_typo(one: str, other: str) -> bool:
    a, b = (name.replace("_", "").lower() for name in (one, other))
    if a == b:
        return len(a) > 1
    # `row1` is not `row2`, `get_x` is not `get_y`, and `unsorted` is not `sorted`.
    stems = [re.sub(r"\d+|_[a-zA-Z]$", "", name) for name in (one, other)]
    shorter, longer = sorted((len(a), len(b)))
    if stems[0] == stems[1] or a[:1] != b[:1] or shorter < 3 or longer - shorter > 2:
        return False
    shared = sum(block.size for block in SequenceMatcher(None, a, b).get_matching_blocks())
    unmatched = len(a) + len(b) - 2 * shared
    return sorted(a) == sorted(b) and unmatched <= 2 or unmatched <= (2 if shorter >= 5 else 1)
