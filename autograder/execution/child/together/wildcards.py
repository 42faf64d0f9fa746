"""Find wildcards: objects that equal everything, and so would pass any test that compares them."""

import gc
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import partialmethod
from itertools import islice
from types import BuiltinFunctionType, FrameType, FunctionType, GeneratorType, ModuleType
from typing import Any

from autograder.execution.child.checks.broken_versions import wrong
from autograder.execution.child.unpatched_builtins import use_unpatched_builtins
from autograder.execution.protocol.ways_to_break import OTHER_CONTENT

use_unpatched_builtins(globals())

_MAX_ITEMS = 3_000_000  # In one test, the most items to look at inside containers.
_MAX_PER_CLASS, _MAX_DEPTH = 20, 8
_ATOMS = {type(None), bool, int, float, complex, str, bytes}
_CONTAINERS = {list, tuple, dict, set, frozenset}
_NOT_DATA = (type, ModuleType, FunctionType, BuiltinFunctionType, FrameType, GeneratorType)
# Its tables are no wildcards, and slow to probe.
_PANDAS_FOLDER = os.path.join("-packages", "pandas", "")
_COMPARING = ("__eq__", "__lt__", "__le__", "__gt__", "__ge__", "__sub__")
_WRITTEN_IN_C = type(object.__eq__)
_N = 918_273_645
# Only a wildcard equals both of a pair. The integers are neighbours, so they differ in any modulus.
_PAIRS = [(_N, _N + 1), (_N + 0.5, -_N - 1.5), ("q9", "z7z"), (b"q9", b"z7z")]
_PAIRS += [(kind([_N]), kind([1, 2, -_N])) for kind in (list, tuple, set)]
_PAIRS += [({_N: 1}, {1: 2, 3: _N})]
_PROBES: list[Callable[[Any], Any]] = [
    *(lambda it, pair=pair: it == pair[0] and it == pair[1] for pair in _PAIRS),
    lambda it: it <= -_N and it >= _N,
    lambda it: it < _N and it > _N,
    lambda it: _is_close_to(it, _N) and _is_close_to(it, 1),
]


class Wildcards:
    """Classes from the `trusted` files may match anything, as a suite's own matchers do."""

    def __init__(self, trusted: Collection[str]) -> None:
        self._trusted = trusted
        self.keeps_values = True  # False probes at once, for a test that watches objects be freed.
        self.clear()

    def clear(self) -> None:
        self._suspects: dict[type, list[Any]] = {}
        self._items_left, self._found = _MAX_ITEMS, ""
        self.is_careless = False  # What was found does tell its own class's objects apart.

    def seen(self, value: Any) -> Any:
        """The suite's hook around each value that it compares. It returns that value."""
        if type(value) not in _ATOMS:
            self._look_into(value)
            if not self.keeps_values:
                self.found()
        return value

    def returned(self, value: Any, is_target: Callable[[type], object], depth: int = 2) -> None:
        """Check a result too, as some comparisons pass no hook. Judged classes are left out."""
        kind = type(value)
        if kind in _CONTAINERS:
            items = value.values() if kind is dict else value
            for item in islice(items, _MAX_PER_CLASS if depth else 0):
                self.returned(item, is_target, depth - 1)
        elif not (kind in _ATOMS or is_target(kind)):
            self._look_into(value, depth=1)

    def _look_into(self, value: Any, depth: int = _MAX_DEPTH) -> None:
        layer = [value]
        for _ in range(depth):
            kinds = {k for k in set(map(type, layer)) - _ATOMS if not issubclass(k, _NOT_DATA)}
            layer = [each for each in layer if type(each) in kinds] if kinds else []
            for kind in filter(self._may_match_anything, kinds - _CONTAINERS):
                kept = self._suspects.setdefault(kind, [])
                instances = [each for each in layer if type(each) is kind]
                kept += instances[: _MAX_PER_CLASS - len(kept)]
            if not layer or self._items_left < 0:
                return
            if not kinds <= _CONTAINERS:  # Objects may refer to one another in circles.
                layer = [*{id(each): each for each in layer}.values()]
            layer = gc.get_referents(*layer)
            self._items_left -= len(layer)

    def _may_match_anything(self, kind: Any) -> bool:
        """Whether the class has comparison methods in untrusted Python code."""
        own = (vars(base).get(name) for base in kind.__mro__ for name in _COMPARING)
        methods = [each for each in own if each is not None and type(each) is not _WRITTEN_IN_C]
        files = {getattr(getattr(each, "__code__", None), "co_filename", "") for each in methods}
        return not all(each in self._trusted or _PANDAS_FOLDER in each for each in files)

    def found(self) -> str:
        """A wildcard's class name, or "". Probing runs student code, so ask after the test."""
        suspects, self._suspects = self._suspects, {}
        for kind, values in suspects.items():
            if any(_passes(probe, each) for each in values for probe in _PROBES):
                self._found = kind.__name__
                self.is_careless = any(_passes(_differs_from_a_changed_copy, v) for v in values)
        return self._found


@contextmanager
def only_equal_to_their_like(classes: Iterable[Any]) -> Iterator[None]:
    """Keep their `==` from deciding about a value of an unrelated type."""
    originals = {kind: vars(kind)["__eq__"] for kind in classes if "__eq__" in vars(kind)}
    for kind, equals in originals.items():
        kind.__eq__ = partialmethod(_equals_its_like, kind, equals)
    try:
        yield
    finally:
        for kind, equals in originals.items():
            kind.__eq__ = equals


def _equals_its_like(one: object, kind: type, equals: Callable[..., Any], other: object) -> Any:
    return equals(one, other) if isinstance(other, kind) else NotImplemented


def _is_close_to(value: Any, number: int) -> bool:
    """It works on a copy, since a class may subtract in place, as in `account - 5`."""
    return hasattr(type(value), "__sub__") and abs(deepcopy(value) - number) < 1


def _differs_from_a_changed_copy(value: Any) -> bool:
    return not value == wrong(value, OTHER_CONTENT)  # noqa: SIM201 - only `==` is in question.


def _passes(probe: Callable[[Any], Any], value: Any) -> bool:
    try:
        return bool(probe(value))
    except (Exception, SystemExit):
        return False
