"""Make the calls that a suite asks for."""

import builtins
import marshal
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from types import ModuleType
from typing import IO, Any, cast

from autograder.execution.child.given_modules import given_module
from autograder.execution.child.limits import Limits
from autograder.execution.child.loader import Loader
from autograder.execution.child.methods import members_of, spellings_of
from autograder.execution.child.tracebacks import describe
from autograder.execution.protocol.codec import MUTABLE, Codec
from autograder.execution.protocol.operations import OPERATIONS
from autograder.execution.protocol.plan import Plan
from autograder.execution.protocol.time_limits import SHARED_SECONDS
from autograder.execution.protocol.wire import Message, read_request, write_reply

_clock = time.monotonic


class NoSuchMethod(Exception):
    pass


class Calls:
    def __init__(self, requests: IO[bytes], replies: IO[bytes], limits: Limits) -> None:
        self._requests, self._replies, self._limits = requests, replies, limits
        self._handles: list[Any] = []
        self._handle_of: dict[int, int] = {}
        self._methods: dict[tuple[type, str], list[str]] = {}
        self.index = 0  # Of the running call, in its batch.

    def receive(self, plan: Plan) -> None:
        self._plan = plan
        import_given = cast(Callable[[str], ModuleType], partial(given_module, plan=plan))
        self.codec = Codec(plan["given"], import_given, self._export, self._adopt)

    def lead_to(self, loader: Loader) -> None:
        self._loader = loader
        self.codec.judged_classes.update(v for v in loader.values.values() if isinstance(v, type))

    def call(self, request: Message) -> Message:
        try:
            function = self._callee(request["callee"])
        except NoSuchMethod as missing:
            return {"members": missing.args[0]}
        arguments = self.codec.decode(request["arguments"])
        keywords = self.codec.decode(request["keywords"])
        reply: Message = {}
        try:
            result = function(*arguments, **keywords)
        except MemoryError:
            raise
        except BaseException as error:
            reply["raised"] = describe(error)
        else:
            reply["result"] = self.codec.encode(result)
            if type(result) in MUTABLE:
                reply["identity"] = self._handle(result)
                reply["argument"] = [i for i, each in enumerate(arguments) if each is result]
        reply["changed"] = self.codec.changes(arguments, request["arguments"])
        reply["printed"] = self._limits.take_output()
        return reply

    def sweep(self, request: Message) -> Message:
        try:
            function = self._callee(request["callee"])
        except NoSuchMethod as missing:
            return {"members": missing.args[0]}
        codec, limits = self.codec, self._limits
        function = partial(function, *codec.decode(request["first"]))
        originals = marshal.loads(request["calls"])
        calls = (
            marshal.loads(request["calls"]) if request["is_literal"] else codec.decode(originals)
        )
        results: list[Any] = []
        reply: Message = {"results": results, "changed": {}, "printed": {}}
        restarted = _clock()
        for index, arguments in enumerate(calls):
            self.index = index
            if _clock() - restarted > SHARED_SECONDS:  # The limit is for each call, not the batch.
                write_reply(self._replies, {"at": index})
                limits.restart()
                restarted = _clock()
            try:
                results.append(codec.encode(function(*arguments)))
            except MemoryError:
                raise
            except BaseException as error:
                if not (isinstance(error, SystemExit) and limits.output):
                    return {**reply, "raised": describe(error)}
                results.append(None)  # A program may end with `sys.exit()`.
            before = originals[index]
            if arguments != before and (changed := codec.changes(arguments, before)):
                reply["changed"][index] = changed
            if limits.output:
                kept = None if len(reply["printed"]) < 200 else 200
                reply["printed"][index] = limits.take_output()[:kept]
        return reply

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
        write_reply(self._replies, {"callback": callback, "arguments": self.codec.encode(plain)})
        answer = read_request(self._requests)
        if "error" in answer:
            raise TypeError(answer["error"])
        self.codec.apply(answer["changed"], plain)
        return (
            plain[answer["argument"][0]]
            if answer["argument"]
            else self.codec.decode(answer["result"])
        )
