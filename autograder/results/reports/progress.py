"""A bar in the terminal while a class is being graded."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from autograder.base.console import Console


@contextmanager
def progress(total: int) -> Iterator[Callable[[], object]]:
    """Give a function to call after each submission. Fewer than two get no bar."""
    if total < 2 or Console(sys.stderr).is_plain:
        yield lambda: None
        return
    from tqdm import tqdm

    shown = "Grading {bar:40} {n}/{total} {remaining}"
    with tqdm(total=total, leave=False, mininterval=0, miniters=1, bar_format=shown) as bar:
        yield bar.update
