"""Note the calls that a test makes of the student's code, so that a message can name them."""

import io
import operator
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from enum import Enum
from functools import partial
from types import FunctionType, MethodType
from typing import Any

from autograder.execution.child.loading.methods import members_of
from autograder.execution.child.together.logged_values import (
    MAX_CHARACTERS,
    copied,
    described_value,
    is_plain,
)
from autograder.execution.child.together.wildcards import Wildcards
from autograder.execution.child.unpatched_builtins import use_unpatched_builtins
from autograder.execution.protocol.failed_checks import expect
from autograder.execution.protocol.plan import CALL_HOOK, EXPECT_HOOK, SEEN_HOOK
from autograder.execution.protocol.wire import Message

use_unpatched_builtins(globals())

MAX_CALLS = 1000
MAX_UNRELATED = 20  # Recent calls to report even if they share no object with the failing one.
_MAX_READ = 100_000
# Test helpers that call a function for the test, with the position of that argument.
_CALLING_HELPERS = {"assertRaises": 1, "assertRaisesRegex": 2, "raises": 1}
_CALLING_HELPERS |= dict.fromkeys(("check_all", "run_all", "printed", "result"), 0)
# Built-ins and operators that run the student's code when used on one of their objects.
_OPERATIONS: set[Any] = {len, str, repr, abs, next, getattr, setattr, operator.getitem}
_OPERATIONS |= {operator.add, operator.sub, operator.mul, operator.truediv}
_OPERATIONS |= {operator.lt, operator.le, operator.gt, operator.ge}
_BY_NAME = {each.__name__: each for each in _OPERATIONS}
_BUILT_IN, _PRINT = type(len), print


@dataclass(eq=False, slots=True)
class LoggedCall:
    function: Any
    before: list[Any]  # The arguments, as they were before the call.
    keywords: dict[str, Any]
    number: int  # Its position among the test's calls.
    line: int  # In the suite.
    result: Any = None
    printed: str = ""
    error: BaseException | None = None
    is_one_of_many: bool = False  # Made by `run_all`, so a failure may be about any of those.

    @property
    def name(self) -> str:
        is_named = type(self.function) in (FunctionType, MethodType)
        return str(self.function.__name__) if is_named else ""

    @property
    def error_name(self) -> str:
        return type(self.error).__name__ if self.error is not None else ""


