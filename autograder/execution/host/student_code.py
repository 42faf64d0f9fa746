"""One student's code, with all that judging may ask of it. Only this side knows of processes."""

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
from autograder.execution.protocol.time_limits import IN_ALL
from autograder.execution.protocol.wire import Message
from autograder.source.definitions import State
from autograder.source.program import Program

MOST_LOGGED = 400
_NOTHING: tuple[Any, ...] = ((), (None,), ())  # A packet with no news.


class Student:
    def __init__(
        self, program: Program, runner: Runner, reference: Reference, *, is_together: bool = False
    ) -> None:
        self.program, self._runner = program, runner
        self.loading = Loading(program, runner, reference, is_together=is_together)
        self.is_in_a_test = False
        self.options = LoadOptions()
        self.seconds = program.exercise.most_seconds  # For one call.
        self.last_call: Call | None = None
        self.recent_calls: deque[Call] = deque(maxlen=8)
        self._log: deque[Call | Batch] = deque(maxlen=MOST_LOGGED)  # Since the code was loaded.
        self._logged: Loaded | None = None
        # A function that ran out of time is not given the time again.
        self._endless: dict[tuple[str, frozenset[str], float], Stopped] = {}
        self._has_returned: set[str] = set()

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
        """That of the running process, if there is one."""
        loaded = self.loading.loaded
        return loaded.session if loaded and not loaded.session.stopped else None

    @property
    def current_load(self) -> object:
        """It is another value once the code has begun anew, as after a hang."""
        return self, self.options, self.session

    @property
    def scratch(self) -> Path:
        return self._runner.scratch

    @property
    def loaded_stand_ins(self) -> frozenset[str] | None:
        """The stand-ins with which the code is ready to run. Any others mean a new load."""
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

    def start_anew(self) -> None:
        """Let the next call find nothing that earlier ones have left."""
        self.forget_hangs()
        self.loading.reload(self.options, as_new_program=True)

    def forget_hangs(self) -> None:
        self._endless.clear()

    def note(self, made: Call | Batch) -> None:
        if self._logged is not self.loading.loaded:
            self._logged = self.loading.loaded
            self._log.clear()
        self._log.append(made)

    def keep_earlier_calls(self, call: Call) -> None:
        """Give a call that has failed its test all that came before it on the same load."""
        log = [*self._log]
        while log and not (log[-1].holds(call) if isinstance(log[-1], Batch) else log[-1] is call):
            log.pop()
        if log and self._logged and not call.log:
            call.log, call.fakes = log, self._logged.options.replaced

    def load_for_tracing(self) -> None:
        """Afresh, and with `random` seeded."""
        self.loading.reload(self.options)
        self.ask({"do": "trace", "action": "seed"}, "", None)

    @contextmanager
    def traced(self, *, is_endless: bool = False) -> Iterator[Message]:
        """Gives the tracer's account of the calls inside, which is filled in when they are over."""
        account: Message = {}
        self.ask({"do": "trace", "action": "start", "is_endless": is_endless}, "", None)
        try:
            yield account
        finally:
            if self.session:
                account.update(self.ask({"do": "trace", "action": "stop"}, "", None))

    def forget_calls(self) -> None:
        self.last_call = None
        self.recent_calls.clear()

    def close(self) -> None:
        self.loading.close()

    def begin_criterion(self, seconds: float, in_all: int = IN_ALL) -> None:
        """A function that hangs only on some inputs may still do what another criterion needs."""
        self._endless = {k: v for k, v in self._endless.items() if k[0] not in self._has_returned}
        self.seconds = seconds
        self._runner.allow_in_all(in_all * self.program.exercise.most_seconds)

    def limited_time(self) -> AbstractContextManager[None]:
        """For the grader's own part in one criterion."""
        return self._runner.limited_time(IN_ALL * self.program.exercise.most_seconds, self.close)

    @contextmanager
    def only_for_feedback(self, seconds: float) -> Iterator[None]:
        """For a hint or a trace. What goes wrong in it counts against no criterion."""
        doubts = self.loading.doubts
        before = dict(self._endless), self.seconds, doubts.trouble
        self.begin_criterion(seconds)
        try:
            yield
        finally:
            self.begin_criterion(before[1])
            self._endless, _, doubts.trouble = before

    @contextmanager
    def in_a_test(self) -> Iterator[None]:
        """Around a test that runs apart. Whatever it made of a refusal, that is no verdict."""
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
        # Under a definition with a syntax error there may be a stub that did load.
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
        # Without its classes, or a test that expects such an error from the call would pass.
        raise raised(trouble._replace(classes=()), None, site.spelling)

    def not_started(self, target: str) -> BaseException:
        if target not in self.program.found:
            return Missing(target)
        site = self.program.found[target].site
        name, place = NotImplementedError.__name__, Place(site.file, site.line)
        return raised(Error(name, name, "", place, (NotImplementedError,)), None, site.spelling)

    def require_session(self, session: object) -> None:
        if isinstance(session, ProcessSession) and session.stopped:
            raise replace(session.stopped)

    def run_script(self, request: Message) -> RunAccount:
        session = self.loaded.session
        self.forget_calls()
        reply = self.ask({"do": "script", **request}, "", None)
        with session.reading_a_reply():
            return checked_run(reply["run"])

    def shows(self, question: str, target: str, call: Call | None, **details: Any) -> bool:
        """Whether a watched run shows a "fold", a "sum" or an "origin" behind the target."""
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
        """Now, and not on first use: a new process begins with an empty folder."""
        self.loading.ensure(self.options)

    def ask(self, request: Message, function: str, call: Call | None) -> Message:
        self._refuse_if_endless(function)
        try:
            reply = self.loaded.session.ask(request, self.seconds)
        except Stopped as stopped:
            stopped.call, stopped.subject = call, function
            if stopped.reason == "time" and function and not self.options.replaced:
                self._endless[function, self.stand_ins, self.seconds] = stopped
            raise
        if "raised" not in reply:
            self._has_returned.add(function)
        return reply

    def _refuse_if_endless(self, function: str) -> None:
        if self._endless and (key := (function, self.stand_ins, self.seconds)) in self._endless:
            raise replace(self._endless[key])

    def call(
        self, callee: proxies.Callable, arguments: Sequence[Any], keywords: dict[str, Any]
    ) -> Any:
        call = Call(callee, [*map(copied, arguments)], keywords=keywords and copied(keywords))
        only_looks = isinstance(callee, proxies.Operation) and callee._only_looks()
        self._make(call, arguments, keywords, only_looks=only_looks)
        return call.result

    def _make(
        self, call: Call, arguments: Sequence[Any], keywords: dict[str, Any], *, only_looks: bool
    ) -> None:
        request = self._request("call", call.callee, [*arguments, *keywords.values()])
        session, request["keywords"] = self.loaded.session, [*keywords]
        if not only_looks:
            self.note(call)
        outer, session.printed, session.crossing.making = session.printed, [], call
        try:
            reply = self.ask(request, call.callee._function(), call)
        finally:
            earlier, session.printed = session.printed, outer
            if not only_looks:
                self.last_call = call
                self.recent_calls.append(call)
        self._check_method(reply, call.callee, session)
        with session.reading_a_reply():
            session.crossing.making = call
            (value,) = session.codec.unpack(reply.get("packet", _NOTHING))
            if reply.get("packet", _NOTHING)[0] and any(isinstance(a, MUTABLE) for a in arguments):
                call.changed = arguments
            failure = _failure(reply, value, call, session)
            if not failure:
                call.result = value
        if earlier or "printed" in reply:
            call.printed = "".join(earlier) + session.print_again(reply)
        if failure:
            call.error_name = failure.error.base if self.stand_ins else failure.error.name
            raise failure

    def _request(self, kind: str, callee: proxies.Callable, values: Sequence[Any]) -> Message:
        """Once values are packed they must be sent, so all that can refuse comes first."""
        reference = callee._reference()
        if self._endless:
            self._refuse_if_endless(callee._function())
        return {"do": kind, "callee": reference, "packet": self.loaded.session.codec.pack(*values)}

    def call_many(
        self,
        callee: proxies.Callable,
        first: Sequence[Any],
        table: CallTable,
        maker: tuple[proxies.Callable, Sequence[Any]] | None = None,
    ) -> Iterator[Batch]:
        """`maker` is the call that returned `callee`, if it is to be made anew for each case."""
        asked, values = maker or (callee, first)
        for batch in batches.split(callee, tuple(first), table):
            callee._reference()
            session = self.loaded.session
            request = batches.payload(batch, table, session) | self._request("batch", asked, values)
            request["is_maker"] = bool(maker)
            self.note(batch)
            try:
                reply = self.ask(request, callee._function(), None)
            except Stopped as stopped:
                if stopped.call is None and stopped.index in range(len(batch.arguments)):
                    stopped.call = batch.call(int(stopped.index or 0))
                raise
            self._check_method(reply, callee, session)
            with session.reading_a_reply():
                batches.fill_in(batch, reply, session)
                (value,) = session.codec.unpack(reply.get("packet", _NOTHING))
                failure = _failure(reply, value, None, session)
            if batch.results:
                self.last_call = batch.call(len(batch.results) - 1)
                yield batch
            if failure:
                if isinstance(failure, StopIteration):  # This generator cannot raise that.
                    failure = raised(failure.error._replace(classes=()), None)
                failure.call = batch.call(len(batch.results))
                raise failure

    def _check_method(
        self, reply: Message, callee: proxies.Callable, session: ProcessSession
    ) -> None:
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
