"""Why a test failed, as plain data for the host."""

import os
import re
import traceback
from collections.abc import Collection, Mapping
from types import ModuleType

import pytest

from autograder.execution.child.together.call_log import CallLog
from autograder.execution.child.together.helpers import NotBuiltAsAsked
from autograder.execution.child.together.logged_values import described_value
from autograder.execution.child.together.student_work import MissingName
from autograder.execution.child.tracebacks import describe, is_out_of_memory
from autograder.execution.protocol.failed_checks import read_failed_check
from autograder.execution.protocol.script_runs import script_facts
from autograder.execution.protocol.wire import Message

_PATCHING = ("unittest.mock", "_pytest.monkeypatch")


def failure_facts(
    error: BaseException, log: CallLog, own: Mapping[str, str], suite: Collection[str]
) -> Message:
    """`own` maps the `co_filename`s of the student's code to the paths that they handed in."""
    if is_out_of_memory(error):
        raise error
    if isinstance(error, pytest.FixtureLookupError):
        plain_error = LookupError(f"there is no fixture {error.argname}")
        error = plain_error.with_traceback(error.__traceback__)
    steps = [*traceback.walk_tb(error.__traceback__)]
    files = [frame.f_code.co_filename for frame, _ in steps]
    in_suite = [(f, line) for f, (_, line) in zip(files, steps, strict=True) if f in suite]
    facts: Message = {"error": describe(error), "line": "", "advice": log.advice}
    facts["error"]["frames"] = [(own.get(path, path), n) for path, n in facts["error"]["frames"]]
    for file, line in in_suite[-1:]:
        facts["line"] = f"{os.path.basename(file)}, line {line}"
    if type(share := vars(error).get("share")) is float:
        facts["share"] = share
    if isinstance(error, MissingName | NotBuiltAsAsked):
        return facts | {"missing" if type(error) is MissingName else "rule": error.args}
    known_files = [file for file in files if file in own or file in suite]
    is_failed_check = isinstance(error, AssertionError | pytest.fail.Exception)
    call = next((each for each in log.calls if each.error is error), None)
    inside = next((f.f_code for f, _ in steps if f.f_code.co_filename in own), None)
    if (call or inside) and not (is_failed_check and known_files and known_files[-1] in suite):
        name = getattr(inside, "co_qualname", inside and inside.co_name)
        if isinstance(error, AttributeError) and not inside:
            facts |= _missing_attribute_facts(error, ())
        return facts | {"raised_in": name or "", "calls": log.described(call)}
    failed = read_failed_check(error, log.calls)
    if not log.calls and (script := script_facts(error, failed.compared)):
        return facts | {"script": script}
    if "call" in vars(error):  # `check_all` fails on the call that it made last.
        failed.call = log.calls[-1] if log.calls else None
    if failed.call and failed.call.is_one_of_many and not failed.compared:
        failed.call = None
    if failed.unraised and failed.call and in_suite and failed.call.line < in_suite[-1][1]:
        # An operator inside `pytest.raises` was to raise, and not this earlier call.
        failed.call = None
    if type(error).__name__ == "ChangedArgument":
        facts["changed"] = [*map(described_value, vars(error)["call"].arguments)]
    elif isinstance(error, AttributeError):
        modules = {frame.f_globals.get("__name__") for frame, _ in steps}
        facts |= _missing_attribute_facts(error, modules)
    values = failed.compared or ()
    return facts | {
        "calls": log.described(failed.call),
        "compared": [*map(described_value, values)],
        "is_result": bool(values and failed.call and failed.call.result is values[0]),
        "said": [failed.unraised, failed.words, failed.advice, failed.detail],
    }


def _missing_attribute_facts(error: AttributeError, modules: Collection[object]) -> Message:
    if any(each in modules for each in _PATCHING):
        return {"unpatched": re.findall(r"attribute '(\w+)'", str(error))[-1:]}
    if not error.name or error.obj is None:
        return {}
    if isinstance(error.obj, ModuleType) and "__importer__" in vars(error.obj):
        return {"missing": [error.name]}  # A module of the student's.
    owner = error.obj if isinstance(error.obj, type) else type(error.obj)
    return {"lacking": [owner.__name__, error.name, dir(owner)[-200:]]}
