"""Remember all that a suite's modules hold after their import, and put it back.

The walk follows every reference, up to the code of libraries. What it cannot put back, such as
a generator, it reports: that suite then runs together.
"""

import gc
import random
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import partial
from itertools import chain
from operator import is_
from types import BuiltinFunctionType, CellType, FunctionType, ModuleType
from typing import Any

from autograder.execution.runner import CallTable, Proxy, container_for

_SCALARS = frozenset({type(None), bool, int, float, str, bytes})
# Types written in C whose objects change only through what they refer to.
_UNCHANGING = frozenset(
    """object int float complex str bytes range slice tuple frozenset ellipsis NotImplementedType
    code method builtin_function_or_method method_descriptor wrapper_descriptor method-wrapper
    getset_descriptor member_descriptor classmethod_descriptor property staticmethod classmethod
    mappingproxy dict_keys dict_values dict_items partial _tuplegetter GenericAlias UnionType
    Pattern
    """.split()  # noqa: SIM905
)
_IS_HEAP_TYPE, _IS_IMMUTABLE_TYPE = 1 << 9, 1 << 8


class SuiteState:
    def __init__(self, modules: Collection[ModuleType], others: Iterable[Any]) -> None:
        self._own = {module.__name__ for module in modules}
        self._containers: list[Any] = []
        self._steps: list[Callable[[], object]] = []
        self.unrestorable = ""  # The type of a value that cannot be put back.
        tables = [vars(module) for module in modules]
        self._containers += tables
        self._seen = {id(each): each for each in tables}
        values = (v for table in tables for k, v in table.items() if not _is_machinery(k))
        pending = [*others, *values]
        while pending:
            if type(value := pending.pop()) not in _SCALARS and id(value) not in self._seen:
                self._seen[id(value)] = value
                pending += self._visit(value)
        self._saved = [(each, _parts(each)) for each in self._containers]
        self._others = [pair for pair in self._saved if type(pair[0]) not in (list, dict)]
        self._lengths = [*map(len, self._containers)]
        self._plain = [each for each in self._containers if type(each) in (list, dict) and each]
        self._plain += [each.values() for each in self._plain if type(each) is dict]
        self._items = [*chain.from_iterable(self._plain)]
        self._seen.clear()

    def restore(self) -> None:
        # Most are empty, or plain ones that nobody changed, and those are checked all at once.
        are_plain_kept = self._lengths == [*map(len, self._containers)] and all(
            map(is_, chain.from_iterable(self._plain), self._items)
        )
        for container, saved in self._others if are_plain_kept else self._saved:
            now = _parts(container)
            if len(now) != len(saved) or not all(map(is_, now, saved)):
                _fill(container, saved)
        for step in self._steps:
            step()

    def _visit(self, value: Any) -> Iterable[Any]:
        """Note how to put one object back. Gives those that it refers to."""
        kind = type(value)
        if kind is list or kind is tuple:
            self._containers += [value] * (kind is list)
            return value  # type: ignore[no-any-return]
        if issubclass(kind, Proxy | ModuleType | CallTable):  # A table's calls cross as copies.
            return ()
        if issubclass(kind, type):
            return self._visit_class(value)
        if kind.__module__.startswith("_pytest"):
            return [getattr(value, "__wrapped__", None)]
        if kind is FunctionType:
            is_own = value.__globals__.get("__name__") in self._own
            shared = value.__defaults__, value.__kwdefaults__
            return vars(value), value.__closure__, shared if is_own else None
        if kind is CellType:
            with suppress(ValueError):  # It is empty.
                self._steps.append(partial(setattr, value, "cell_contents", value.cell_contents))
            return gc.get_referents(value)
        return self._visit_instance(value)

    def _visit_class(self, kind: type) -> Iterable[Any]:
        if kind.__module__ not in self._own:
            return ()
        self._steps.append(partial(_restore_class, kind, members := dict(vars(kind))))
        return *kind.__bases__, type(kind), *(v for k, v in members.items() if k != "pytestmark")

    def _visit_instance(self, value: Any) -> Iterable[Any]:
        kind: type = type(value)
        if container := container_for(kind):
            self._containers += [value] * bool(container.fill)
        elif issubclass(kind, random.Random):
            self._steps.append(partial(value.setstate, value.getstate()))
        elif _native_base(kind).__name__ not in _UNCHANGING or (
            kind.__module__ in self._own and hasattr(kind, "__slots__")
        ):
            self.unrestorable = kind.__name__
            return ()
        attributes = object.__getattribute__(value, "__dict__") if kind.__dictoffset__ else None
        return kind, attributes, *gc.get_referents(value), *(_parts(value) if container else ())


def _is_machinery(name: str) -> bool:
    return name in ("__builtins__", "__spec__", "__loader__", "pytestmark")


def _parts(container: Any) -> list[Any]:
    parts: list[Any] = _container(container).parts(container)
    return parts


def _fill(container: Any, parts: list[Any]) -> None:
    _container(container).fill(container, parts)


def _container(value: object) -> Any:
    kind: type = type(value)
    return container_for(kind)


def _native_base(kind: type) -> type:
    """The nearest base that is written in C, and so may have state that Python does not show."""
    return next(
        base
        for base in kind.__mro__
        if base.__flags__ & (_IS_HEAP_TYPE | _IS_IMMUTABLE_TYPE) != _IS_HEAP_TYPE
        or type(vars(base).get("__new__")) is BuiltinFunctionType
    )


def _restore_class(kind: type, members: dict[str, Any]) -> None:
    for name in vars(kind).keys() - members.keys():
        type.__delattr__(kind, name)
    for name, member in members.items():
        if vars(kind).get(name, kind) is not member:
            type.__setattr__(kind, name, member)
