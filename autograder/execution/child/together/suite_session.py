"""One student's way through the suites, in their own process, as the trusted side asks for it."""

import importlib
import inspect
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from time import monotonic
from types import CodeType, ModuleType
from typing import Any
from unittest import SkipTest

import pytest

from autograder.execution.child.loading import given_modules
from autograder.execution.child.loading.data_files import write_data_files, write_files
from autograder.execution.child.scripts.student_scripts import Scripts
from autograder.execution.child.together import helpers, subprocesses
from autograder.execution.child.together.call_log import CallLog
from autograder.execution.child.together.failure_facts import failure_facts
from autograder.execution.child.together.machinery_watch import MachineryWatch
from autograder.execution.child.together.pytest_session import PytestSession
from autograder.execution.child.together.student_work import Absent, NotThere, StudentWork
from autograder.execution.child.together.suite_modules import SuiteModules
from autograder.execution.child.together.wildcards import Wildcards
from autograder.execution.child.tracer import Tracer
from autograder.execution.protocol import script_runs
from autograder.execution.protocol.failed_checks import expect
from autograder.execution.protocol.plan import CALL_HOOK, EXPECT_HOOK, SEEN_HOOK, Plan
from autograder.execution.protocol.time_limits import SHARED_SECONDS
from autograder.execution.protocol.wire import Message

_MOST_RENEWALS = 300_000  # Past so many calls, a test is taken to be in an endless loop.
_PATCHING = ("monkeypatch", "patch", "mocker", "replaced", "seed")
_SKIPS = (pytest.skip.Exception, pytest.xfail.Exception, SkipTest)


