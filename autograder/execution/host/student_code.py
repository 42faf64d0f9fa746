"""Call a student's code as if it were local."""

import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from autograder.execution.host import batches, proxies
from autograder.execution.host.active import active_code
from autograder.execution.host.calls import Batch, Call, Table
from autograder.execution.host.failures import (
    Error,
    Missing,
    Place,
    Stopped,
    mark_as_raised,
    raised,
)
from autograder.execution.host.launcher import Launcher
from autograder.execution.host.loading import Loaded, Loading, Setting
from autograder.execution.host.object_history import note_in_history
from autograder.execution.host.process_session import ProcessSession
from autograder.execution.host.reference_code import Reference
from autograder.execution.protocol.containers import MUTABLE, copied
from autograder.execution.protocol.time_limits import IN_ALL
from autograder.execution.protocol.wire import Message
from autograder.source.definitions import State
from autograder.source.program import Program

_NOTHING: tuple[Any, ...] = ((), (None,), ())  # A packet with no news.


class Student:
    def __init__(self, program: Program, launcher: Launcher, reference: Reference) -> None:
        self.program = program
        self.loading = Loading(program, launcher, reference)
        self.setting = Setting()
        self.seconds = program.exercise.most_seconds  # For one call.
        self.last_call: Call | None = None
        self.recent_calls: deque[Call] = deque(maxlen=8)
        self._turn = threading.RLock()  # A suite's threads call one at a time.
        # A function that ran out of time is not given the time again.
        self.endless: dict[tuple[str, frozenset[str], float], Stopped] = {}
        self._has_returned: set[str] = set()

    @property
    def stand_ins(self) -> frozenset[str]:
        return self.setting.stand_ins

    @property
    def loaded(self) -> Loaded:
        loaded = self.loading.loaded
        if loaded and loaded.setting is self.setting and not loaded.session.stopped:
            return loaded
        return self.loading.ensure(self.setting)

    @property
    def session(self) -> ProcessSession | None:
        """That of the running process, if there is one."""
        loaded = self.loading.loaded
        return loaded.session if loaded and not loaded.session.stopped else None

    @property
    def scratch(self) -> Path:
        return self.loading.launcher.scratch

    def forget_calls(self) -> None:
        self.last_call = None
        self.recent_calls.clear()

    def close(self) -> None:
        self.loading.close()

    def begin_criterion(self, seconds: float, in_all: int = IN_ALL) -> None:
        """A function that hangs only on some inputs may still do what another criterion needs."""
        self.endless = {k: v for k, v in self.endless.items() if k[0] not in self._has_returned}
        self.seconds = seconds
        self.loading.launcher.watchdog.allow_in_all(in_all * self.program.exercise.most_seconds)

    @contextmanager
    def loaded_with(self, **changes: Any) -> Iterator[None]:
        before, self.setting = self.setting, replace(self.setting, **changes)
        try:
            yield
        finally:
            self.setting = before

    def require(self, target: str) -> None:
        """Raise the reason why a target cannot be called, if there is one."""
        if target in self.stand_ins or target in self.setting.replaced:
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
        raise raised(trouble, None, site.spelling) if trouble else Missing(target)

    def not_started(self, target: str) -> Exception:
        if target not in self.program.found:
            return Missing(target)
        site = self.program.found[target].site
        stub = Error("NotImplementedError", "NotImplementedError", "", Place(site.file, site.line))
        return raised(stub, None, site.spelling)

    def require_session(self, session: object) -> None:
        if isinstance(session, ProcessSession) and session.stopped:
            raise replace(session.stopped)

    def ask(self, request: Message, function: str, call: Call | None) -> Message:
        self._refuse_if_endless(function)
        try:
            reply = self.loaded.session.ask(request, self.seconds)
        except Stopped as stopped:
            stopped.call, stopped.subject = call, function
            if stopped.reason == "time" and function and not self.setting.replaced:
                self.endless[function, self.stand_ins, self.seconds] = stopped
            raise
        if "raised" not in reply:
            self._has_returned.add(function)
        return reply

    def _refuse_if_endless(self, function: str) -> None:
        if self.endless and (key := (function, self.stand_ins, self.seconds)) in self.endless:
            raise replace(self.endless[key])

    def call(
        self, callee: proxies.Callable, arguments: Sequence[Any], keywords: dict[str, Any]
    ) -> Any:
        call = Call(callee, [*map(copied, arguments)], keywords=keywords and copied(keywords))
        is_aside = isinstance(callee, proxies.Operation) and callee._is_aside()
        with self._turn:
            self._make(call, arguments, keywords, is_aside=is_aside)
        if not is_aside:
            note_in_history(call)
        return call.result

    def _make(
        self, call: Call, arguments: Sequence[Any], keywords: dict[str, Any], *, is_aside: bool
    ) -> None:
        request = self._request("call", call.callee, [*arguments, *keywords.values()])
        session, request["keywords"] = self.loaded.session, [*keywords]
        outer, session.printed, session.crossing.making = session.printed, [], call
        try:
            reply = self.ask(request, call.callee._function(), call)
        finally:
            earlier, session.printed = session.printed, outer
            if not is_aside:
                self.last_call = call
                self.recent_calls.append(call)
        self._check_method(reply, call.callee, session)
        with session.distrusting():
            session.crossing.making = call
            (value,) = session.codec.unpack(reply.get("packet", _NOTHING))
            if reply.get("packet", _NOTHING)[0] and any(isinstance(a, MUTABLE) for a in arguments):
                call.changed = arguments
            error = session.error(reply["raised"]) if "raised" in reply else None
            if not error:
                call.result = arguments[reply["argument"][0]] if reply.get("argument") else value
        if earlier or "printed" in reply:
            call.printed = "".join(earlier) + session.print_again(reply)
        if error:
            call.error_name = error.base if self.stand_ins else error.name
            raise _exception(value, error, call, session)

    def _request(self, kind: str, callee: proxies.Callable, values: Sequence[Any]) -> Message:
        """Once values are packed they must be sent, so all that can refuse comes first."""
        reference = callee._reference()
        if self.endless:
            self._refuse_if_endless(callee._function())
        return {"do": kind, "callee": reference, **self.loaded.session.packed(values)}

    def sweep(
        self,
        callee: proxies.Callable,
        first: Sequence[Any],
        table: Table,
        maker: tuple[proxies.Callable, Sequence[Any]] | None = None,
    ) -> Iterator[Batch]:
        """`maker` is the call that returned `callee`, if it is to be made anew for each case."""
        asked, values = maker or (callee, first)
        for batch in batches.split(callee, tuple(first), table):
            callee._reference()
            session = self.loaded.session
            request = batches.payload(batch, table, session) | self._request("sweep", asked, values)
            request["is_maker"] = bool(maker)
            try:
                reply = self.ask(request, callee._function(), None)
            except Stopped as stopped:
                if stopped.call is None and stopped.index in range(len(batch.arguments)):
                    stopped.call = batch.call(int(stopped.index or 0))
                raise
            self._check_method(reply, callee, session)
            with session.distrusting():
                batches.fill_in(batch, reply, session)
                (value,) = session.codec.unpack(reply.get("packet", _NOTHING))
                error = session.error(reply["raised"]) if "raised" in reply else None
            if batch.results:
                self.last_call = batch.call(len(batch.results) - 1)
                yield batch
            if error:
                raise _exception(value, error, batch.call(len(batch.results)), session)

    def _check_method(
        self, reply: Message, callee: proxies.Callable, session: ProcessSession
    ) -> None:
        if "members" in reply:
            with session.distrusting():
                names = tuple(name for name in reply["members"] if name in self.program.all_words)
            owner = callee._owner
            kind = owner._kind if isinstance(owner, proxies.Handle) else ""
            is_known = kind in self.program.all_words
            raise Missing(f"{kind}.{callee._name}" if is_known else callee._function(), names)


def _exception(value: Any, error: Error, call: Call, session: ProcessSession) -> BaseException:
    if not issubclass(type(value), BaseException):
        return raised(error, call)
    if session.crossing.is_own(value) and not isinstance(value, Exception):
        return cast(BaseException, value)  # The suite's own `pytest.fail`, say, in a callback.
    return mark_as_raised(value, raised(error, call))


def active_student() -> Student:
    return cast(Student, active_code())
