"""Remove memory addresses and the grader's own folders from a message."""

import os
import re
import sys
from functools import cache
from pathlib import Path


def without_private_details(text: str) -> str:
    """Addresses differ from run to run, and students should not see the instructor's paths."""
    return _private_details().sub("", text)


@cache
def _private_details() -> re.Pattern[str]:
    installed = {sys.prefix, sys.base_prefix, str(Path(__file__).resolve().parents[2])}
    # Under `/usr`, remove only Python's own folders: a task may well be about `/usr/bin`.
    roots = [
        re.escape(each) + r"/lib\w*/python" * (each in ("/usr", "/usr/local"))
        for each in sorted(installed, key=len, reverse=True)
        if len(each) > 3
    ]
    slash = r"[/\\]" if os.name == "nt" else "/"  # Elsewhere a backslash starts an escape.
    roots.append(rf"""(?:[A-Z]:)?{slash}(?:[^\s'"()]*{slash})?grade-\w{{8}}""")  # A scratch folder.
    folder = rf"""(?<![\w.])(?:{"|".join(roots)})(?:[^\s'"()]*{slash}|(?=['"]))"""
    return re.compile(rf"(?<=\S) at 0x[0-9a-fA-F]+|(?<=<)stand_in_|{folder}")
