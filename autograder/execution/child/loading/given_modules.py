"""The exercise's given modules. Each is run once per session, so its classes stay the same."""

import builtins
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from autograder.execution.child.loading.imports import new_module
from autograder.execution.protocol.plan import Plan

_loaded: dict[str, ModuleType] = {}


def forget() -> None:
    while _loaded:
        sys.modules.pop(_loaded.popitem()[0], None)


def given_module(
    name: str, plan: Plan, import_module: Callable[..., Any] = builtins.__import__
) -> ModuleType | None:
    if name in plan["given"] and name not in _loaded:
        _loaded[name] = sys.modules[name] = new_module(name, import_module, {})
        exec(plan["given"][name], vars(_loaded[name]))
    return _loaded.get(name)
