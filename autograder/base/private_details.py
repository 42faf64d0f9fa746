"""Take out of a message what is about this machine, and not about the work."""

import re
import sys
from functools import cache
from pathlib import Path


def without_private_details(text: str) -> str:
    """Addresses differ from run to run, and the grader's folders are no business of a student's."""
    return _private_details().sub("", text)


@cache
def _private_details() -> re.Pattern[str]:
    installed = {sys.prefix, sys.base_prefix, str(Path(__file__).resolve().parents[2])}
    roots = [re.escape(each) for each in sorted(installed, key=len, reverse=True) if len(each) > 3]
    roots.append(r"""(?:[A-Z]:)?[/\\](?:[^\s'"()]*[/\\])?grade-\w{8}""")  # A scratch folder.
    folder = rf"""(?<![\w.])(?:{"|".join(roots)})(?:[^\s'"()]*[/\\]|(?=['"]))"""
    return re.compile(rf"(?<=\w) at 0x[0-9a-fA-F]+|{folder}")
