"""CellWatch a test cell, so that a message can name the call and the values behind its failure."""

import builtins
import traceback
from collections.abc import Collection
from types import FunctionType, MethodType
from typing import Any, cast

from autograder.execution.child.together.call_log import CallLog, LoggedCall, described_value
from autograder.execution.child.together.student_work import StudentWork
from autograder.execution.child.together.wildcards import Wildcards
from autograder.execution.protocol.failed_checks import expect, read_failed_check
from autograder.execution.protocol.plan import CALL_HOOK, EXPECT_HOOK, SEEN_HOOK
from autograder.execution.protocol.wire import Message


class CellWatch:
    """It is also what the call log asks about the student's work."""

    def __init__(self, own_paths: Collection[str], authors_paths: Collection[str]) -> None:
        self._own_paths = own_paths
        self.log = CallLog(cast(StudentWork, self), keeps=True)
        self.wildcards = Wildcards(authors_paths, keeps=True)
        hooks = {CALL_HOOK: self.log.watch, SEEN_HOOK: self.wildcards.seen, EXPECT_HOOK: expect}
        vars(builtins).update(hooks)

    def owns(self, value: Any) -> bool:
        function = value.__func__ if type(value) is MethodType else value
        return type(function) is FunctionType and function.__code__.co_filename in self._own_paths

    def renewed(self, function: Any) -> Any:
        return function

    def behind(self, error: BaseException) -> tuple[LoggedCall | None, Message]:
        """The call that a failure is about, and what is known of both."""
        call = next((each for each in self.log.calls if each.error is error), None)
        facts: Message = {"has_raised": call is not None}
        lines = [line for _, line in traceback.walk_tb(error.__traceback__)]
        if not call and isinstance(error, AssertionError):
            failed = read_failed_check(error, self.log.calls)
            values, call = failed.compared or (), failed.call
            facts["compared"] = [*map(described_value, values)]
            facts["said"] = failed.words or failed.advice or failed.detail
            facts["is_result"] = bool(values and call and call.result is values[0])
            is_shared = values and type(values[0]) in (int, bool, type(None))
            if call and call.line not in lines and (is_shared or not facts["is_result"]):
                call, facts["is_result"] = None, False  # The failing line may be about anything.
            if not (call or values or facts["said"]):  # Authors print why, and then `assert ok`.
                facts["said"] = "".join(self.log.advice[-1:])
        elif not call and not isinstance(error, NameError | KeyboardInterrupt):
            # The test could not use what came back.
            is_about_none = "NoneType" in str(error)
            last = (each for each in self.log.calls[-1:] if not each.error)
            call = next(
                (c for c in last if c.line in lines or (is_about_none and c.result is None)), None
            )
        if call:
            facts["call"] = {
                "name": call.function.__qualname__.rpartition("<locals>.")[2],
                "arguments": [*map(described_value, call.before)],
                "keywords": {name: described_value(each) for name, each in call.keywords.items()},
                "result": described_value(call.result),
                "printed": call.printed,
            }
        return call, facts
