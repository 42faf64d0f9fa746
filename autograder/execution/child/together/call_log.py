"""Note the calls that a test makes of the student's code, so that a message can name them."""

import builtins
import io
import operator
import re
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from enum import Enum
from functools import partial
from types import FunctionType, MethodType
from typing import Any

from autograder.execution.child.loading.methods import members_of
from autograder.execution.child.together.student_work import StudentWork
from autograder.execution.protocol.wire import Message

# A suite may patch `len`, to forbid it or to count its calls.
globals()["__builtins__"] = {**vars(builtins)}

MOST_CALLS = 1000
MOST_UNRELATED = 20  # Calls that are told of, though they share no object with the failing one.
MOST_COPIED_ITEMS = 1000
MOST_LETTERS = 5000
_MOST_READ_BACK = 100_000
# These are handed the student's function, at this position, and make the call themselves.
_CALLING = {"assertRaises": 1, "assertRaisesRegex": 2, "raises": 1}
_CALLING |= dict.fromkeys(("check_all", "run_all", "printed", "result"), 0)
# Used on one of the student's objects, these run its code.
_OPERATIONS = {len, str, repr, abs, next, getattr, operator.getitem}
_OPERATIONS |= {operator.add, operator.sub, operator.mul, operator.truediv}
_COPIED = (list, dict, set, deque, bytearray, Counter, defaultdict, OrderedDict)
_ARRAYS = ("ndarray", "DataFrame", "Series")
_PLAIN = (*_COPIED, tuple, str, bytes, int, float, bool, type(None))
_BUILT_IN, _PRINT, _GETATTR = type(len), print, getattr


@dataclass(eq=False, slots=True)
class LoggedCall:
    function: Any
    before: list[Any]
    keywords: dict[str, Any]
    number: int  # Among the test's calls.
    line: int  # In the suite.
    result: Any = None
    printed: str = ""
    error: BaseException | None = None
    is_one_of_many: bool = False  # Made by `run_all`, so a failure may be about any of those.

    @property
    def error_name(self) -> str:
        return type(self.error).__name__ if self.error is not None else ""


