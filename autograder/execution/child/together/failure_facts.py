"""Why a test failed, as plain data for the trusted side to put into words."""

import os
import re
import traceback
from collections.abc import Collection, Mapping
from typing import Any

import pytest

from autograder.execution.child.together.call_log import CallLog, described_value
from autograder.execution.child.together.suite_modules import NotThere, Refused
from autograder.execution.child.tracebacks import describe
from autograder.execution.protocol.script_runs import script_facts
from autograder.execution.protocol.unittest_checks import compared_by_unittest
from autograder.execution.protocol.wire import Message


class Unequal(AssertionError):
    def __init__(self, actual: Any, expected: Any) -> None:
        self.actual, self.expected = actual, expected


def expect(actual: Any, expected: Any) -> None:
    """What a bare `assert a == b` runs as."""
    if not actual == expected:  # noqa: SIM201 - `==` is what the suite wrote.
        raise Unequal(actual, expected)


class FailureFacts:
    """`own` gives the student's paths, by each name under which Python may know them."""

    def __init__(self, log: CallLog, own: Mapping[str, str], suite: Collection[str]) -> None:
        self._log, self._own, self._suite = log, own, suite

    def of(self, error: BaseException) -> Message:
        steps = [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        lines = [
            f"{os.path.basename(code.co_filename)}, line {line}"
            for code, line in steps
            if code.co_filename in self._suite
        ]
        facts: Message = {"line": lines[-1] if lines else "", "error": describe(error)}
        facts["error"]["frames"] = [(self._own.get(p, p), n) for p, n in facts["error"]["frames"]]
        files = [code.co_filename for code, _ in steps]
        known = [file for file in files if file in self._own or file in self._suite]
        is_objection = isinstance(error, AssertionError | pytest.fail.Exception)
        call = next((each for each in self._log.calls if each.error is error), None)
        if isinstance(error, NotThere | Refused):
            return facts | {"missing" if type(error) is NotThere else "refused": error.args[0]}
        if not (is_objection and known and known[-1] in self._suite):
            inside = next((code for code, _ in steps if code.co_filename in self._own), None)
            if call or inside:
                name = getattr(inside, "co_qualname", inside and inside.co_name)
                return facts | {"raised_in": name or "", "calls": self._log.described(call)}
        result = self._log.calls[-1].result if self._log.calls else ...
        values = compared_by_unittest(error, result) or _compared_by_assert(error)
        if not self._log.calls and (script := script_facts(error, values)):
            return facts | {"script": script}
        return facts | (self._unequal(*values) if values else self._objection(error))

    def _unequal(self, one: Any, other: Any) -> Message:
        """Either may be the student's, but a value that is `True` or `None` tells little."""
        log = self._log
        calls = [log.behind(one), log.behind(other)]
        if calls[1] and not calls[0] and type(other) in (str, list, dict, tuple, int, float):
            one, other, calls = other, one, calls[::-1]
        is_made = calls[1] and calls[1] is not calls[0] and not calls[0]
        earlier = [each for each in log.calls if not (is_made and each is calls[1])]
        return {
            "actual": described_value(one),
            "expected": described_value(other),
            "is_result": calls[0] is not None,
            "calls": log.described(calls[0] or (earlier[-1] if earlier else None)),
        }

    def _objection(self, error: BaseException) -> Message:
        last = self._log.calls[-1] if self._log.calls else None
        steps = [*traceback.walk_tb(error.__traceback__)]
        own = [(f, line) for f, line in steps if f.f_code.co_filename in self._suite]
        if last and own and re.search("DID NOT RAISE|not raised$", str(error)):
            # The block that was to raise may hold an operator, and no call.
            last = last if last.line >= own[-1][1] else None
        facts: Message = {"calls": self._log.described(last)}
        if type(error).__name__ == "ChangedArgument":
            facts["changed"] = [*map(described_value, vars(error)["call"].arguments)]
        elif isinstance(error, AttributeError) and error.name and error.obj is not None:
            owner = error.obj if isinstance(error.obj, type) else type(error.obj)
            facts["lacking"] = [owner.__name__, error.name, dir(owner)[-200:]]
        elif isinstance(error, pytest.FixtureLookupError):
            facts["error"] = describe(LookupError(f"there is no fixture {error.argname}"))
        facts["is_own"] = own[-1:] == steps[-1:] or isinstance(error, pytest.fail.Exception)
        return facts


def _compared_by_assert(error: BaseException) -> tuple[Any, Any] | None:
    """`check_all` has an exception of its own, with the same two attributes."""
    known = vars(error)
    is_comparison = isinstance(error, AssertionError) and {"actual", "expected"} <= known.keys()
    return (known["actual"], known["expected"]) if is_comparison else None
