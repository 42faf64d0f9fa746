"""Call a student's code as if it were local."""

import copy
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from autograder.execution.host import batches, proxies
from autograder.execution.host.calls import Batch, Call, Table
from autograder.execution.host.failures import Error, Missing, Place, Stopped, raised
from autograder.execution.host.launcher import Launcher
from autograder.execution.host.loading import Loaded, Loading, Setting
from autograder.execution.host.process_session import ProcessSession
from autograder.execution.host.reference_code import Reference
from autograder.execution.protocol.codec import MUTABLE
from autograder.execution.protocol.wire import Message
from autograder.source.definitions import State
from autograder.source.program import Program


class Student:
    def __init__(self, program: Program, launcher: Launcher, reference: Reference) -> None:
        self.program = program
        self.loading = Loading(program, launcher, reference)
        self.setting = Setting()
        self.seconds = program.exercise.most_seconds  # For one call.
        self.last_call: Call | None = None
        # A function that ran out of time is not given the time again.
        self.endless: dict[tuple[str, frozenset[str], float], Stopped] = {}
        self._has_returned: set[str] = set()

    @property
    def stand_ins(self) -> frozenset[str]:
        return self.setting.stand_ins

    @property
    def loaded(self) -> Loaded:
        return self.loading.ensure(self.setting)

    def close(self) -> None:
        self.loading.close()

    def begin_criterion(self, seconds: float) -> None:
        """A function that hangs only on some inputs may still do what another criterion needs."""
        self.endless = {k: v for k, v in self.endless.items() if k[0] not in self._has_returned}
        self.seconds = seconds
        self.loading.launcher.watchdog.begin_criterion(self.program.exercise.most_seconds)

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
        key = (function, self.stand_ins, self.seconds)
        if key in self.endless:
            raise replace(self.endless[key])
        try:
            reply = self.loaded.session.ask(request, self.seconds)
        except Stopped as stopped:
            stopped.call, stopped.subject = call, function
            if stopped.reason == "time" and function and not self.setting.replaced:
                self.endless[key] = stopped
            raise
        if "raised" not in reply:
            self._has_returned.add(function)
        return reply

    def call(
        self, callee: proxies.Callable, arguments: Sequence[Any], keywords: dict[str, Any]
    ) -> Any:
        reference, session = callee._reference(), self.loaded.session
        before = [copy.copy(each) if isinstance(each, MUTABLE) else each for each in arguments]
        call = self.last_call = session.making = Call(callee, before, keywords=keywords)
        request = {
            "do": "call",
            "callee": reference,
            "arguments": session.codec.encode(list(arguments)),
            "keywords": session.codec.encode(keywords),
        }
        reply = self.ask(request, callee._function(), call)
        self._check_method(reply, callee, session)
        with session.distrusting():
            call.printed = str(reply.get("printed", ""))
            if reply.get("changed"):
                session.codec.apply(reply["changed"], arguments)
                call.changed = arguments
            error = session.error(reply["raised"]) if "raised" in reply else None
            call.result = None if error else self._result(reply, arguments, session)
        sys.stdout.write(call.printed.encode(errors="replace").decode())
        if error:
            raise raised(error, call)
        proxies.note_in_history(call)
        return call.result

    def sweep(
        self, callee: proxies.Callable, first: Sequence[Any], table: Table
    ) -> Iterator[Batch]:
        for batch in batches.split(callee, tuple(first), table):
            reference, session = callee._reference(), self.loaded.session
            request = {"do": "sweep", "callee": reference, **batches.payload(batch, table, session)}
            try:
                reply = self.ask(request, callee._function(), None)
            except Stopped as stopped:
                if stopped.call is None and stopped.index in range(len(batch.arguments)):
                    stopped.call = batch.call(int(stopped.index or 0))
                raise
            self._check_method(reply, callee, session)
            with session.distrusting():
                error = batches.fill_in(batch, reply, session)
            if batch.results:
                self.last_call = batch.call(len(batch.results) - 1)
                yield batch
            if error:
                raise raised(error, batch.call(len(batch.results)))

    def _result(self, reply: Message, arguments: Sequence[Any], session: ProcessSession) -> Any:
        if reply.get("argument"):
            return arguments[reply["argument"][0]]
        value = session.codec.decode(reply["result"])
        return session.mirror(reply["identity"], value) if "identity" in reply else value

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
