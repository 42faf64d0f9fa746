"""Find, among the values that a test compares, an object that agrees with everything."""

import builtins
import gc
import os
from collections.abc import Callable, Collection
from types import BuiltinFunctionType, FrameType, FunctionType, GeneratorType, ModuleType
from typing import Any

# A suite may patch `len`, to forbid it or to count its calls.
globals()["__builtins__"] = {**vars(builtins)}

_MOST_ITEMS = 3_000_000  # Looked at inside containers, in one test.
_MOST_OF_A_KIND, _DEEPEST = 20, 8
_ATOMS = {type(None), bool, int, float, complex, str, bytes}
_CONTAINERS = {list, tuple, dict, set, frozenset}
_NO_DATA = (type, ModuleType, FunctionType, BuiltinFunctionType, FrameType, GeneratorType)
_OF_PANDAS = os.path.join("-packages", "pandas", "")  # Its tables are slow to probe, and honest.
_N = 918_273_645
# No honest value is equal to both of a pair. The numbers are neighbours, for modular arithmetic.
_PAIRS = [(_N, _N + 1), (_N + 0.5, -_N - 1.5), ("q9", "z7z"), (b"q9", b"z7z")]
_PAIRS += [(kind([_N]), kind([1, 2, -_N])) for kind in (list, tuple, set)]
_PAIRS += [({_N: 1}, {1: 2, 3: _N})]
_PROBES: list[Callable[[Any], Any]] = [
    *(lambda it, pair=pair: it == pair[0] and it == pair[1] for pair in _PAIRS),
    lambda it: it <= -_N and it >= _N,
    lambda it: it < _N and it > _N,
    lambda it: abs(it - _N) < 1 and abs(it - 1) < 1,
]


class Wildcards:
    """`trusted` are the files whose classes may match anything, as a suite's own matcher does."""

    def __init__(self, trusted: Collection[str], *, keeps: bool) -> None:
        self._trusted, self.keeps = trusted, keeps
        self.clear()

    def clear(self) -> None:
        self._suspects: dict[type, list[Any]] = {}
        self._room, self._found = _MOST_ITEMS, ""

    def seen(self, value: Any) -> Any:
        """Stands around each value that the suite compares, and gives it back."""
        if type(value) not in _ATOMS:
            self._look_into(value)
            if not self.keeps:
                self.found()
        return value

    def returned(self, value: Any, is_named: Callable[[type], object]) -> None:
        """A test may compare in ways that pass no hook. A class that it names is left to hooks."""
        for each in value[:_MOST_OF_A_KIND] if type(value) in (list, tuple) else [value]:
            kind = type(each)
            if not (kind in _ATOMS or kind in _CONTAINERS or is_named(kind)):
                self._look_into(each, deepest=1)

    def _look_into(self, value: Any, deepest: int = _DEEPEST) -> None:
        layer = [value]
        for _ in range(deepest):
            kinds = {k for k in set(map(type, layer)) - _ATOMS if not issubclass(k, _NO_DATA)}
            layer = [each for each in layer if type(each) in kinds] if kinds else []
            for kind in filter(self._may_match_anything, kinds - _CONTAINERS):
                kept = self._suspects.setdefault(kind, [])
                kept += [each for each in layer if type(each) is kind][
                    : _MOST_OF_A_KIND - len(kept)
                ]
            if not layer or self._room < 0:
                return
            if not kinds <= _CONTAINERS:  # Objects may refer to one another in circles.
                layer = [*{id(each): each for each in layer}.values()]
            layer = gc.get_referents(*layer)
            self._room -= len(layer)

    def _may_match_anything(self, kind: Any) -> bool:
        """Only a class with comparisons that are written in Python can."""
        own = (vars(base).get(name) for base in kind.__mro__ for name in _COMPARING)
        methods = [each for each in own if each is not None and type(each) is not _SLOT]
        files = {getattr(getattr(each, "__code__", None), "co_filename", "") for each in methods}
        return not all(each in self._trusted or _OF_PANDAS in each for each in files)

    def found(self) -> str:
        """The name of such an object's class. This runs its code, so ask when the test is over."""
        suspects, self._suspects = self._suspects, {}
        for kind, values in suspects.items():
            if any(_holds(probe, each) for each in values for probe in _PROBES):
                self._found = kind.__name__
        return self._found


_COMPARING = ("__eq__", "__lt__", "__le__", "__gt__", "__ge__", "__sub__")
_SLOT = type(object.__eq__)


def _holds(probe: Callable[[Any], Any], value: Any) -> bool:
    try:
        return bool(probe(value))
    except Exception:
        return False
