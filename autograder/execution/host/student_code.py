"""One student's code, with all that judging may ask of it. It hides the processes from judging."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn, cast

from autograder.execution.host import batches, proxies
from autograder.execution.host.active import active_code
from autograder.execution.host.calls import Batch, Call, CallTable
from autograder.execution.host.compiled import Piece
from autograder.execution.host.failures import (
    CannotCross,
    Error,
    Missing,
    Place,
    Raised,
    Stopped,
    raised,
)
from autograder.execution.host.loading import Loaded, Loading, LoadOptions
from autograder.execution.host.process_session import ProcessSession
from autograder.execution.host.reference_code import Reference
from autograder.execution.host.trouble import GraderTrouble, full_disk
from autograder.execution.protocol.channel import Runner
from autograder.execution.protocol.containers import MUTABLE, copied
from autograder.execution.protocol.script_runs import RunAccount, checked_run
from autograder.execution.protocol.time_limits import CRITERION_FACTOR
from autograder.execution.protocol.wire import Message
from autograder.source.definitions import State
from autograder.source.program import Program

MOST_LOGGED = 400
_NO_PACKET: tuple[Any, ...] = ((), (None,), ())  # It unpacks to None, and changes nothing.


class Student:
    def __init__(
        self, program: Program, runner: Runner, reference: Reference, *, is_together: bool = False
    ) -> None:
        self.program, self._runner = program, runner
        self.loading = Loading(program, runner, reference, is_together=is_together)
        self.is_in_a_test = False
        self.options = LoadOptions()
        self.seconds = program.exercise.most_seconds  # For one call.
        self.recent_calls: deque[Call] = deque(maxlen=8)  # Of the running test.
        self._log: deque[Call | Batch] = deque(maxlen=MOST_LOGGED)  # Since the code was loaded.
        self._logged: Loaded | None = None
        # A function that ran out of time is not called again with the same stand-ins and limit.
        self._hangs: dict[tuple[str, frozenset[str], float], Stopped] = {}
        self._has_returned: set[str] = set()

    @property
    def last_call(self) -> Call | None:
        return self.recent_calls[-1] if self.recent_calls else None

    @property
    def stand_ins(self) -> frozenset[str]:
        return self.options.stand_ins

    @property
    def loaded(self) -> Loaded:
        loaded = self.loading.loaded
        if loaded and loaded.options is self.options and not loaded.session.stopped:
            return loaded
        return self.loading.ensure(self.options)

    @property
    def session(self) -> ProcessSession | None:
        """The session of the running process, if there is one."""
        loaded = self.loading.loaded
        return loaded.session if loaded and not loaded.session.stopped else None

    @property
    def current_load(self) -> object:
        """A value that changes when the code gets a new process or other options."""
        return self, self.options, self.session

    @property
    def scratch(self) -> Path:
        return self._runner.scratch

    @property
    def loaded_stand_ins(self) -> frozenset[str] | None:
        """The stand-ins that are loaded now. Asking for any others means a new load."""
        return self.loading.loaded.options.stand_ins if self.loading.loaded else None

    def top_level_troubles(self) -> Iterator[tuple[Piece, Error | Stopped | None]]:
        """Each top-level statement, and what went wrong when it first ran."""
        troubles = self.loading.first_troubles or {}
        return ((piece, troubles.get(n)) for n, piece in enumerate(self.loading.compiled.pieces))

    def possible_trouble(self, *, has_timed_out: bool) -> GraderTrouble | None:
        """Trouble of the grader's own that may be the reason for a lost star."""
        untried = None if has_timed_out else self.loading.untried
        return self.loading.doubts.trouble or untried or full_disk(self.scratch)

    def is_tidy(self) -> bool:
        return self.loading.is_tidy()

    def restart(self) -> None:
        """Make the next call find the code as a new program would."""
        self.forget_hangs()
        self.loading.reload(self.options, as_new_program=True)

    def forget_hangs(self) -> None:
        self._hangs.clear()

    def _add_to_log(self, made: Call | Batch) -> None:
        if self._logged is not self.loading.loaded:
            self._logged = self.loading.loaded
            self._log.clear()
        self._log.append(made)

    def keep_earlier_calls(self, call: Call) -> None:
        """Store in a failed call all the calls before it, so that it can be replayed."""
        log = [*self._log]
        while log and not (log[-1].holds(call) if isinstance(log[-1], Batch) else log[-1] is call):
            log.pop()
        if log and self._logged and not call.log:
            call.log, call.fakes = log, self._logged.options.replaced

    def load_for_tracing(self) -> None:
        """Load the code again, with `random` seeded so that a trace is the same on every run."""
        self.loading.reload(self.options)
        self.ask({"do": "trace", "action": "seed"}, "", None)

    @contextmanager
    def traced(self, *, is_endless: bool = False) -> Iterator[Message]:
        """Trace the calls in the block. The dictionary is filled in when the block ends."""
        account: Message = {}
        self.ask({"do": "trace", "action": "start", "is_endless": is_endless}, "", None)
        try:
            yield account
        finally:
            if self.session:
                account.update(self.ask({"do": "trace", "action": "stop"}, "", None))

    def forget_calls(self) -> None:
        self.recent_calls.clear()

    def close(self) -> None:
        self.loading.close()

    def begin_criterion(self, seconds: float, factor: int = CRITERION_FACTOR) -> None:
        """Set the time limits. A function that hung on only some inputs gets another chance."""
        self._hangs = {k: v for k, v in self._hangs.items() if k[0] not in self._has_returned}
        self.seconds = seconds
        self._runner.limit_total_time(factor * self.program.exercise.most_seconds)

    def own_time_limit(self) -> AbstractContextManager[None]:
        """Limit the time that the grader's own process spends on one criterion."""
        seconds = CRITERION_FACTOR * self.program.exercise.most_seconds
        return self._runner.own_time_limit(seconds, self.close)

    @contextmanager
    def only_for_feedback(self, seconds: float) -> Iterator[None]:
        """Run code for a hint or a trace. A hang or other trouble in the block costs no star."""
        doubts = self.loading.doubts
        hangs, trouble, usual_seconds = dict(self._hangs), doubts.trouble, self.seconds
        self.begin_criterion(seconds)
        try:
            yield
        finally:
            self.begin_criterion(usual_seconds)
            self._hangs, doubts.trouble = hangs, trouble

    @contextmanager
    def in_a_test(self) -> Iterator[None]:
        """Run a test apart. After a `refuse` this raises, even if the test caught the error."""
        doubts = self.loading.doubts
        doubts.cannot_cross, self.is_in_a_test = "", True
        self.forget_calls()
        try:
            yield
        finally:
            self.is_in_a_test = False
        if doubts.cannot_cross:
            raise CannotCross(doubts.cannot_cross)

    def refuse(self, why: str) -> NoReturn:
        self.loaded.session.refuse(why)

    @contextmanager
    def loaded_with(self, **changes: Any) -> Iterator[None]:
        before, self.options = self.options, replace(self.options, **changes)
        try:
            yield
        finally:
            self.options = before

    def require(self, target: str) -> None:
        """Raise the reason why a target cannot be called, if there is one."""
        if target in self.stand_ins or target in self.options.replaced:
            return
        if not self.program.is_started(target):
            raise self.not_started(target)
        site = self.program.found[target].site
        # If the student's definition has a syntax error, the stub above it may have loaded.
        if site.state is State.WRITTEN and target in self.loaded.defined:
            return
        step = self.loading.compiled.piece_of(target)
        if broken := self.loading.compiled.pieces[step].broken:
            raise Missing(target, broken=(site.file, broken))
        trouble = self.loaded.troubles.get(step)
        if isinstance(trouble, Stopped):
            raise replace(trouble, subject=site.spelling)
        if not trouble:
            raise Missing(target)
        # Drop its classes, or a test that expects such an error from the call would pass.
        raise raised(trouble._replace(classes=(Exception,)), None, site.spelling)

    def not_started(self, target: str) -> BaseException:
        if target not in self.program.found:
            return Missing(target)
        site = self.program.found[target].site
        name, place = NotImplementedError.__name__, Place(site.file, site.line)
        return raised(Error(name, name, "", place, (NotImplementedError,)), None, site.spelling)

    def run_script(self, request: Message) -> RunAccount:
        session = self.loaded.session
        self.forget_calls()
        reply = self.ask({"do": "script", **request}, "", None)
        with session.reading_a_reply():
            return checked_run(reply["run"])

    def run_shows(self, question: str, target: str, call: Call | None, **details: Any) -> bool:
        """Watch the target run. `question` is "fold", "sum" or "origin": see `structure.py`."""
        self.require(target)
        session = self.loaded.session
        request = {name: session.codec.encode(value) for name, value in details.items()}
        reply = self.ask({"do": question, "target": target, **request}, target, call)
        if "raised" not in reply:
            return reply.get("verdict") is True
        with session.reading_a_reply():
            error = session.error(reply["raised"])
        raise raised(error, call, target)

    def error_of_run(self, run: RunAccount) -> Error:
        return self.loaded.session.error(run["raised"])

    def load(self) -> None:
        """Load the code now. A later load would empty the folder that a test has filled."""
        self.loading.ensure(self.options)

    def ask(self, request: Message, function: str, call: Call | None) -> Message:
        """Send a request. If the process ends, `function` and `call` get the blame."""
        self._raise_earlier_hang(function)
        try:
            reply = self.loaded.session.ask(request, self.seconds)
        except Stopped as stopped:
            stopped.call, stopped.subject = call, function
            if stopped.reason == "time" and function and not self.options.replaced:
                self._hangs[function, self.stand_ins, self.seconds] = stopped
            raise
        if "raised" not in reply:
            self._has_returned.add(function)
        return reply

    def _raise_earlier_hang(self, function: str) -> None:
        if self._hangs and (key := (function, self.stand_ins, self.seconds)) in self._hangs:
            raise replace(self._hangs[key])

    def call(
        self, callee: proxies.Callable, arguments: Sequence[Any], keywords: dict[str, Any]
    ) -> Any:
        call = Call(callee, [*map(copied, arguments)], keywords=keywords and copied(keywords))
        only_looks = isinstance(callee, proxies.Operation) and callee._only_looks()
        request = self._request("call", callee, [*arguments, *keywords.values()])
        session, request["keywords"] = self.loaded.session, [*keywords]
        if not only_looks:
            self._add_to_log(call)
        outer, session.printed = session.printed, []  # This call may be inside a callback.
        session.objects.current_call = call
        try:
            reply = self.ask(request, callee._function(), call)
        finally:
            earlier, session.printed = session.printed, outer
            if not only_looks:
                self.recent_calls.append(call)
        self._check_method(reply, callee, session)
        with session.reading_a_reply():
            session.objects.current_call = call  # A callback may have made other calls.
            changes, _, _ = packet = reply.get("packet", _NO_PACKET)
            (value,) = session.codec.unpack(packet)
            if changes and any(isinstance(each, MUTABLE) for each in arguments):
                call.changed = arguments
            failure = _failure(reply, value, call, session)
        if earlier or "printed" in reply:
            call.printed = "".join(earlier) + session.print_again(reply)
        if failure:
            call.error_name = failure.error.base if self.stand_ins else failure.error.name
            raise failure
        call.result = value
        return value

    def _request(self, kind: str, callee: proxies.Callable, values: Sequence[Any]) -> Message:
        """Packed values must be sent, or the two sides disagree. So pack after all checks."""
        reference = callee._reference()
        if self._hangs:
            self._raise_earlier_hang(callee._function())
        return {"do": kind, "callee": reference, "packet": self.loaded.session.codec.pack(*values)}

    def call_many(
        self,
        callee: proxies.Callable,
        first: Sequence[Any],
        table: CallTable,
        maker: tuple[proxies.Callable, Sequence[Any]] | None = None,
    ) -> Iterator[Batch]:
        """With `maker`, the call that returned `callee`, each case gets a new function from it."""
        asked, values = maker or (callee, first)
        for batch in batches.split(callee, tuple(first), table):
            callee._reference()  # Raises if the function is missing, or its process has ended.
            session = self.loaded.session
            request = batches.payload(batch, table, session) | self._request("batch", asked, values)
            request["is_maker"] = bool(maker)
            self._add_to_log(batch)
            try:
                reply = self.ask(request, callee._function(), None)
            except Stopped as stopped:
                if stopped.call is None and stopped.index in range(len(batch.arguments)):
                    stopped.call = batch.call(int(stopped.index or 0))
                raise
            self._check_method(reply, callee, session)
            with session.reading_a_reply():
                batches.fill_in(batch, reply, session)
                (value,) = session.codec.unpack(reply.get("packet", _NO_PACKET))
                failure = _failure(reply, value, None, session)
            if batch.results:
                self.recent_calls.append(batch.call(len(batch.results) - 1))
                yield batch
            if failure:
                if isinstance(failure, StopIteration):  # A generator cannot raise that.
                    failure = raised(failure.error._replace(classes=(Exception,)), None)
                failure.call = batch.call(len(batch.results))
                raise failure

    def _check_method(
        self, reply: Message, callee: proxies.Callable, session: ProcessSession
    ) -> None:
        """Raise `Missing` if the reply says that the object has no such method."""
        if "members" in reply:
            with session.reading_a_reply():
                names = tuple(name for name in reply["members"] if name in self.program.all_words)
            owner = callee._owner
            kind = owner._kind if isinstance(owner, proxies.Handle) else ""
            is_known = kind in self.program.all_words
            raise Missing(f"{kind}.{callee._name}" if is_known else callee._function(), names)


def _failure(
    reply: Message, arguments: Any, call: Call | None, session: ProcessSession
) -> Raised | None:
    if "raised" not in reply:
        return None
    failure = raised(session.error(reply["raised"]), call)
    failure.args = arguments or ()
    return failure


def active_student() -> Student:
    return cast(Student, active_code())
