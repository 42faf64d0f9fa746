"""The modules that the exercise gives to students. Each runs once, to keep its classes."""

import builtins
import sys
from collections.abc import Callable
from operator import is_not
from types import ModuleType
from typing import Any

from autograder.execution.child.loading.imports import registered
from autograder.execution.protocol.plan import Plan

loaded: dict[str, ModuleType] = {}
_original_values: dict[str, list[Any]] = {}  # Each module's top-level values, right after it ran.


def forget() -> None:
    _original_values.clear()
    while loaded:
        sys.modules.pop(loaded.popitem()[0], None)


def given_module(
    name: str, plan: Plan, import_module: Callable[..., Any] = builtins.__import__
) -> ModuleType | None:
    if name in plan["given"] and name not in loaded:
        loaded[name] = registered(ModuleType(name), import_module)
        exec(plan["given"][name], vars(loaded[name]))
        _original_values[name] = [*vars(loaded[name]).values()]
    return loaded.get(name)


def has_rebound_names() -> bool:
    """Whether a top-level name of a given module has been assigned to since the module ran."""
    pairs = ((values, vars(loaded[name]).values()) for name, values in _original_values.items())
    return any(any(map(is_not, before, now)) for before, now in pairs)
