"""Watch a call, to see whether a fold such as `reduce` really computes its answer."""

import builtins
import copy
import functools
import itertools
import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

Step = Callable[[Any, Any], Any]
_reduce, _accumulate, _sum = functools.reduce, itertools.accumulate, builtins.sum


@dataclass
class Fold:
    """A fold's step function, with its calls. If jammed, it returns its first argument instead."""

    step: Step
    is_jammed: bool
    lefts: list[Any] = field(default_factory=list)
    rights: list[Any] = field(default_factory=list)
    results: list[Any] = field(default_factory=list)

    def __call__(self, left: Any, right: Any) -> Any:
        self.lefts.append(_snapshot(left))
        self.rights.append(_snapshot(right))
        result = left if self.is_jammed else self.step(left, right)
        self.results.append(_snapshot(result))
        return result


@dataclass
class Watch:
    """The folds that run during one call. `jammed` are the indexes of those to jam."""

    jammed: Sequence[int]
    counts_sum: bool
    folds: list[Fold] = field(default_factory=list)
    own_folds: dict[int, Fold] = field(default_factory=dict)

    def begin(self, step: Step) -> Fold:
        self.folds.append(Fold(step, len(self.folds) in self.jammed))
        return self.folds[-1]


_watch: Watch | None = None


def _watched_reduce(step: Step, /, *arguments: Any, **keywords: Any) -> Any:
    return _reduce(_watch.begin(step) if _watch else step, *arguments, **keywords)


def _watched_accumulate(iterable: Any, func: Step | None = None, *, initial: Any = None) -> Any:
    step = _watch.begin(func or operator.add) if _watch else func
    return _accumulate(iterable, step, initial=initial)


def _watched_sum(iterable: Any, /, start: Any = 0) -> Any:
    if _watch and _watch.counts_sum:
        return _reduce(_watch.begin(operator.add), iterable, start)
    return _sum(iterable, start)


# A switch replaces a library's fold, and leads to the real or the watched one. It is a `partial`,
# which is fast and can be changed in place. It prints, copies and binds like a built-in function.
_Switch = type(
    "function",
    (functools.partial,),
    {"__repr__": lambda it: repr(it.__wrapped__), "__reduce__": lambda it: it.__name__}
    | ({"__get__": lambda it, *_: it} if hasattr(functools.partial, "__get__") else {}),
)
_FOLDS: list[tuple[object, Any, Any]] = [
    (functools, _reduce, _watched_reduce),
    (itertools, _accumulate, _watched_accumulate),
    (builtins, _sum, _watched_sum),
]
_SWITCHES: list[Any] = [
    functools.update_wrapper(_Switch(plain), plain, updated=()) for _, plain, _ in _FOLDS
]


def install() -> None:
    """Put observable versions in place of the library's folds, before any student imports them."""
    for switch, (module, plain, _) in zip(_SWITCHES, _FOLDS, strict=True):
        setattr(module, plain.__name__, switch)


def _set_watch(watch: Watch | None) -> None:
    global _watch
    _watch = watch
    for switch, (_, plain, watched) in zip(_SWITCHES, _FOLDS, strict=True):
        switch.__setstate__((watched if watch else plain, (), {}, vars(switch)))


def call_own_step(function: Any, is_curried: bool, /, *arguments: Any, **keywords: Any) -> Any:
    """`host/visible_steps.py` routes a hand-written fold's calls of its step through here."""
    values, count = [*arguments, *keywords.values()], len(arguments)

    def step(*pair: Any) -> Any:
        if is_curried:
            return function(pair[0])(pair[1])
        given = [*pair, *values[2:]]  # Some folds also tell the step the position.
        return function(*given[:count], **dict(zip(keywords, given[count:], strict=True)))

    if _watch is None or len(values) < 2:
        return step(*values[:2])
    if id(function) not in _watch.own_folds:
        _watch.own_folds[id(function)] = _watch.begin(step)
    fold = _watch.own_folds[id(function)]
    fold.step = step
    return fold(*values[:2])


def is_fold(function: Callable[[list[Any]], Any], items: list[Any]) -> bool:
    """Whether some fold combines the items, decides the answer, and works on other lists too."""
    answer, folds = _watched(lambda: function(list(items)))

    def gives_the_answer(index: int) -> bool:
        jammed = _result_text(lambda: _watched(lambda: function(list(items)), [index])[0])
        return jammed != _as_text(answer)

    def is_general(index: int) -> bool:
        """The step must also work for another list, so it cannot just know the answer."""
        fold = folds[index]
        if not all(item in fold.lefts + fold.rights for item in items):
            return True  # It folds over indexes or the like, so it is tied to its own list.
        _, others = _watched(lambda: function((items[: len(items) // 2] * 3)[: len(items)]))
        return all(
            _result_text(fold.step, _snapshot(left), _snapshot(right)) == _as_text(result)
            for other in others[index : index + 1]
            for left, right, result in zip(other.lefts, other.rights, other.results, strict=False)
        )

    return any(
        _combines_items(fold, items) and gives_the_answer(index) and is_general(index)
        for index, fold in enumerate(folds)
    )


def _combines_items(fold: Fold, items: list[Any]) -> bool:
    """Whether the step runs about once per item, and uses both of its arguments."""
    return (
        len(fold.results) >= len(items) - 2
        and not _only_collects(fold, items)
        and _depends_on_first(fold.step, fold.lefts, fold.rights)
        and _depends_on_first(lambda right, left: fold.step(left, right), fold.rights, fold.lefts)
    )


def adds_up_by_fold(first: Callable[[], Any], second: Callable[[], Any]) -> bool:
    """Whether each number that differs between two answers changes when the folds are jammed."""
    answer, folds = _watched(first, counts_sum=True)
    long = [index for index, fold in enumerate(folds) if len(fold.results) >= 3]
    working = [index for index in long if len(set(map(_as_text, folds[index].results))) > 1]
    jammed = _result_text(lambda: _watched(first, working, counts_sum=True)[0])
    totals = zip(*map(_numbers, (_as_text(answer), _result_text(second), jammed)), strict=False)
    return bool(long) and all(total == other or total != stuck for total, other, stuck in totals)


def _watched(
    call: Callable[[], Any], jammed: Sequence[int] = (), *, counts_sum: bool = False
) -> tuple[Any, list[Fold]]:
    _set_watch(watch := Watch(jammed, counts_sum))
    try:
        return call(), watch.folds
    finally:
        _set_watch(None)


def _depends_on_first(step: Step, firsts: list[Any], seconds: list[Any]) -> bool:
    """Whether a step's result depends on its first argument."""
    return any(
        len({_result_text(step, _snapshot(first), _snapshot(second)) for first in firsts[:12]}) > 1
        for second in seconds[:12]
    )


def _only_collects(fold: Fold, items: list[Any]) -> bool:
    last: Any = fold.results[-1] if fold.results else None
    return hasattr(type(last), "__iter__") and all(item in list(last) for item in items)


def _result_text(function: Callable[..., Any], *arguments: Any) -> str:
    try:
        return _as_text(function(*arguments))
    except Exception as error:
        return type(error).__name__


def _as_text(value: Any) -> str:
    """Text to compare values by. The default `repr` holds an address, so use the attributes."""
    kind: Any = type(value)
    is_plain = kind.__repr__ is object.__repr__
    return repr(getattr(value, "__dict__", value) if is_plain else value)


def _snapshot(value: Any) -> Any:
    return copy.copy(value) if isinstance(value, list | dict | set) else value


def _numbers(text: str) -> list[str]:
    return re.findall(r"-?\d+", re.sub(r"0x[0-9a-f]+", "", text))