class CallLog:
    """The suite's `f(x)` is compiled as `watch(f)(x)`, so the student's objects need no wrapper.

    `owns` says whether a value is the student's, and `target_of` names it if it is a target.
    `current_version` gives what a function has become since the code was loaded again.
    """

    def __init__(
        self,
        wildcards: Wildcards,
        owns: Callable[[Any], bool],
        target_of: Callable[[Any], str] = lambda value: "",
        current_version: Callable[[Any], Any] = lambda function: function,
    ) -> None:
        self._owns, self._target_of, self._current_version = owns, target_of, current_version
        self.wildcards = wildcards
        self.hooks = {CALL_HOOK: self.watch, SEEN_HOOK: wildcards.seen, EXPECT_HOOK: expect}
        # Each call is made inside `around(its number)`.
        self.around: Callable[[int], AbstractContextManager[Any]] = nullcontext
        self.before_unlogged: Callable[[int], None] = lambda number: None
        self.calls: list[LoggedCall] = []
        self._of_earlier_tests: list[LoggedCall] = []
        self.clear()

    def clear(self) -> None:
        """Begin a new test. The last calls are remembered, as they may explain its failure."""
        self._of_earlier_tests = [*self._of_earlier_tests, *self.calls][-MAX_UNRELATED:]
        self.calls = []
        self.running: LoggedCall | None = None
        self.advice: list[str] = []  # What the test itself printed.
        self.count = 0
        self.wildcards.clear()

    def watch(self, function: Any, operation: str = "") -> Any:
        """What to call in place of `function`, or of the operator named `operation`."""
        if operation:
            function = _BY_NAME[operation]
        if self.running:
            return function
        kind = type(function)
        if function is _PRINT:
            return partial(self._note_advice, function)
        if (kind is _BUILT_IN or function is str) and function in _OPERATIONS:
            return partial(self._log_operation, function)
        if self._owns(function):
            return self._logged(self._current_version(function))
        if kind is FunctionType or kind is MethodType:
            home = str(getattr(function, "__module__", ""))
            if home == "doctest":
                return partial(self._note_advice, function)
            if home.startswith(("unittest", "_pytest", "autograder")):
                at = _CALLING_HELPERS.get(getattr(function, "__name__", ""))
                return function if at is None else partial(self._call_helper, function, at)
        return function

    def _logged(self, function: Any) -> Any:
        if not self.wildcards.keeps_values:  # The test could notice the log, or its delay.
            self.before_unlogged(self.count)
            self.count += 1
            return function

        def logged(*arguments: Any, **keywords: Any) -> Any:
            named = {name: copied(value) for name, value in keywords.items()}
            before, line = [*map(copied, arguments)], sys._getframe(1).f_lineno
            call = self.running = LoggedCall(function, before, named, self.count, line)
            self.count += 1
            self.calls.append(call)
            if len(self.calls) > 2 * MAX_CALLS:
                del self.calls[:MAX_CALLS]
            start = _output_length()
            try:
                with self.around(call.number):
                    call.result = function(*arguments, **keywords)
            except BaseException as error:
                call.error = error
                raise
            finally:
                self.running, call.printed = None, _output_since(start)
            return call.result

        logged.__name__ = function.__name__ if type(function) in (FunctionType, MethodType) else "f"
        return logged

    def _log_operation(self, operation: Any, /, *arguments: Any, **keywords: Any) -> Any:
        is_logged = arguments and self._owns(type(arguments[0]))
        return (self._logged(operation) if is_logged else operation)(*arguments, **keywords)

    def _note_advice(self, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        """Call `print` or doctest for the test, and keep the output as advice for the student."""
        start = _output_length()
        try:
            return function(*arguments, **keywords)
        finally:
            if text := _output_since(start).strip("*\n "):
                self.advice = [*self.advice[-2:], text]

    def _call_helper(self, helper: Any, at: int, /, *arguments: Any, **keywords: Any) -> Any:
        """Call a helper such as `assertRaises`, and log its calls of its argument number `at`."""
        given = [*arguments]
        for function in given[at : at + 1]:
            if type(function) is partial and not self._owns(function):
                given[at] = partial(self.watch(function.func), *function.args, **function.keywords)
            else:
                given[at] = self.watch(function)
        if given and helper.__name__ == "check_all":
            given[0] = self._with_wildcard_check(given[0], is_curried=bool(keywords.get("curried")))
        answer = helper(*given, **keywords)
        for call in self.calls[-1:] if helper.__name__ == "run_all" else ():
            call.is_one_of_many = True
        return answer

    def _with_wildcard_check(self, function: Any, *, is_curried: bool) -> Callable[..., Any]:
        if is_curried:
            return lambda: self._with_wildcard_check(self.watch(function()), is_curried=False)
        return lambda *arguments: self.wildcards.seen(function(*arguments))

    def _leading_to(self, last: LoggedCall) -> list[LoggedCall]:
        """The calls that share an object of the student's with `last`, and a few recent others."""
        earlier = [*self._of_earlier_tests, *self.calls[: self.calls.index(last) + 1]]
        chosen, objects = list[LoggedCall](), set[int]()
        for distance, call in enumerate(reversed(earlier)):
            owner = getattr(call.function, "__self__", call.function)
            parts = (owner, *call.before, *call.keywords.values(), call.result)
            own = {id(e) for e in parts if self._owns(e) and not self._target_of(e)}
            is_simple = (self._owns(each) or is_plain(each) for each in parts[1:])
            is_easy_to_show = distance <= MAX_UNRELATED and all(is_simple)
            if not distance or own & objects or is_easy_to_show:
                chosen.append(call)
                objects |= own
        return chosen[::-1]

    def described(self, last: Any, *, may_run_code: bool = True) -> list[Message]:
        """The calls up to `last`, for the host. An object is named by the call that returned it."""
        calls, makers = self._leading_to(last) if last in self.calls else [], dict[int, int]()

        def value(each: Any) -> Message:
            if id(each) in makers:
                return {"made_by": makers[id(each)]}
            if target := self._target_of(each):
                return {"target": target}
            return described_value(each, may_run_code=may_run_code)

        described = []
        for index, call in enumerate(calls):
            function = call.function
            is_method = type(function) is MethodType and not self._target_of(function)
            described.append(
                {
                    "number": -1 if call in self._of_earlier_tests else call.number,
                    "callee": value(function.__self__ if is_method else function),
                    "method": _name_of(function) if is_method else "",
                    "operation": "" if self._owns(function) else function.__name__,
                    "arguments": [*map(value, call.before)],
                    "keywords": {name: value(each) for name, each in call.keywords.items()},
                    "result": value(call.result),
                    "printed": call.printed,
                    "error": call.error_name,
                }
            )
            if self._owns(call.result) and not isinstance(call.result, Enum):
                makers.setdefault(id(call.result), index)
        return described


def _name_of(method: Any) -> str:
    """A method's name in its class. Its `__name__` may be `<lambda>` or a wrapper's."""
    members, own = members_of(type(method.__self__)), str(getattr(method, "__name__", ""))
    names = [name for name, member in members.items() if member is method.__func__]
    return own if own in names or not names else names[0]


def _output_length() -> int:
    """How much was printed so far: to the grader's console, under `capsys` or to a `StringIO`."""
    stream: Any = sys.stdout
    try:
        stream = stream.buffer if issubclass(type(stream), io.TextIOWrapper) else stream
        if issubclass(type(stream), io.StringIO | io.BytesIO):
            return int(stream.tell())
        return len(stream.kept) if issubclass(type(stream), io.RawIOBase) else 0
    except (AttributeError, ValueError):
        return 0


def _output_since(start: int) -> str:
    if not start < (end := _output_length()) < _MAX_READ:
        return ""
    stream: Any = getattr(sys.stdout, "buffer", sys.stdout)
    output = stream.kept if hasattr(stream, "kept") else stream.getvalue()
    text = output[start:end][:MAX_CHARACTERS]
    return text if isinstance(text, str) else str(text.decode(errors="replace"))
