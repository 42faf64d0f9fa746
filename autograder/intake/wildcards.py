"""Expand `*` and `?` in paths, which Windows shells leave to the program."""

import glob
import os
from collections.abc import Iterable
from pathlib import Path

from autograder.base.errors import UsageError


def expand_wildcards(paths: Iterable[Path]) -> list[Path]:
    """A path that exists as written is not treated as a pattern."""
    expanded = []
    for path in paths:
        if os.path.lexists(path) or not {"*", "?"} & set(str(path)):
            expanded.append(path)
        elif matches := glob.glob(str(path).replace("[", "[[]")):
            expanded += map(Path, sorted(matches))
        else:
            raise UsageError(f"Nothing matches {path}.")
    return expanded
