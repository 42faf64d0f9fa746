"""A real pytest session for one student, which runs each test when the trusted side asks."""

import inspect
import os
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from functools import partial
from types import CodeType, ModuleType
from typing import Any

import pytest

from autograder.execution.child.loading.data_files import write_files
from autograder.execution.child.loading.loader import Loader
from autograder.execution.child.scripts.student_scripts import Scripts
from autograder.execution.child.together.call_log import CallLog
from autograder.execution.child.together.failure_facts import FailureFacts, expect
from autograder.execution.child.together.suite_modules import (
    Absent,
    NotThere,
    SuiteModules,
    offer_helpers,
)
from autograder.execution.embedded_pytest import configured, started
from autograder.execution.protocol import script_runs
from autograder.execution.protocol.plan import CALL_HOOK, EXPECT_HOOK, Plan
from autograder.execution.protocol.wire import Message

# The suite comes compiled, output goes to the capped console, and options for a terminal go.
_OPTIONS = "--assert=plain -s -qq --tb=no -pno:faulthandler -oaddopts= -omarkers=criterion"
_MORE_OPTIONS = "--continue-on-collection-errors --import-mode=prepend --basetemp=.tmp"


class SuiteSession:
    def __init__(
        self, request: Message, plan: Plan, loader: Loader, announce: Callable[[str], None]
    ) -> None:
        self._request, self._announce, self._folder = request, announce, os.getcwd()
        self._plan, self._values = plan, loader.values
        write_files(request["files"])
        own = {each["path"]: each["path"] for each in plan["modules"]}
        own |= {os.path.abspath(name): path for name, path in request["copies"].items()}
        names = {name for name, each in sys.modules.items() if _is_loaded_work(each)}
        self._log = log = CallLog(loader.values, names - set(plan["given"]))
        suite = {code.co_filename for code in request["code"].values()}
        self._facts = FailureFacts(log, own, suite)
        self._modules = SuiteModules(request, {CALL_HOOK: log.watch, EXPECT_HOOK: expect})
        self._modules.install(plan, loader)
        self._errors: list[BaseException] = []
        self._first_failure: Message | None = None
        self._skipped = self._is_in_call = False

    def offer(self, helpers: ModuleType, scripts: Scripts) -> None:
        def run_here(request: Message) -> Message:
            self._log.clear()
            if request["name"] not in self._plan["scripts"]:
                raise NotThere(request["name"])
            return scripts.run(request)

        unwritten = [self._values.get(name) for name in self._request["unwritten"]]
        offer_helpers(
            helpers,
            run_script=partial(script_runs.run_through, run_here),
            is_started=lambda f: type(f) is not Absent and all(f is not e for e in unwritten),
        )

    def start(self) -> Message:
        paths = self._request["paths"]
        settings = self._request["settings"] or os.devnull
        places = ["-c", settings, f"--rootdir={self._folder}", f"--confcutdir={self._folder}"]
        try:
            arguments = [*f"{_OPTIONS} {_MORE_OPTIONS}".split(), *places, *paths]
            session = started(configured(arguments, [self]))
            session.config.hook.pytest_collection(session=session)
            return self._collected(session)
        except BaseException as escaped:
            error = escaped
        error = [error, *self._errors, *self._modules.errors.values()][-1]
        return {"tests": [], "errors": dict.fromkeys(paths, self._failure(error))}

    def run(self, index: int) -> Message:
        item, following = [*self._items[index : index + 2], None][:2]
        assert item
        with suppress(Exception):  # The criteria's order need not be that of the file.
            item.session._setupstate.teardown_exact(item)
        self._log.clear()
        script_runs.forget_scripts()
        self._errors, self._skipped, self._first_failure = [], False, None
        # Nobody reads pytest's own account of a failure, and it is slow to make.
        vars(item).update(dict.fromkeys(("repr_failure", "_repr_failure_py"), lambda *_, **k: ""))
        try:
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        except (KeyboardInterrupt, pytest.exit.Exception) as error:
            self._errors.append(error)
        if not self._skipped and (absent := next(_absent_names(item), None)):
            return {"failure": self._failure(NotThere(absent))}
        if self._errors:
            return {"failure": self._first_failure or self._failure(self._errors[0])}
        return {"skipped": self._skipped}

    def doing(self) -> Message:
        """For when the process is stopped."""
        return {"calls": self._log.described(self._log.running, may_run_code=False)}

    def _failure(self, error: BaseException) -> Message:
        if isinstance(error, MemoryError):
            raise error
        return self._facts.of(error)

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.Module):
            self._announce(collector.path.name)
            self._log.clear()

    def pytest_exception_interact(self, node: Any, call: pytest.CallInfo[Any]) -> None:
        if isinstance(node, pytest.Collector) and call.excinfo:
            self._modules.errors.setdefault(node.path.name, call.excinfo.value)

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self._errors.append(excinfo.value)

    def _collected(self, session: pytest.Session) -> Message:
        self._items, self._modules.is_importing = session.items, False
        errors = {
            path: self._failure(error)
            for path, error in self._modules.errors.items()
            if path in self._request["paths"] and not isinstance(error, pytest.skip.Exception)
        }
        tests = [
            [item.path.name, item.nodeid, item.name, [str(a) for m in marks for a in m.args]]
            for item in session.items
            for marks in [item.iter_markers("criterion")]
        ]
        return {"tests": tests, "errors": errors}

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
        """It is the outermost, so it sees what `xfail`, `unittest` and a conftest made of it."""
        report = (yield).get_result()
        is_subtest = self._is_in_call and call.when == "call"
        self._skipped |= report.skipped and not is_subtest
        if report.failed:
            self._errors.append(call.excinfo.value if call.excinfo else AssertionError())
            if len(self._errors) == 1 and not isinstance(self._errors[0], MemoryError):
                self._first_failure = self._failure(self._errors[0])  # Before any later call.

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_call(self) -> Iterator[None]:
        self._is_in_call = True
        yield
        self._is_in_call = False


def _is_loaded_work(module: object) -> bool:
    return isinstance(module, ModuleType) and "__importer__" in vars(module)


def _absent_names(item: pytest.Item) -> Iterator[str]:
    """What a test names and the student lacks. Even `assert LIMIT is not None` must not pass."""
    function = inspect.unwrap(getattr(item, "function", None) or _absent_names)
    parameters = getattr(getattr(item, "callspec", None), "params", {})
    pending, values = [getattr(function, "__code__", None)], [*parameters.values()]
    while pending:
        if isinstance(code := pending.pop(), CodeType):
            pending += code.co_consts
            values += map(function.__globals__.get, code.co_names)
    if "is_started" in function.__code__.co_names:
        return iter(())
    return (each.__name__ for each in values if type(each) is Absent)