class CallLog:
    """The suite's `f(x)` runs as `watch(f)(x)`, so the student's objects stay as they are.

    Each call is made inside `around(its number)`. Without `keeps`, nothing is kept alive.
    """

    def __init__(self, work: StudentWork, *, keeps: bool) -> None:
        self._work, self.keeps = work, keeps
        self.around: Callable[[int], AbstractContextManager[Any]] = nullcontext
        self.on_compared: Callable[[Any], Any] = lambda value: value
        self.calls: list[LoggedCall] = []
        self._of_earlier_tests: list[LoggedCall] = []
        self.clear()

    def clear(self) -> None:
        """The last calls are kept, as they may be why the next test fails, or make its objects."""
        self._of_earlier_tests = [*self._of_earlier_tests, *self.calls][-MOST_UNRELATED:]
        self.calls = []
        self.running: LoggedCall | None = None
        self.advice: list[str] = []  # What the test itself printed.
        self._count = 0

    def watch(self, function: Any, operation: str = "") -> Any:
        if operation:
            function = _GETATTR if operation == "getattr" else getattr(operator, operation)
        if self.running:
            return function
        kind = type(function)
        if function is _PRINT:
            return partial(self._advising, function)
        if (kind is _BUILT_IN or function is str) and function in _OPERATIONS:
            return partial(self._operating, function)
        if self._work.owns(function):
            return self._logging(self._work.renewed(function))
        if kind is FunctionType or kind is MethodType:
            home = str(getattr(function, "__module__", ""))
            if home == "doctest":
                return partial(self._advising, function)
            if home.startswith(("unittest", "_pytest", "autograder")):
                at = _CALLING.get(getattr(function, "__name__", ""))
                return function if at is None else partial(self._through_helper, function, at)
        return function

    def _logging(self, function: Any) -> Callable[..., Any]:
        def logged(*arguments: Any, **keywords: Any) -> Any:
            named = {name: _copied(value) for name, value in keywords.items()}
            before, line = [*map(_copied, arguments)], sys._getframe(1).f_lineno
            call = self.running = LoggedCall(function, before, named, self._count, line)
            self._count += 1
            if self.keeps:
                self.calls.append(call)
                if len(self.calls) > 2 * MOST_CALLS:
                    del self.calls[:MOST_CALLS]
            start = _output_so_far()
            try:
                with self.around(call.number):
                    call.result = function(*arguments, **keywords)
            except BaseException as error:
                call.error = error if self.keeps else None
                raise
            finally:
                self.running, call.printed = None, _output_since(start)
            return call.result

        logged.__name__ = function.__name__ if type(function) in (FunctionType, MethodType) else "f"
        return logged

    def _operating(self, operation: Any, /, *arguments: Any, **keywords: Any) -> Any:
        is_logged = arguments and self._work.owns(type(arguments[0]))
        return (self._logging(operation) if is_logged else operation)(*arguments, **keywords)

    def _advising(self, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        start = _output_so_far()
        try:
            return function(*arguments, **keywords)
        finally:
            if text := _output_since(start).strip("*\n "):
                self.advice = [*self.advice[-2:], text]

    def _through_helper(self, helper: Any, at: int, /, *arguments: Any, **keywords: Any) -> Any:
        given = [*arguments]
        for function in given[at : at + 1]:
            if type(function) is partial and not self._work.owns(function):
                given[at] = partial(self.watch(function.func), *function.args, **function.keywords)
            else:
                given[at] = self.watch(function)
        if given and helper.__name__ == "check_all":
            given[0] = self._checked(given[0], is_curried=bool(keywords.get("curried")))
        answer = helper(*given, **keywords)
        for call in self.calls[-1:] if helper.__name__ == "run_all" else ():
            call.is_one_of_many = True
        return answer

    def _checked(self, function: Any, *, is_curried: bool) -> Callable[..., Any]:
        if is_curried:
            return lambda: self._checked(self.watch(function()), is_curried=False)
        return lambda *arguments: self.on_compared(function(*arguments))

    def _leading_to(self, last: LoggedCall) -> list[LoggedCall]:
        """The calls that have to do with its objects, and the last few others."""
        earlier = [*self._of_earlier_tests, *self.calls[: self.calls.index(last) + 1]]
        chosen, objects = list[LoggedCall](), set[int]()
        for back, call in enumerate(reversed(earlier)):
            owner = getattr(call.function, "__self__", call.function)
            parts = (owner, *call.before, *call.keywords.values(), call.result)
            own = {id(e) for e in parts if self._work.owns(e) and not self._work.target_of(e)}
            is_quick = back <= MOST_UNRELATED and all(
                self._work.owns(e) or _is_plain(e) for e in parts[1:]
            )
            if not back or own & objects or is_quick:
                chosen.append(call)
                objects |= own
        return chosen[::-1]

    def described(self, last: Any, *, may_run_code: bool = True) -> list[Message]:
        """The calls up to `last`. An object that one of them made is known by that call's index."""
        calls, makers = self._leading_to(last) if last in self.calls else [], dict[int, int]()

        def value(each: Any) -> Message:
            if id(each) in makers:
                return {"made_by": makers[id(each)]}
            if target := self._work.target_of(each):
                return {"target": target}
            return described_value(each, may_run_code=may_run_code)

        described = []
        for index, call in enumerate(calls):
            function = call.function
            is_method = type(function) is MethodType and not self._work.target_of(function)
            described.append(
                {
                    "number": -1 if call in self._of_earlier_tests else call.number,
                    "callee": value(function.__self__ if is_method else function),
                    "method": _name_of(function) if is_method else "",
                    "operation": "" if self._work.owns(function) else function.__name__,
                    "arguments": [*map(value, call.before)],
                    "keywords": {name: value(each) for name, each in call.keywords.items()},
                    "result": value(call.result),
                    "printed": call.printed,
                    "error": call.error_name,
                }
            )
            if self._work.owns(call.result) and not isinstance(call.result, Enum):
                makers.setdefault(id(call.result), index)
        return described


def _name_of(method: Any) -> str:
    """The one under which its class has it: it may be a `lambda`, or a decorator's wrapper."""
    members, own = members_of(type(method.__self__)), str(getattr(method, "__name__", ""))
    names = [name for name, member in members.items() if member is method.__func__]
    return own if own in names or not names else names[0]


def _output_so_far() -> int:
    """How far the output has come: on the grader's console, under `capsys` or in a `StringIO`."""
    stream: Any = sys.stdout
    try:
        stream = stream.buffer if issubclass(type(stream), io.TextIOWrapper) else stream
        if issubclass(type(stream), io.StringIO | io.BytesIO):
            return int(stream.tell())
        return len(stream.kept) if issubclass(type(stream), io.RawIOBase) else 0
    except (AttributeError, ValueError):
        return 0


def _output_since(start: int) -> str:
    if not start < (end := _output_so_far()) < _MOST_READ_BACK:
        return ""
    stream: Any = getattr(sys.stdout, "buffer", sys.stdout)
    text = (stream.kept if hasattr(stream, "kept") else stream.getvalue())[start:end][:MOST_LETTERS]
    return text if isinstance(text, str) else str(text.decode(errors="replace"))


def _copied(value: Any, depth: int = 2) -> Any:
    """As it was before the call. It is on the path of right work, so a large one is left as is."""
    kind = type(value)
    size = (
        len(value)
        if kind in _COPIED
        else getattr(value, "size", None)
        if kind.__name__ in _ARRAYS
        else None
    )
    if size is None or size > MOST_COPIED_ITEMS:
        return value
    if depth > 1 and kind is list and value and type(value[0]) in _COPIED:
        return [_copied(each, 1) for each in value[:50]] + value[50:]
    if depth > 1 and kind is dict and len(value) < 50:
        return {key: _copied(each, 1) for key, each in value.items()}
    return value.copy()


def described_value(value: Any, *, may_run_code: bool = True) -> Message:
    """`may_run_code` is False when time is up, as the student's `__repr__` may be what hangs."""
    kind: Any = type(value)
    text = f"<{kind.__name__} object>"
    try:
        if kind in (FunctionType, MethodType, _BUILT_IN) or issubclass(kind, type):
            is_nameless = value.__name__ == "<lambda>" or kind is MethodType
            text = "<a function>" if is_nameless else value.__name__
        elif issubclass(kind, Enum):
            text = f"{kind.__name__}.{value.name}"
        elif kind in (list, tuple, set, dict) and len(value) > _MOST_READ_BACK:
            text = f"<a {kind.__name__} of {len(value)} items>"
        elif kind.__repr__ is not object.__repr__ and (may_run_code or _is_plain(value)):
            text = re.sub(r"(?<=Mock)(.*?) id='\d+'", r"\1", repr(value)[:MOST_LETTERS])
    except Exception:
        pass
    return {"text": text[:MOST_LETTERS], "kind": kind.__name__}


def _is_plain(value: Any, depth: int = 4) -> bool:
    if type(value) not in (*_COPIED, tuple):
        return type(value) in _PLAIN
    parts = value.items() if isinstance(value, dict) else value
    is_small = depth > 0 and len(value) <= MOST_COPIED_ITEMS
    return is_small and all(_is_plain(each, depth - 1) for each in parts)
