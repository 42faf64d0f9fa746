"""Make the calls that a suite asks for, and call back into the suite."""

import builtins
import marshal
import time
from _thread import RLock
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, NoReturn

from autograder.execution.child.calls.exporting import Exporter, NoSuchMethod
from autograder.execution.child.limits import KEPT_OUTPUT_BYTES, Limits
from autograder.execution.child.link import Link
from autograder.execution.child.loading.loader import Loader
from autograder.execution.child.tracebacks import MOST_CHARACTERS, describe, is_out_of_memory
from autograder.execution.protocol.codec import Codec
from autograder.execution.protocol.plan import Plan
from autograder.execution.protocol.wire import Message

_cached_loads = lru_cache(maxsize=4)(marshal.loads)  # Several tables often hold the same calls.
_clock = time.monotonic


class Calls:
    def __init__(self, link: Link, limits: Limits, stop: Callable[..., NoReturn]) -> None:
        self._link, self._limits, self._stop = link, limits, stop
        self._callback_lock = RLock()  # The student's threads call back one at a time.
        self._is_in_batch = self.is_calling_back = False
        self.index = 0  # The running call's position in its batch.

    def receive(self, plan: Plan) -> None:
        if not hasattr(self, "_plan"):  # A later plan differs only in its code, and handles stay.
            self._plan = plan
            self._exporter = Exporter(plan, self._call_back, self._refuse)
            self.codec: Codec = self._exporter.codec

    def use_loader(self, loader: Loader) -> None:
        self._exporter.targets = loader.values
        self.codec.judged_classes.update(v for v in loader.values.values() if isinstance(v, type))

    def call(self, request: Message) -> Message:
        arguments, reply = self.codec.unpack(request["packet"]), Message()
        self._is_in_batch = False
        names = request["keywords"]
        named = dict(zip(names, arguments[-len(names) :], strict=True)) if names else {}
        del arguments[len(arguments) - len(names) :]
        try:
            function = self._exporter.find(request["callee"])
            result = function(*arguments, **named)
        except NoSuchMethod as missing:
            return {"members": missing.args[0]}
        except BaseException as error:
            reply = self._raised(error)
        else:
            reply["packet"] = self.codec.pack(result)
        self._exporter.refuse_changed_copies()
        return reply | self._take_printed()

    def call_many(self, request: Message) -> Message:
        """Call one function for each row of a table, until a call raises."""
        first = self.codec.unpack(request["packet"])
        try:
            function = self._exporter.find(request["callee"])
        except NoSuchMethod as missing:
            return {"members": missing.args[0]}
        function = partial(function, *first) if first else function
        if request["is_maker"]:
            function = partial(self._make_and_call, function)
        reply: Message = {"results": [], "changed": {}, "printed": {}}
        self._is_in_batch = True
        try:
            self._call_each(function, request, reply)
        except BaseException as error:
            return reply | self._raised(error)
        finally:
            self._is_in_batch = False
        self._exporter.refuse_changed_copies()
        return reply | {"packet": self.codec.pack(None)}

    def _make_and_call(self, maker: Callable[[], Any], *arguments: Any) -> Any:
        function = maker()
        self._limits.drop_output()
        return function(*arguments)

    def _call_each(self, function: Callable[..., Any], request: Message, reply: Message) -> None:
        codec, limits, results = self.codec, self._limits, reply["results"]
        originals = _cached_loads(request["calls"])
        is_literal, has_objects = request["is_literal"], request["has_objects"]
        calls = marshal.loads(request["calls"]) if is_literal else map(codec.decode, originals)
        output = limits.output
        for self.index, arguments in enumerate(calls):
            if _clock() > limits.shared_until:  # The limit is for each call, not the batch.
                self._link.tell({"at": self.index})
                limits.restart()
            # The host encodes objects in another way, so its encoding cannot be compared.
            before = codec.encode(arguments) if has_objects else originals[self.index]
            try:
                result = function(*arguments)
            except SystemExit:
                if not output:
                    raise
                result = None  # A program may end with `sys.exit()`.
            index = len(results)
            if type(result) is int and result.bit_length() < 64:
                results.append(result)
            else:
                results.append(codec.encode(result))
            is_unchanged = not arguments or (is_literal and arguments == before)
            if not is_unchanged and (now := codec.encode(arguments)) != before:
                reply["changed"][index] = now
            if output:
                kept = None if self._plan["reads_output"] else 200  # Enough for a message.
                reply["printed"][index] = self._take_printed()["printed"][:kept]

    def _take_printed(self) -> Message:
        output, errors = self._limits.output, self._limits.error_output
        if not (output or errors):
            return {}
        if self._plan["reads_output"] and max(len(output), len(errors)) >= KEPT_OUTPUT_BYTES:
            self._refuse("long text")
        return {"stderr": errors.decode(errors="replace"), "printed": self._limits.take_output()}

    def _refuse(self, what: str) -> NoReturn:
        """Stop on something that cannot cross. The host then runs the suite together."""
        self._stop("size", None)

    def _raised(self, error: BaseException) -> Message:
        """Only an exception's classes, text and arguments are sent to the host."""
        if is_out_of_memory(error):
            raise error
        described = describe(error)
        # `pytest.raises` would search the notes too, and all of the text.
        if hasattr(error, "__notes__") or len(described["text"]) == MOST_CHARACTERS:
            self._refuse("error with notes or a long text")
        return {"raised": described, "packet": self.codec.pack(error.args)}

    def _call_back(self, number: int, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        with self._callback_lock:
            question = {"callback": number, "keywords": list(keywords)}
            printed = {} if self._is_in_batch else self._take_printed()
            packet = self.codec.pack(*arguments, *keywords.values())
            outer, self.is_calling_back = self.is_calling_back, True
            try:
                answer = self._link.ask({**question, **printed, "packet": packet})
            finally:
                self.is_calling_back = outer
            (result,) = self.codec.unpack(answer["packet"])
        if answer["raises"]:
            raise getattr(builtins, answer["raises"])(*result)
        return result

    def answer_within(self, request: Message) -> Message:
        """Answer a call that a callback makes. It runs within the outer call's time limit."""
        outer = self.index, self._is_in_batch
        try:
            return {"call": self.call, "batch": self.call_many}[request["do"]](request)
        except Exception as error:
            return {"raised": describe(error)}
        finally:
            self.index, self._is_in_batch = outer
