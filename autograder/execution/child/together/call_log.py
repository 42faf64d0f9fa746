"""Note the calls that a test makes of the student's code, so that a message can name them."""

import re
import sys
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial
from types import FunctionType, MethodType
from typing import Any

from autograder.execution.protocol.wire import Message

MOST_CALLS = 200
MOST_COPIED_ITEMS = 1000
MOST_LETTERS = 5000
# These are handed the student's function, and make the call themselves.
_HELPERS = "assertRaises assertRaisesRegex raises check_all run_all printed result"
_CALLING_HELPERS = frozenset(_HELPERS.split())
_COPIED = (list, dict, set)
_PLAIN = (*_COPIED, tuple, str, bytes, int, float, bool, type(None))


@dataclass(eq=False, slots=True)
class LoggedCall:
    function: Any
    before: list[Any]
    keywords: dict[str, Any]
    line: int  # In the suite.
    result: Any = None
    error: BaseException | None = None


class CallLog:
    """The suite's `f(x)` runs as `watch(f)(x)`, so the student's objects stay as they are."""

    def __init__(self, targets: Mapping[str, Any], modules: Collection[str]) -> None:
        self._targets = {id(value): name for name, value in targets.items() if callable(value)}
        self._modules = modules
        self.calls: list[LoggedCall] = []
        self.running: LoggedCall | None = None
        self._is_whole = True

    def clear(self) -> None:
        self.calls, self.running, self._is_whole = [], None, True

    def watch(self, function: Any) -> Any:
        if self.running:
            return function
        if self._is_students(function):
            return self._logging(function)
        if type(function) in (FunctionType, MethodType) and (
            getattr(function, "__name__", "") in _CALLING_HELPERS
            and function.__module__.startswith(("unittest", "_pytest", "autograder"))
        ):
            return partial(self._through_helper, function)
        return function

    def _is_students(self, function: Any) -> bool:
        kind = type(function)
        if kind is MethodType:
            return self._is_students(function.__func__)
        home = function if kind is FunctionType or issubclass(kind, type) else kind
        return id(function) in self._targets or home.__module__ in self._modules

    def _logging(self, function: Any) -> Callable[..., Any]:
        def logged(*arguments: Any, **keywords: Any) -> Any:
            named = {name: _copied(value) for name, value in keywords.items()}
            before, line = [*map(_copied, arguments)], sys._getframe(1).f_lineno
            call = self.running = LoggedCall(function, before, named, line)
            if len(self.calls) >= MOST_CALLS:
                self.calls, self._is_whole = self.calls[-2:], False
            self.calls.append(call)
            try:
                call.result = function(*arguments, **keywords)
            except BaseException as error:
                call.error = error
                raise
            finally:
                self.running = None
            return call.result

        if type(function) in (FunctionType, MethodType):
            logged.__name__ = getattr(function, "__name__", "f")
        return logged

    def _through_helper(self, helper: Any, /, *arguments: Any, **keywords: Any) -> Any:
        place = 0 if "raises" not in helper.__name__.lower() else 1 + ("Regex" in helper.__name__)
        watched = (self.watch(each) if at == place else each for at, each in enumerate(arguments))
        return helper(*watched, **keywords)

    def behind(self, value: Any) -> LoggedCall | None:
        """The call that gave a value. Any call may have given `None`, so only the last counts."""
        calls = self.calls[-1:] if value is None else reversed(self.calls)
        return next((each for each in calls if each.result is value and not each.error), None)

    def described(self, last: LoggedCall | None, *, may_run_code: bool = True) -> list[Message]:
        """The calls up to `last`. An object that one of them made is known by that call's index."""
        if last not in self.calls or last is None:
            return []
        calls = self.calls[: self.calls.index(last) + 1] if self._is_whole else [last]
        makers: dict[int, int] = {}

        def value(each: Any) -> Message:
            if id(each) in makers:
                return {"made_by": makers[id(each)]}
            if id(each) in self._targets:
                return {"target": self._targets[id(each)]}
            return described_value(each, may_run_code=may_run_code)

        described = []
        for index, call in enumerate(calls):
            function = call.function
            is_method = type(function) is MethodType and id(function) not in self._targets
            described.append(
                {
                    "callee": value(function.__self__ if is_method else function),
                    "method": getattr(function, "__name__", "") if is_method else "",
                    "arguments": [*map(value, call.before)],
                    "keywords": {name: value(each) for name, each in call.keywords.items()},
                    "result": value(call.result),
                    "error": type(call.error).__name__ if call.error else "",
                }
            )
            if type(call.result) not in _PLAIN:
                makers.setdefault(id(call.result), index)
        return described


def _copied(value: Any, depth: int = 2) -> Any:
    """As it was before the call. It is on the path of right work, so a large one is left as is."""
    kind = type(value)
    if kind not in _COPIED or len(value) > MOST_COPIED_ITEMS:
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
        if kind in (FunctionType, MethodType, type(len)) or issubclass(kind, type):
            text = "<a function>" if value.__name__ == "<lambda>" else value.__name__
        elif kind.__repr__ is not object.__repr__ and (may_run_code or _is_plain(value)):
            text = re.sub(r"(?<=Mock)(.*?) id='\d+'", r"\1", repr(value)[:MOST_LETTERS])
    except Exception:
        pass
    return {"text": text[:MOST_LETTERS], "kind": kind.__name__}


def _is_plain(value: Any, depth: int = 4) -> bool:
    if type(value) not in (*_COPIED, tuple):
        return type(value) in _PLAIN
    parts = value.items() if type(value) is dict else value
    is_small = depth > 0 and len(value) <= MOST_COPIED_ITEMS
    return is_small and all(_is_plain(each, depth - 1) for each in parts)
