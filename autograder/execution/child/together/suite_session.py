"""Collect the suites in the student's process, and run one test for each request."""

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
from unittest import SkipTest

import pytest

from autograder.execution.child.loading import given_modules
from autograder.execution.child.loading.data_files import write_files
from autograder.execution.child.scripts.student_scripts import Scripts
from autograder.execution.child.together import subprocesses
from autograder.execution.child.together.call_log import CallLog
from autograder.execution.child.together.failure_facts import failure_facts
from autograder.execution.child.together.helpers import Helpers
from autograder.execution.child.together.library_patches import LibraryPatches
from autograder.execution.child.together.machinery_watch import MachineryWatch
from autograder.execution.child.together.pytest_session import PytestSession
from autograder.execution.child.together.student_work import MissingName, Placeholder, StudentWork
from autograder.execution.child.together.suite_modules import SuiteModules
from autograder.execution.child.together.wildcards import Wildcards, only_equal_to_their_like
from autograder.execution.child.tracer import Tracer
from autograder.execution.protocol import script_runs
from autograder.execution.protocol.plan import Plan
from autograder.execution.protocol.time_limits import SHARED_SECONDS
from autograder.execution.protocol.wire import Message

_PATCHING = ("monkeypatch", "patch", "mocker", "replaced", "seed")
_MEASURING = {"perf_counter", "process_time", "monotonic", "timeit", "settrace", "setprofile"}
_MOCK_FILE = os.path.join(os.path.dirname(inspect.getfile(SkipTest)), "mock.py")
_SKIPS = (pytest.skip.Exception, pytest.xfail.Exception, SkipTest)


