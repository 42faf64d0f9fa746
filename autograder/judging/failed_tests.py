"""Turn a test's failed assertion into a `Mismatch` or a worded error, whichever way it ran."""

import re
import traceback
from collections.abc import Sequence
from contextlib import suppress

from autograder.execution.runner import (
    Call,
    FailedCheck,
    Handle,
    Mismatch,
    Raised,
    Stopped,
    quotable,
    read_failed_check,
    reference_stands_in,
    show,
)
from autograder.judging.failure_record import check_named
from autograder.judging.messages import told


def explained(error: BaseException, recent: Sequence[Call], test: str) -> BaseException:
    """For a test that ran apart. `recent` are its last calls."""
    if type(error).__name__ not in ("AssertionError", "Failed", "Mismatch", "Unequal"):
        return error
    failed = read_failed_check(error, recent)
    if all(isinstance(each, Handle) for each in failed.compared or ()):
        with suppress(Exception, Raised, Stopped):
            repr(failed.compared)  # Each handle keeps its `repr`, for the message.
    return as_failure(failed, test, is_vetted=_is_vetted(failed.words, error))


def _is_vetted(words: str, error: BaseException) -> bool:
    """Whether the suite's message is safe to show: it holds no values, or used `show` on them."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)][-2:]
    constants = (each for frame in frames for each in frame.f_code.co_consts)
    is_constant = any(words in getattr(each, "co_consts", [each]) for each in constants)
    return is_constant or any("show" in each.f_globals for each in frames)


def as_failure(failed: FailedCheck, test: str, *, is_vetted: bool) -> AssertionError:
    call, check = failed.call, check_named(test)
    words = failed.words if is_vetted else quotable(failed.words)
    mismatch = Mismatch(*failed.compared, call) if failed.compared else None
    if mismatch and not words:
        return mismatch
    if failed.unraised:
        alone = f"In {check}: no error was raised, expected {failed.unraised}"
        words = f"DID NOT RAISE {failed.unraised}" if call else alone
    elif detail := "" if reference_stands_in() else failed.detail:
        words = f"{told(call, after=True) if call else f'In {check}'}: {detail}"
        if call and not call.error_name and re.match(r"\w+Error: ", detail):  # The test crashed.
            words = f"{told(call)} returned {show(call.result)}, and the test raised {detail}"
    elif call and call.error_name and not words:  # The test caught it, and failed later.
        words = f"{told(call)} raised {call.error_name}, and {check} failed"
    failure = AssertionError(words) if words else AssertionError()
    failure.__context__, vars(failure)["call"] = mismatch, call
    return failure
