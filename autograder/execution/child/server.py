"""Answer the trusted side's requests, one at a time."""

import random
from collections.abc import Callable
from functools import partial
from types import FrameType
from typing import TYPE_CHECKING, Any, NoReturn

from autograder.execution.child import folds
from autograder.execution.child.calls.calling import Calls
from autograder.execution.child.checks import own_tests
from autograder.execution.child.limits import Limits, reset_logging
from autograder.execution.child.link import Link
from autograder.execution.child.loaded_code import LoadedCode
from autograder.execution.child.loading import given_modules
from autograder.execution.child.loading.data_files import write_data_files
from autograder.execution.child.loading.imports import share_builtins
from autograder.execution.child.loading.module_index import ModuleIndex
from autograder.execution.child.surroundings import surroundings
from autograder.execution.child.tracebacks import describe, frames_at, frames_of
from autograder.execution.child.tracer import Tracer
from autograder.execution.protocol.plan import Plan
from autograder.execution.protocol.wire import Message

if TYPE_CHECKING:
    from autograder.execution.child.pytest_tools import PytestTools


class Server:
    def __init__(self, link: Link, tools: "PytestTools | None") -> None:
        self._doing: dict[str, Callable[[], Message]] = {}
        self._link, self._tools = link, tools
        self._limits = Limits(self._stop, link.alarm)
        self._calls = Calls(link, self._limits, self._stop)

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
        """End the process, since student code may catch any exception."""
        message: Message = {"stopped": reason, "index": self._calls.index, **facts}
        try:
            message["frames"] = frames or frames_at(frame)
            message["doing"] = {k: v for tell in self._doing.values() for k, v in tell().items()}
        finally:
            self._link.end(message)

    def _announce(self, step: int | str) -> None:
        self._link.tell({"at": step})
        self._limits.restart()

    def _do_load(self, request: Message) -> Message:
        if "plan" in request:
            self._receive(request["plan"])
        reset_logging()
        fakes = {name: self._calls.codec.decode(e) for name, e in request["replaced"].items()}
        self._code = code = LoadedCode(request, self._index, fakes, self._announce)
        self._load_request, self._loader = request, code.loader
        self._calls.use_loader(code.loader)
        if tools := self._tools:
            self._scripts = tools.scripts(self._plan, code.loader, request["stand_ins"], self._stop)
            self._doing["script"] = self._scripts.doing
        return code.reply

    def _do_tidy(self, request: Message) -> Message:
        return {"verdict": surroundings() == self._tidy_surroundings}

    def _do_forget(self, request: Message) -> Message:
        """Be as good as a new process, for code that is known to have changed no library."""
        self._loader.unload()
        given_modules.forget()
        self._calls = Calls(self._link, self._limits, self._stop)
        self._receive(self._plan)
        random.seed()
        return {}

    def _receive(self, plan: Plan) -> None:
        self._plan, self._index = plan, ModuleIndex(plan)
        if plan["runs_together"]:
            share_builtins()
        self._calls.receive(plan)
        self._tracer = Tracer(plan)
        write_data_files(plan["attachments"])
        self._tidy_surroundings = surroundings()

    def _do_call(self, request: Message) -> Message:
        return self._calls.call(request)

    def _do_batch(self, request: Message) -> Message:
        return self._calls.call_many(request)

    def _do_script(self, request: Message) -> Message:
        return {"run": self._scripts.run(request)}

    def _do_suite(self, request: Message) -> Message:
        assert self._tools
        self._loader.unload()  # The suite imports the work itself, as if for the first time.
        self._loader.changes.swap()
        reset_logging()
        self._limits.allow_waiting(sleeps=request["sleeps"])
        load, tools = self._load_request, self._tools
        self._suite = tools.suite_session(request, load, self._plan, tools.folder, self._announce)
        loader = self._suite.work.loader
        self._scripts = tools.scripts(self._plan, loader, load["stand_ins"], self._stop)
        self._suite.offer(tools.helpers, self._scripts)
        self._doing.update(suite=self._suite.doing, script=self._scripts.doing)
        reply = self._suite.start(tools.suites_session)
        self._calls.use_loader(loader)
        self._tidy_surroundings = surroundings()
        return reply

    def _do_test(self, request: Message) -> Message:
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
        return {
            "verdict": self._code.origins.made(
                self._loader.values[request["target"]], self._loader.redirects
            )
        }

    def _do_trace(self, request: Message) -> Message:
        if request["action"] == "stop":
            return self._tracer.stop()
        self._tracer.seed() if request["action"] == "seed" else self._tracer.start(
            request["is_endless"]
        )
        return {}

    def _do_tests(self, request: Message) -> Message:
        modules, own = self._code.test_modules, request["own"]
        may_log = "logging" in self._plan["words"]
        tests: Any = None if may_log else own_tests.plain_tests(modules, own)
        session = None
        if tests is None:
            if not self._tools:
                return {"needs_pytest": True}
            tests, session = self._tools.own_tests(modules, own), self._tools.session
        runs = own_tests.run_tests(request, tests, session, self._code.breaker, self._announce)
        return {"runs": list(runs)}
