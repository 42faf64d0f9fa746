"""A bar in the terminal while a class is being graded."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from autograder.base.console import Console


@contextmanager
def progress(total: int) -> Iterator[Callable[[], None]]:
    """Give a function to call after each submission. Fewer than two get no bar."""
    if total < 2 or Console(sys.stderr).is_plain:
        yield lambda: None
        return
    import rich.console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = ("Grading", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    console = rich.console.Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=total)
        yield lambda: bar.advance(task)
