"""What `autograder.testing` offers for calling a function and comparing its answers."""

import copy
import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Any

from autograder.execution.runner import (
    Batch,
    Call,
    CallTable,
    ChangedArgument,
    FunctionHandle,
    Mismatch,
    Name,
    Raised,
    ScriptRun,
    Stopped,
    active_student,
    remote_part,
    show,
    target_of,
)
from autograder.judging.scripts.script_helper import run_script
from autograder.judging.shuffles import is_well_mixed
from autograder.judging.structure import (
    assert_adds_up_by_fold,
    assert_fold,
    assert_made_by,
    replaced,
)

__all__ = [
    "Call",
    "assert_adds_up_by_fold",
    "assert_fold",
    "assert_made_by",
    "check_all",
    "fresh_process",
    "is_started",
    "is_well_mixed",
    "one_of",
    "printed",
    "raises",
    "replaced",
    "result",
    "run_all",
    "run_script",
    "ScriptRun",
    "sequence",
    "show",
    "table",
    "works",
]

Function = Callable[..., Any]


def table(inputs: Iterable[Any], expected: Function, *, spread: bool = False) -> CallTable:
    """Pair each input with `expected(input)`. Build it once, smallest input first.

    With `spread`, each input is a tuple of arguments.
    """
    calls = [tuple(each) if spread else (each,) for each in inputs]
    return CallTable(calls, [expected(*copy.deepcopy(arguments)) for arguments in calls])


def check_all(
    function: Function, cases: CallTable, *, may_change: bool = False, curried: bool = False
) -> None:
    """Fail on the first case that gives another value, or that changes its argument.

    `function` may be a `functools.partial` of the student's function. With `curried`, it is called
    with just those arguments for each case, and the function that comes back gets the case's.
    """
    if not curried:
        _check(_batches(function, cases), cases, may_change)
    elif not works(lambda: _check_curried_in_bulk(function, cases, may_change)):
        # Go one by one, so that the first wrong case is found even if a later one hangs.
        for call, expected in zip(cases.calls, cases.expected, strict=True):
            check_all(function(), CallTable([call], [expected]), may_change=may_change)


def _check_curried_in_bulk(maker: Function, cases: CallTable, may_change: bool) -> bool:
    if not ((remote := remote_part(maker)) and isinstance(made := maker(), FunctionHandle)):
        return False
    _check(active_student().call_many(made, (), cases, maker=remote), cases, may_change)
    return True


def _check(batches: Iterable[Batch], cases: CallTable, may_change: bool) -> None:
    for batch in batches:
        wanted = cases.expected[batch.start : batch.start + len(batch.results)]
        if wanted == batch.results and (may_change or not batch.has_changes):
            continue
        for index, (actual, expected) in enumerate(zip(batch.results, wanted, strict=True)):
            if expected != actual:
                raise Mismatch(actual, expected, batch.call(index))
            if batch.has_changes and not may_change and batch.call(index).changed:
                raise ChangedArgument(batch.call(index))


def run_all(function: Function, calls: Iterable[tuple[Any, ...]]) -> list[Call]:
    """Call a function with each tuple of arguments, in one batch. The originals stay as they are.

    Each `Call` has the `result`, the `printed` text, the `arguments` as the call left them,
    and its own `text`, such as `f([1, 2])`. If a call raises, so does the batch; but one that has
    printed something may end with `sys.exit()`.
    """
    table_of_calls = CallTable(list(calls), [])
    made = [call for batch in _batches(function, table_of_calls) for call in batch.calls()]
    if remote_part(function):
        active_student().forget_calls()  # A failed assertion may be about any of them.
    return made


def _batches(function: Function, cases: CallTable) -> Iterator[Batch]:
    if remote := remote_part(function):
        yield from active_student().call_many(*remote, cases)
        return
    for start, before in enumerate(cases.calls):
        batch = Batch(getattr(function, "__name__", "f"), (), [before], start)
        arguments = copy.deepcopy(before)
        with redirect_stdout(io.StringIO()) as output:
            batch.results.append(_call_that_may_exit(function, arguments, output))
        batch.has_changes = arguments != before
        batch.call(0).printed = output.getvalue()
        batch.call(0).changed = arguments if batch.has_changes else None
        yield batch


def printed(function: Function, *arguments: Any) -> str:
    """What one call prints. It may end with `sys.exit()`, once it has printed something."""
    with redirect_stdout(io.StringIO()) as output:
        _call_that_may_exit(function, arguments, output)
    return output.getvalue()


def _call_that_may_exit(function: Function, arguments: Iterable[Any], output: io.StringIO) -> Any:
    try:
        return function(*arguments)
    except SystemExit:
        if not output.getvalue():
            raise


def works(check: Callable[[], object]) -> bool:
    """Whether `check()` ends without an error, a hang or a crash, and does not return False."""
    try:
        return check() is not False
    except (Exception, SystemExit, Raised, Stopped):
        return False


def raises(kind: type[BaseException], function: Function, *arguments: Any) -> bool:
    try:
        function(*arguments)
    except (Exception, SystemExit) as error:
        return isinstance(error, kind)
    return False


def result(function: Function, *arguments: Any) -> Any:
    """What a call returns, or None if it raises."""
    try:
        return function(*arguments)
    except (Exception, SystemExit):
        return None


def is_started(function: Function) -> bool:
    """Whether the student has put anything in place of this function's or class's stub."""
    if not isinstance(function, Name):
        return True
    return active_student().program.is_started(target_of(function))


def fresh_process() -> bool:
    """Restart the student's code for the next call. Under plain pytest it only returns False."""
    try:
        active_student().restart()
    except LookupError:
        return False
    return True


@dataclass(frozen=True, eq=False, repr=False)
class _Expectation:
    shown: tuple[Any, ...]
    accepts: Callable[[Any], bool]

    def __eq__(self, other: object) -> bool:
        return self.accepts(other)

    def __repr__(self) -> str:
        return " or ".join(map(repr, self.shown))


def one_of(*values: Any) -> Any:
    """An expected value that equals each of `values`."""
    distinct = tuple(value for index, value in enumerate(values) if value not in values[:index])
    return distinct[0] if len(distinct) == 1 else _Expectation(distinct, distinct.__contains__)


def sequence(items: Iterable[Any], *, any_order: bool = False) -> Any:
    """An expected value that equals a list or a tuple of these items."""
    wanted = list(items)
    arrange: Function = Counter if any_order else list

    def accepts(other: object) -> bool:
        return isinstance(other, list | tuple) and works(lambda: arrange(other) == arrange(wanted))

    return _Expectation((wanted,), accepts)