class SuiteSession:
    """It works in a new folder, laid out like the kit, with the student's files beside the suites.

    `load` is the host's earlier request to load the code, which says what to skip and replace.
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
        write_files(plan["attachments"])
        write_files(request["files"])
        given_modules.forget()
        for name in request["homes"].keys() | request["own_modules"]:
            sys.modules.pop(name, None)
        importlib.invalidate_caches()
        # For each `co_filename` that the student's code may have, the path that they handed in.
        self._own = {each["path"]: each["path"] for each in plan["modules"]}
        self._own |= {os.path.abspath(name): path for name, path in request["copies"].items()}
        self.work = StudentWork(request, load, plan, lambda statement: self._renew_time())
        self._modules = SuiteModules(request, plan, self.work, self._after_import)
        work, suite = self.work, self._modules.code
        self._wildcards = Wildcards({*suite, _MOCK_FILE} if request["uses_any"] else suite)
        self._wildcards.keeps_values = not request["watch_lifetimes"]
        self._log = CallLog(self._wildcards, work.owns, work.target_of, work.current_version)
        self._log.around, self._modules.hooks = self._around_a_call, self._log.hooks
        self._log.before_unlogged = self._renew_time_if_due
        self._helpers = Helpers(request, work)
        hidden_data = set(map(os.path.abspath, request["hidden_data"]))
        self._watch = MachineryWatch(self._own, suite, hidden_data, plan["words"])
        self._file, self._renewed_at = "", monotonic()
        self._patches = LibraryPatches(request["patched"], are_followed=request["follows_patches"])
        self._how_to_run = request
        self._reply: Message = {}

    def install_helpers(self, testing: ModuleType, scripts: Scripts) -> None:
        def run_here(request: Message) -> Message:
            self._log.calls.clear()
            if request["name"] not in self._plan["scripts"] and "text" not in request:
                raise MissingName(request["name"])
            self._renew_time()
            return scripts.run(request)

        self._helpers.install(testing, partial(script_runs.run_script_with, run_here))
        if self._request["starts_python"]:
            subprocesses.run_python_through(run_here)

    def start(self, prepared: PytestSession | None) -> Message:
        """Collect the tests. Use the `prepared` session unless a conftest or plugin is needed."""
        request, errors = self._request, self._modules.errors
        self._items: list[pytest.Item] = []
        self._watch.check_for_patches()
        try:
            if request["has_conftest"] or request["plugins"] or not prepared:
                options = {key: request[key] for key in ("has_conftest", "plugins")}
                prepared = PytestSession(self._folder, **options)
            self._pytest = prepared
            self._pytest.on_file, self._pytest.on_failure = self._begin_file, self._note_failure
            items = self._pytest.collect([self._folder / each for each in request["paths"]])
            self._items = [item for item in items if not self._is_the_students(item)]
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
        return {"tests": tests, "errors": facts} | self._noticed()

    def run(self, request: Message, tracer: Tracer) -> Message:
        """The request has the test's `index`, and the fields of `HowToRun`."""
        item, *later = self._items[request["index"] : request["index"] + 2]
        self._how_to_run, self._tracer, self._renewed_at = request, tracer, monotonic()
        reply = self._reply = {"token": request["token"], "traces": []}
        self._patches.are_followed = request["follows_patches"]
        self._log.clear()
        self._helpers.begin_test(request["stopping"])
        is_measured = not (request["is_logged"] and _MEASURING.isdisjoint(_names_in(item)))
        is_watched = item.path.name in self._request["watch_lifetimes"]
        self._wildcards.keeps_values = not (is_measured or is_watched)
        script_runs.forget_scripts()
        if request["trace"]:
            tracer.seed()
        with only_equal_to_their_like(self.work.classes() if request["is_strict"] else ()):
            self._pytest.run(item, later[0] if later else None)
            for call in self._log.calls:
                self._wildcards.returned(call.result, self.work.target_of)
            wildcard = self._wildcards.found() if "failure" not in reply else ""
        if not (skip := self._pytest.skip):
            if missing := next(_missing_names(item), None):
                reply["failure"] = self._facts(MissingName(missing))
        elif own_skip := self._own_skip(skip):
            self._note_failure(own_skip)
        if "failure" in reply and _is_patched(item):
            reply["is_patched"] = True
        if wildcard and "failure" not in reply:
            last = self._log.calls[-1] if self._log.calls else None
            reply |= {"wildcard": wildcard, "calls": self._log.described(last)}
            reply |= {"is_careless": True} if self._wildcards.is_careless else {}
        self._watch.check_for_patches()
        return reply | {"skipped": bool(skip), "calls_made": self._log.count} | self._noticed()

    def _noticed(self) -> Message:
        return {"reached": self._watch.reached, "may_miss_a_patch": bool(self._patches.aliases)}

    def progress(self) -> Message:
        """What was running when the process was stopped."""
        calls = self._log.described(self._log.running, may_run_code=False)
        return {"calls": calls, "trying": self._helpers.trying[-1:]}

    def _is_the_students(self, item: pytest.Item) -> bool:
        """`from work import *` also brings in any tests that the student has written there."""
        test = getattr(item, "cls", None) or getattr(item, "function", None)
        is_named = any(getattr(test, "__name__", "") in each for each in self.work.homes.values())
        return test is not None and self.work.owns(test) and not is_named

    def _facts(self, error: BaseException) -> Message:
        return failure_facts(error, self._log, self._own, self._modules.code)

    def _note_failure(self, error: BaseException) -> None:
        if "failure" not in self._reply:  # Describe it now, as later calls may change its values.
            self._reply["failure"] = self._facts(error)

    def _own_skip(self, skip: object) -> BaseException | None:
        """A skip that the student's code raised. It must fail the test, not excuse it."""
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
        """Restart the time limit, which is for one call and not for the whole test."""
        streams = sys.stdout, sys.stderr  # A test may be capturing them.
        self._announce(self._file)
        (sys.stdout, sys.stderr), self._renewed_at = streams, monotonic()

    def _after_import(self) -> None:
        # A stub's module counts too, as the student may have split its work over several files.
        libraries = map(sys.modules.get, {*self._request["libraries"], *self.work.homes})
        self._patches.find_aliases(libraries, [*self.work.loader.modules.values()])
        self._watch.check_for_patches()
        errors = self.work.loader.errors
        for statement in [each for each in errors if self._is_from_a_test(errors[each])]:
            raise errors.pop(statement)

    def _is_from_a_test(self, error: BaseException) -> bool:
        """Whether a test's patch, say of `input`, objected to a top-level statement."""
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        is_patch = frame.f_code.co_filename in (*self._modules.code, _MOCK_FILE)
        return is_patch and isinstance(error, AssertionError | pytest.fail.Exception)

    @contextmanager
    def _around_a_call(self, number: int) -> Iterator[None]:
        self._renew_time_if_due(number)
        to_trace = self._how_to_run["trace"]
        if is_traced := number in to_trace:
            self._tracer.start(self._how_to_run["is_endless"] and number == to_trace[-1])
        try:
            yield
        finally:
            if is_traced:
                self._reply["traces"].append(self._tracer.stop())
        self._renew_time_if_due(number)

    def _renew_time_if_due(self, call_number: int) -> None:
        is_endless = call_number > self._how_to_run["most_calls"]
        if monotonic() > self._renewed_at + SHARED_SECONDS and not is_endless:
            self._renew_time()


def _is_patched(item: pytest.Item) -> bool:
    """Whether the test patches or seeds something, so that a call may not repeat outside it."""
    is_decorated = hasattr(getattr(item, "function", None), "patchings")
    return is_decorated or not _names_in(item).isdisjoint(_PATCHING)


def _names_in(item: pytest.Item) -> set[str]:
    """The fixtures, globals and attributes that the test itself uses."""
    code = getattr(inspect.unwrap(getattr(item, "function", _names_in)), "__code__", None)
    return {*getattr(item, "fixturenames", ()), *(code.co_names if code else ())}


def _missing_names(item: pytest.Item) -> Iterator[str]:
    """The names that a test uses and the student lacks. `assert LIMIT is not None` must fail."""
    function = inspect.unwrap(getattr(item, "function", None) or _missing_names)
    parameters = getattr(getattr(item, "callspec", None), "params", {})
    pending, values = [getattr(function, "__code__", None)], [*parameters.values()]
    while pending:
        if isinstance(code := pending.pop(), CodeType):
            if "is_started" in code.co_names:
                return iter(())
            pending += code.co_consts
            values += map(function.__globals__.get, code.co_names)
    return (each.__name__ for each in values if type(each) is Placeholder)
