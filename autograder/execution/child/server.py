"""Answer the trusted side's requests, one at a time."""

import builtins
import marshal
import os
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from types import FrameType, ModuleType
from typing import IO, Any, NoReturn, cast

from autograder.execution.child import folds, own_tests, stand_ins
from autograder.execution.child.broken_versions import Breaker
from autograder.execution.child.given_modules import given_module
from autograder.execution.child.limits import Limits, reset_logging
from autograder.execution.child.loader import Adopt, Loader
from autograder.execution.child.methods import members_of, spellings_of
from autograder.execution.child.origins import Origins
from autograder.execution.child.tracebacks import describe, frames_at, frames_of
from autograder.execution.embedded_pytest import Pytest
from autograder.execution.protocol.codec import MUTABLE, Codec
from autograder.execution.protocol.operations import OPERATIONS
from autograder.execution.protocol.plan import Plan
from autograder.execution.protocol.wire import Message, read_request, write_reply

_exit, _clock = os._exit, time.monotonic


class NoSuchMethod(Exception):
    pass


class Server:
    def __init__(self, requests: IO[bytes], replies: IO[bytes], session: Pytest | None) -> None:
        self._requests, self._replies, self._session = requests, replies, session
        self._limits = Limits(self._stop)
        self._handles: list[Any] = []
        self._handle_of: dict[int, int] = {}
        self._call_index = 0
        self._methods: dict[tuple[type, str], list[str]] = {}

    def serve(self) -> NoReturn:
        try:
            write_reply(self._replies, {"ready": True})
            while True:
                self._answer(read_request(self._requests))
        finally:
            _exit(1)

    def _answer(self, request: Message) -> None:
        self._call_index = 0
        self._limits.restart()
        try:
            reply = getattr(self, f"_do_{request['do']}")(request)
        except MemoryError as error:
            self._stop("memory", None, frames_of(error))
        except BaseException as error:
            reply = {"raised": describe(error)}
        self._limits.take_output()
        write_reply(self._replies, reply)

    def _stop(self, reason: str, frame: FrameType | None, frames: Any = None) -> NoReturn:
        """End the process, since student code may catch any exception."""
        try:
            where = {"frames": frames or frames_at(frame), "index": self._call_index}
            write_reply(self._replies, {"stopped": reason, **where})
        finally:
            _exit(1)

    def _announce(self, step: int | str) -> None:
        write_reply(self._replies, {"at": step})
        self._limits.restart()

    def _do_load(self, request: Message) -> Message:
        if "plan" in request:
            self._receive(request["plan"])
        plan, purpose = self._plan, request["purpose"]
        reset_logging()
        provided = stand_ins.build(request["stand_ins"], request["reference"], plan)
        provided |= {name: self._codec.decode(fake) for name, fake in request["replaced"].items()}
        self._origins = Origins(request["maker"])
        self._breaker = Breaker(request["judged"], plan)
        adopt: Adopt = self._breaker.adopt if purpose == "tests" else self._origins.adopt
        self._loader = loader = Loader(plan, provided, adopt, request["skip"], self._announce)
        for index, module in enumerate(plan["modules"]):
            if module["is_needed"]:
                loader.module(index)
        self._test_modules = (
            own_tests.modules_with_tests(plan, loader) if purpose == "tests" else {}
        )
        self._codec.judged_classes.update(v for v in loader.values.values() if isinstance(v, type))
        errors = [[index, describe(error)] for index, error in islice(loader.errors.items(), 200)]
        return {"defined": list(loader.values), "errors": errors}

    def _receive(self, plan: Plan) -> None:
        self._plan = plan
        import_given = cast(Callable[[str], ModuleType], partial(given_module, plan=plan))
        self._codec = Codec(plan["given"], import_given, self._export, self._adopt)
        for path, content in plan["attachments"].items():
            for place in {Path(path), Path(Path(path).name)}:
                place.parent.mkdir(parents=True, exist_ok=True)
                place.write_bytes(content)

    def _do_call(self, request: Message) -> Message:
        try:
            function = self._callee(request["callee"])
        except NoSuchMethod as missing:
            return {"members": missing.args[0]}
        arguments = self._codec.decode(request["arguments"])
        keywords = self._codec.decode(request["keywords"])
        reply: Message = {}
        try:
            result = function(*arguments, **keywords)
        except MemoryError:
            raise
        except BaseException as error:
            reply["raised"] = describe(error)
        else:
            reply["result"] = self._codec.encode(result)
            if type(result) in MUTABLE:
                reply["identity"] = self._handle(result)
                reply["argument"] = [i for i, each in enumerate(arguments) if each is result]
        reply["changed"] = self._codec.changes(arguments, request["arguments"])
        reply["printed"] = self._limits.take_output()
        return reply

    def _do_sweep(self, request: Message) -> Message:
        try:
            function = self._callee(request["callee"])
        except NoSuchMethod as missing:
            return {"members": missing.args[0]}
        codec, limits = self._codec, self._limits
        function = partial(function, *codec.decode(request["first"]))
        originals = marshal.loads(request["calls"])
        calls = (
            marshal.loads(request["calls"]) if request["is_literal"] else codec.decode(originals)
        )
        results: list[Any] = []
        reply: Message = {"results": results, "changed": {}, "printed": {}}
        restarted = _clock()
        for index, arguments in enumerate(calls):
            self._call_index = index
            if _clock() - restarted > 0.1:  # The limit is for each call, not for the batch.
                limits.restart()
                restarted = _clock()
            try:
                results.append(codec.encode(function(*arguments)))
            except MemoryError:
                raise
            except BaseException as error:
                return {**reply, "raised": describe(error)}
            before = originals[index]
            if arguments != before and (changed := codec.changes(arguments, before)):
                reply["changed"][index] = changed
            if limits.output:
                kept = None if len(reply["printed"]) < 200 else 200
                reply["printed"][index] = limits.take_output()[:kept]
        return reply

    def _do_fold(self, request: Message) -> Message:
        function = partial(self._loader.call_afresh, request["target"])
        return {"verdict": folds.is_fold(function, self._codec.decode(request["items"]))}

    def _do_sum(self, request: Message) -> Message:
        function = partial(self._loader.call_afresh, request["target"])

        def answer(argument: Any) -> Any:
            return function(self._codec.decode(argument)), self._limits.take_output()

        first, second = (partial(answer, argument) for argument in request["arguments"])
        return {"verdict": folds.adds_up_by_fold(first, second)}

    def _do_origin(self, request: Message) -> Message:
        return {"verdict": self._origins.made(self._loader.values[request["target"]])}

    def _do_tests(self, request: Message) -> Message:
        assert self._session
        runs = own_tests.run_tests(
            request, self._test_modules, self._session, self._breaker, self._announce
        )
        return {"runs": list(runs)}

    def _callee(self, reference: list[Any]) -> Any:
        owner, *method = reference
        if owner is None:
            return OPERATIONS[method[0]][0]
        value = self._loader.values[owner] if isinstance(owner, str) else self._handles[owner]
        if not method:
            return value
        kind = value if isinstance(value, type) else type(value)
        if (kind, method[0]) not in self._methods:
            self._methods[kind, method[0]] = spellings_of(method[0], kind, self._plan)
        if spellings := self._methods[kind, method[0]]:
            return getattr(value, spellings[0])
        raise NoSuchMethod(list(members_of(kind))[:200])

    def _handle(self, value: Any) -> int:
        if id(value) not in self._handle_of:
            self._handle_of[id(value)] = len(self._handles)
            self._handles.append(value)
        return self._handle_of[id(value)]

    def _export(self, value: Any) -> Message:
        return {"handle": [self._handle(value), type(value).__name__, callable(value)]}

    def _adopt(self, tag: str, content: Any) -> Any:
        if tag == "builtin":
            return getattr(builtins, content)
        if tag == "callee":
            return self._callee(content)
        return lambda *arguments, **keywords: self._call_back(
            content, *arguments, *keywords.values()
        )

    def _call_back(self, callback: int, *arguments: Any) -> Any:
        lazy = (Iterator, range)
        plain = [list(islice(a, 10_000)) if isinstance(a, lazy) else a for a in arguments]
        write_reply(self._replies, {"callback": callback, "arguments": self._codec.encode(plain)})
        answer = read_request(self._requests)
        if "error" in answer:
            raise TypeError(answer["error"])
        self._codec.apply(answer["changed"], plain)
        return (
            plain[answer["argument"][0]]
            if answer["argument"]
            else self._codec.decode(answer["result"])
        )
