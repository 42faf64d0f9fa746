"""Remember everything that a suite's modules hold after their import, and put it back later.

It follows every reference, but not into libraries. If it finds something that it cannot put back,
such as a generator, the suite runs together instead.
"""

import gc
import random
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import partial
from operator import is_
from types import BuiltinFunctionType, CellType, FunctionType, ModuleType
from typing import Any

from autograder.execution.runner import CallTable, Proxy, container_for

_SCALARS = frozenset({type(None), bool, int, float, str, bytes})
# Types written in C that have no state of their own, only references to other objects.
_UNCHANGING = frozenset(
    """object int float complex str bytes range slice tuple frozenset ellipsis NotImplementedType
    code method builtin_function_or_method method_descriptor wrapper_descriptor method-wrapper
    getset_descriptor member_descriptor classmethod_descriptor property staticmethod classmethod
    mappingproxy dict_keys dict_values dict_items partial _tuplegetter GenericAlias UnionType
    Pattern
    """.split()  # noqa: SIM905
)
_SKIPPED_NAMES = ("__builtins__", "__spec__", "__loader__", "pytestmark")
_IS_HEAP_TYPE, _IS_IMMUTABLE_TYPE = 1 << 9, 1 << 8


class SuiteState:
    def __init__(self, modules: Collection[ModuleType], others: Iterable[Any]) -> None:
        self._own = {module.__name__ for module in modules}
        self._steps: list[Callable[[], object]] = []  # Each puts one object back.
        self.unrestorable = ""  # The type of a value that cannot be put back.
        pending, seen = [*others], {}
        for names in map(vars, modules):
            seen[id(names)] = names
            self._remember_parts(names)
            pending += (value for name, value in names.items() if name not in _SKIPPED_NAMES)
        while pending:
            if type(value := pending.pop()) not in _SCALARS and id(value) not in seen:
                seen[id(value)] = value
                pending += self._visit(value)

    def restore(self) -> None:
        for step in self._steps:
            step()

    def _remember_parts(self, value: Any) -> list[Any]:
        """If the value is a container, note how to refill it, and return what it holds."""
        kind: type = type(value)
        if not (container := container_for(kind)):
            return []
        saved = container.parts(value)

        def refill() -> None:
            now = container.parts(value)
            if container.fill and (len(now) != len(saved) or not all(map(is_, now, saved))):
                container.fill(value, saved)

        if container.fill:
            self._steps.append(refill)
        return saved

    def _visit(self, value: Any) -> Iterable[Any]:
        """Note how to put one object back, and return the objects that it refers to."""
        kind = type(value)
        if kind is list or kind is tuple:
            return self._remember_parts(value)
        if issubclass(kind, Proxy | ModuleType | CallTable):  # A table is only sent as copies.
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
        if isinstance(value, random.Random):
            self._steps.append(partial(value.setstate, value.getstate()))
        elif not container_for(kind) and self._has_hidden_state(kind):
            self.unrestorable = kind.__name__
            return ()
        attributes = object.__getattribute__(value, "__dict__") if kind.__dictoffset__ else None
        return kind, attributes, *gc.get_referents(value), *self._remember_parts(value)

    def _has_hidden_state(self, kind: type) -> bool:
        has_slots = kind.__module__ in self._own and hasattr(kind, "__slots__")
        return has_slots or _native_base(kind).__name__ not in _UNCHANGING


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
