"""Import a suite into the trusted process, with proxies in place of the student's names."""

import ast
import dataclasses
import sys
from enum import Enum
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from autograder.execution.runner import Name, expect, is_instance, with_hooks
from autograder.exercise.model import Exercise
from autograder.judging.apart.suite_reading import proxy_names

_CONSTANTS = (type(None), bool, int, float, str, bytes, range, Enum, FunctionType, ModuleType, Name)


def install_proxies(exercise: Exercise) -> None:
    for name, targets in proxy_names(exercise).items():
        sys.modules[name] = module = ModuleType(name)
        vars(module).update((target, Name(target)) for target in targets)


def import_suite(path: Path) -> ModuleType:
    tree = with_hooks(ast.parse(path.read_bytes(), str(path)), only_asserts=True)
    sys.modules[f"suite_{path.stem}"] = module = ModuleType(f"suite_{path.stem}")
    vars(module).update(__file__=str(path), __expect__=expect, isinstance=is_instance)
    exec(compile(tree, path, "exec", dont_inherit=True, optimize=0), vars(module))
    return module


def first_variable(given: ModuleType) -> str:
    """The first name in a given module that can change. The two processes would disagree on it."""
    names = ((name, value) for name, value in vars(given).items() if not name.startswith("__"))
    return next((name for name, value in names if not _is_constant(value, given.__name__)), "")


def _is_constant(value: Any, home: str) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(_is_constant(each, home) for each in value)
    is_frozen = getattr(getattr(value, "__dataclass_params__", None), "frozen", False)
    if isinstance(value, type):
        is_record = is_frozen or issubclass(value, Enum | tuple)
        return is_record or value.__module__ != home
    if isinstance(value, FunctionType) and value.__module__ == home:
        return _is_constant(value.__defaults__, home)
    if is_frozen:
        return _is_constant(dataclasses.astuple(value), home)
    return isinstance(value, _CONSTANTS) or type(value).__module__ == "__future__"