class SuiteSession:
    """It works in a new folder, laid out like the kit, with the student's files beside the suites.

    `load` is the request by which the process has loaded the code before.
    """

    def __init__(
        self,
        request: Message,
        load: Message,
        plan: Plan,
        scratch: Path,
        announce: Callable[[str], None],
    ) -> None:
        self._request, self._plan, self._announce = request, plan, announce
        self._folder = scratch.resolve() / request["folder"]
        self._folder.mkdir(parents=True, exist_ok=True)
        os.chdir(self._folder)
        write_data_files(plan["attachments"])
        Path("pytest.ini").unlink(missing_ok=True)  # A student's own is a data file like any other.
        write_files(request["files"])
        given_modules.forget()
        for name in request["homes"].keys() | request["own_modules"]:
            sys.modules.pop(name, None)
        importlib.invalidate_caches()
        self._own = {each["path"]: each["path"] for each in plan["modules"]}
        self._own |= {os.path.abspath(name): path for name, path in request["copies"].items()}
        self.work = StudentWork(request, load, plan, lambda statement: self._renew_time())
        self._modules = SuiteModules(request, plan, self.work, self._after_import)
        suite, keeps = self._modules.code, not request["watch_lifetimes"]
        self._log = CallLog(self.work, keeps=keeps)
        self._log.around = self._around_a_call
        any_file = [os.path.join(os.path.dirname(inspect.getfile(SkipTest)), "mock.py")]
        self._wildcards = Wildcards({*suite, *any_file * request["uses_any"]}, keeps=keeps)
        self._log.on_compared = self._wildcards.seen
        self._helpers = helpers.Helpers(request, self.work, CALL_HOOK)
        self._watch = MachineryWatch(self._own, suite, plan["words"])
        hooks = {CALL_HOOK: self._log.watch, SEEN_HOOK: self._wildcards.seen, EXPECT_HOOK: expect}
        self._modules.hooks = hooks
        self._file, self._renewed_at = "", monotonic()
        self._copies: list[tuple[dict[str, Any], str, dict[str, Any], str, Any]] = []
        self._asked: Message = {}
        self._reply: Message = {}

    def offer(self, testing: ModuleType, scripts: Scripts) -> None:
        def run_here(request: Message) -> Message:
            self._log.calls.clear()
            if request["name"] not in self._plan["scripts"] and "text" not in request:
                raise NotThere(request["name"])
            self._renew_time()
            return scripts.run(request)

        named = {name: getattr(self._helpers, name) for name in self._helpers.NAMES}
        helpers.offer(testing, named | {"run_script": partial(script_runs.run_through, run_here)})
        if self._request["starts_python"]:
            subprocesses.run_python_through(run_here)

    def start(self, prepared: PytestSession | None) -> Message:
        """Collect the tests. `prepared` serves if the suites need no set-up of their own."""
        request, errors = self._request, self._modules.errors
        self._items: list[pytest.Item] = []
        self._watch.look_for_changes()
        try:
            options = {key: request[key] for key in ("has_conftest", "plugins")}
            is_special = request["has_conftest"] or request["plugins"] or not prepared
            self._pytest = PytestSession(self._folder, **options) if is_special else prepared
            assert self._pytest
            self._pytest.on_file, self._pytest.on_failure = self._begin_file, self._note_failure
            self._items = self._pytest.collect([self._folder / each for each in request["paths"]])
            errors = self._pytest.collection_errors | errors
        except BaseException as error:
            errors = dict.fromkeys(request["paths"], [error, *errors.values()][-1])
        self.work.is_collecting = False
        tests = [
            [item.path.name, item.nodeid, item.name, [str(a) for m in marks for a in m.args]]
            for item in self._items
            for marks in [item.iter_markers("criterion")]
        ]
        facts = {
            path: self._facts(error)
            for path, error in errors.items()
            if path in request["paths"] and not isinstance(error, _SKIPS)
        }
        return {"tests": tests, "errors": facts, "reached": self._watch.reached}

    def run(self, request: Message, tracer: Tracer) -> Message:
        """The request has the test's `index`, and the fields of `HowToRun`."""
        item, following = [*self._items[request["index"] :][:2], None][:2]
        assert item and self._pytest
        self._asked, self._tracer, self._renewed_at = request, tracer, monotonic()
        reply = self._reply = {"token": request["token"], "traces": []}
        self._log.clear()
        self._wildcards.clear()
        self._helpers.begin_test(request["stopping"])
        self._log.keeps = self._wildcards.keeps = (
            item.path.name not in self._request["watch_lifetimes"]
        )
        script_runs.forget_scripts()
        if request["trace"]:
            tracer.seed()
        self._pytest.run(item, following)
        if not (skip := self._pytest.skip):
            if absent := next(_absent_names(item), None):
                reply["failure"] = self._facts(NotThere(absent))
        elif dodge := self._own_skip(skip):
            self._note_failure(dodge)
        if "failure" in reply and _is_patched(item):
            reply["is_patched"] = True
        for call in self._log.calls:
            self._wildcards.returned(call.result, self.work.target_of)
        if "failure" not in reply and (wildcard := self._wildcards.found()):
            last = self._log.calls[-1] if self._log.calls else None
            reply |= {"wildcard": wildcard, "calls": self._log.described(last)}
        self._watch.look_for_changes()
        return reply | {"skipped": bool(skip), "reached": self._watch.reached}

    def progress(self) -> Message:
        """For when the process is stopped."""
        calls = self._log.described(self._log.running, may_run_code=False)
        return {"calls": calls, "trying": self._helpers.trying[-1:]}

    def _facts(self, error: BaseException) -> Message:
        return failure_facts(error, self._log, self._own, self._modules.code)

    def _note_failure(self, error: BaseException) -> None:
        if "failure" not in self._reply:  # Now, before any later call.
            self._reply["failure"] = self._facts(error)

    def _own_skip(self, skip: object) -> BaseException | None:
        """The student's code cannot excuse itself from a test."""
        errors = [each.error for each in self._log.calls if isinstance(each.error, _SKIPS)]
        for error in (each for each in (*errors, skip) if isinstance(each, _SKIPS)):
            frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
            files = [each.f_code.co_filename for each in frames]
            known = [each for each in files if each in self._own or each in self._modules.code]
            if known and known[-1] in self._own:
                return error
        return None

    def _begin_file(self, name: str) -> None:
        self._file = name
        self._renew_time()
        self._log.clear()

    def _renew_time(self) -> None:
        """`seconds` is for one call, however many a test makes."""
        streams = sys.stdout, sys.stderr  # A test may be capturing them.
        self._announce(self._file)
        (sys.stdout, sys.stderr), self._renewed_at = streams, monotonic()

    def _after_import(self) -> None:
        self._copies = [(*each, each[0][each[1]]) for each in self.work.copied_names()]
        self._watch.look_for_changes()

    @contextmanager
    def _around_a_call(self, number: int) -> Iterator[None]:
        if monotonic() > self._renewed_at + SHARED_SECONDS and number < _MOST_RENEWALS:
            self._renew_time()
        stale = [
            (own, name, library[original], value)
            for own, name, library, original, value in self._copies
            if library.get(original, value) is not value and own.get(name) is value
        ]
        if stale:  # The test patches `random.randint`, and the student has their own name for it.
            self._reply["missed_patch"] = True
        for own, name, patch, _ in (stale := stale if self._asked.get("follow") else []):
            own[name] = patch
        if is_traced := number in self._asked.get("trace", ()):
            self._tracer.start(self._asked["is_endless"] and number == self._asked["trace"][-1])
        try:
            yield
        finally:
            if is_traced:
                self._reply["traces"].append(self._tracer.stop())
            for own, name, _, value in stale:
                own[name] = value
        if monotonic() > self._renewed_at + SHARED_SECONDS and number < _MOST_RENEWALS:
            self._renew_time()


def _is_patched(item: pytest.Item) -> bool:
    """Whether a call of this test is likely to go another way when it is typed."""
    function = getattr(item, "function", _is_patched)
    code = getattr(inspect.unwrap(function), "__code__", None)
    names = {*getattr(item, "fixturenames", ()), *(code.co_names if code else ())}
    return hasattr(function, "patchings") or not names.isdisjoint(_PATCHING)


def _absent_names(item: pytest.Item) -> Iterator[str]:
    """What a test names and the student lacks. Even `assert LIMIT is not None` must not pass."""
    function = inspect.unwrap(getattr(item, "function", None) or _absent_names)
    parameters = getattr(getattr(item, "callspec", None), "params", {})
    pending, values = [getattr(function, "__code__", None)], [*parameters.values()]
    while pending:
        if isinstance(code := pending.pop(), CodeType):
            if "is_started" in code.co_names:
                return iter(())
            pending += code.co_consts
            values += map(function.__globals__.get, code.co_names)
    return (each.__name__ for each in values if type(each) is Absent)
