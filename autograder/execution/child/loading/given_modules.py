"""The exercise's given modules. Each is run once per session, so its classes stay the same."""

import builtins
import sys
from collections.abc import Callable
from operator import is_not
from types import ModuleType
from typing import Any

from autograder.execution.child.loading.imports import new_module
from autograder.execution.protocol.plan import Plan

_loaded: dict[str, ModuleType] = {}
_as_loaded: dict[str, list[Any]] = {}  # The values in each.


def forget() -> None:
    _as_loaded.clear()
    while _loaded:
        sys.modules.pop(_loaded.popitem()[0], None)


def given_module(
    name: str, plan: Plan, import_module: Callable[..., Any] = builtins.__import__
) -> ModuleType | None:
    if name in plan["given"] and name not in _loaded:
        _loaded[name] = sys.modules[name] = new_module(name, import_module, {})
        exec(plan["given"][name], vars(_loaded[name]))
        _as_loaded[name] = [*vars(_loaded[name]).values()]
    return _loaded.get(name)


def has_rebound_names() -> bool:
    pairs = ((values, vars(_loaded[name]).values()) for name, values in _as_loaded.items())
    return any(any(map(is_not, before, now)) for before, now in pairs)
