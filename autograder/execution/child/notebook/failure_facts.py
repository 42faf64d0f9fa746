"""Why a test cell failed: the call to blame and the compared values, as plain data for the host."""

import traceback

from autograder.execution.child.together.call_log import CallLog, LoggedCall
from autograder.execution.child.together.logged_values import described_value
from autograder.execution.protocol.failed_checks import read_failed_check
from autograder.execution.protocol.wire import Message


def failure_facts(error: BaseException, log: CallLog) -> tuple[LoggedCall | None, Message]:
    call = next((each for each in log.calls if each.error is error), None)
    facts: Message = {"has_raised": call is not None}
    lines = [line for _, line in traceback.walk_tb(error.__traceback__)]
    if not call and isinstance(error, AssertionError):
        failed = read_failed_check(error, log.calls)
        values, call = failed.compared or (), failed.call
        facts["compared"] = [*map(described_value, values)]
        facts["said"] = failed.words or failed.advice or failed.detail
        facts["is_result"] = bool(values and call and call.result is values[0])
        may_be_chance = values and type(values[0]) in (int, bool, type(None))
        if call and call.line not in lines and (may_be_chance or not facts["is_result"]):
            call, facts["is_result"] = None, False  # Nothing ties that call to the failing line.
        if not (call or values or facts["said"]):  # Authors print why, and then `assert ok`.
            facts["said"] = "".join(log.advice[-1:])
    elif not call and log.calls and not isinstance(error, NameError | KeyboardInterrupt):
        last = log.calls[-1]  # The test may have crashed on what this returned.
        is_about_none = last.result is None and "NoneType" in str(error)
        call = last if not last.error and (last.line in lines or is_about_none) else None
    if call:
        facts["call"] = {
            "name": call.function.__qualname__.rpartition("<locals>.")[2],
            "arguments": [*map(described_value, call.before)],
            "keywords": {name: described_value(each) for name, each in call.keywords.items()},
            "result": described_value(call.result),
            "printed": call.printed,
        }
    return call, facts
