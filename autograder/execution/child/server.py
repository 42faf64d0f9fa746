"""Answer the host's requests. `_do_x` answers one whose "do" is "x"."""

import os
import random
import sys
from functools import partial
from itertools import islice
from traceback import walk_stack
from types import FrameType
from typing import TYPE_CHECKING, Any, NoReturn

from autograder.execution.child import folds
from autograder.execution.child.calls.calling import Calls
from autograder.execution.child.checks import own_tests
from autograder.execution.child.checks.broken_versions import Breaker
from autograder.execution.child.checks.origins import Origins
from autograder.execution.child.limits import Limits, reset_logging
from autograder.execution.child.link import Link
from autograder.execution.child.loading import given_modules
from autograder.execution.child.loading.data_files import write_files
from autograder.execution.child.loading.imports import install_import_hook
from autograder.execution.child.loading.loader import Loader
from autograder.execution.child.surroundings import surroundings
from autograder.execution.child.tracebacks import describe, frames_at, frames_of
from autograder.execution.child.tracer import Tracer
from autograder.execution.protocol.plan import Plan
from autograder.execution.protocol.wire import Message

if TYPE_CHECKING:
    from autograder.execution.child.pytest_tools import PytestTools
    from autograder.execution.child.scripts.student_scripts import Scripts
    from autograder.execution.child.together.suite_session import SuiteSession

_USUAL_DEPTH = 1000  # Python's limit on recursion. The grader's own frames come on top.


class Server:
    def __init__(self, link: Link, tools: "PytestTools | None") -> None:
        self._scripts: Scripts | None = None
        self._suite: SuiteSession | None = None
        self._link, self._tools = link, tools
        self._limits = Limits(self._stop, link.alarm)
        self._calls = Calls(link, self._limits, self._stop)
        install_import_hook()

    def answer(self, request: Message) -> Message:
        if self._calls.is_calling_back:
            return self._calls.answer_within(request)
        self._calls.index = 0
        self._limits.begin(request)
        try:
            reply: Message = getattr(self, f"_do_{request['do']}")(request)
        except MemoryError as error:
            self._stop("memory", None, frames_of(error))
        except BaseException as error:
            reply = {"raised": describe(error)}
        self._limits.drop_output()
        return reply

    def _stop(
        self, reason: str, frame: FrameType | None, frames: Any = None, **facts: bool
    ) -> NoReturn:
        """Report a limit and end the process. An exception could be caught by student code."""
        message: Message = {"stopped": reason, "index": self._calls.index, **facts}
        try:
            message["frames"] = frames or frames_at(frame)
            running = [each.progress() for each in (self._suite, self._scripts) if each]
            message["doing"] = {key: value for each in running for key, value in each.items()}
        finally:
            self._link.end(message)

    def _announce(self, step: int | str) -> None:
        """Tell the host what runs next, so that it knows what to skip after a hang."""
        self._link.tell({"at": step})
        self._limits.restart()

    def _do_load(self, request: Message) -> Message:
        if "plan" in request:
            self._receive(request["plan"])
        reset_logging()
        fakes = {name: self._calls.codec.decode(e) for name, e in request["replaced"].items()}
        plan, is_for_tests = self._plan, request["purpose"] == "tests"
        self._origins, self._breaker = Origins(request["maker"]), Breaker(plan)
        wrap = self._breaker.wrap if is_for_tests else self._origins.wrap
        loader = Loader(plan, request, self._announce, fakes, wrap)
        for index, module in enumerate(plan["modules"]):
            if module["is_needed"]:
                loader.module(index)
        self._test_modules = own_tests.modules_with_tests(plan, loader) if is_for_tests else {}
        self._load_request, self._loader = request, loader
        self._calls.use_loader(loader)
        if self._tools:
            self._scripts = self._tools.new_scripts(plan, loader, request["stand_ins"], self._stop)
        errors = [[step, describe(error)] for step, error in islice(loader.errors.items(), 200)]
        return {"defined": list(loader.values), "errors": errors}

    def _do_tidy(self, request: Message) -> Message:
        return {"verdict": surroundings() >= self._tidy_surroundings}

    def _do_forget(self, request: Message) -> Message:
        """Reset this process for a new load. The host asks only if no library can have changed."""
        self._loader.unload()
        given_modules.forget()
        self._calls = Calls(self._link, self._limits, self._stop)
        self._receive(self._plan)
        random.seed()
        return {}

    def _receive(self, plan: Plan) -> None:
        if not hasattr(self, "_plan"):
            sys.setrecursionlimit(_USUAL_DEPTH + len([*walk_stack(sys._getframe())]))
            sys.path.insert(0, os.getcwd())  # Code may look for its data files there.
        self._plan = plan
        self._limits.let_sleep(plan["reads_a_clock"])
        self._calls.receive(plan)
        self._tracer = Tracer((module["path"] for module in plan["modules"]), plan["given"])
        write_files(plan["attachments"])
        self._tidy_surroundings = surroundings()

    def _do_call(self, request: Message) -> Message:
        return self._calls.call(request)

    def _do_batch(self, request: Message) -> Message:
        return self._calls.call_many(request)

    def _do_script(self, request: Message) -> Message:
        assert self._scripts
        return {"run": self._scripts.run(request)}

    def _do_suite(self, request: Message) -> Message:
        assert self._tools
        self._loader.unload()  # The suite imports the work itself, as if for the first time.
        self._loader.changes.toggle()
        reset_logging()
        self._limits.allow_typing()
        self._limits.let_sleep(self._plan["reads_a_clock"] or request["sleeps"])
        load, tools = self._load_request, self._tools
        self._suite = tools.new_suite(request, load, self._plan, tools.folder, self._announce)
        loader = self._suite.work.loader
        self._scripts = tools.new_scripts(self._plan, loader, load["stand_ins"], self._stop)
        self._suite.install_helpers(tools.helpers, self._scripts)
        reply = self._suite.start(tools.prepared_session)
        self._calls.use_loader(loader)
        self._tidy_surroundings = surroundings()
        return reply

    def _do_test(self, request: Message) -> Message:
        assert self._suite
        return self._suite.run(request, self._tracer)

    def _do_fold(self, request: Message) -> Message:
        function = partial(self._loader.call_afresh, request["target"])
        return {"verdict": folds.is_fold(function, self._calls.codec.decode(request["items"]))}

    def _do_sum(self, request: Message) -> Message:
        function = partial(self._loader.call_afresh, request["target"])

        def answer(argument: Any) -> Any:
            return function(self._calls.codec.decode(argument)), self._limits.take_output()

        first, second = (partial(answer, argument) for argument in request["arguments"])
        return {"verdict": folds.adds_up_by_fold(first, second)}

    def _do_origin(self, request: Message) -> Message:
        value = self._loader.values[request["target"]]
        return {"verdict": self._origins.is_made_by_maker(value, self._loader.redirects)}

    def _do_trace(self, request: Message) -> Message:
        if request["action"] == "stop":
            return self._tracer.stop()
        if request["action"] == "seed":
            self._tracer.seed()
        else:
            self._tracer.start(request["is_endless"])
        return {}

    def _do_tests(self, request: Message) -> Message:
        modules, own = self._test_modules, request["own"]
        may_log = "logging" in self._plan["words"]  # pytest captures logs, and a test may notice.
        tests: Any = None if may_log else own_tests.plain_tests(modules, own)
        session = None
        if tests is None:
            if not self._tools:
                return {"needs_pytest": True}
            tests, session = self._tools.own_tests(modules, own), self._tools.session
        runs = own_tests.run_tests(request, tests, session, self._breaker, self._announce)
        return {"runs": list(runs)}
