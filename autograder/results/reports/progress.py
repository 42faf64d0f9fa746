"""A bar in the terminal while a class is being graded."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from autograder.base.console import Console


@contextmanager
def progress() -> Iterator[Callable[[int, int], None]]:
    """Yields a function to call with the number done and the total. One submission gets no bar."""
    with ExitStack() as stack:
        bar = None

        def show(done: int, total: int) -> None:
            nonlocal bar
            if bar is not None:
                bar.update()
            elif total > 1 and not Console(sys.stderr).is_plain:
                from tqdm import tqdm

                shown = "Grading {bar:40} {n}/{total} {remaining}"
                bar = tqdm(total=total, leave=False, mininterval=0, miniters=1, bar_format=shown)
                stack.callback(bar.close)

        yield show
