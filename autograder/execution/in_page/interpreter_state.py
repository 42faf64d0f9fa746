"""What a process would have to itself. In the page, the checker and the student take turns."""

import os
import sys
from collections.abc import Iterable, Mapping
from types import ModuleType
from typing import Any

# The student's side changes these as it starts, and the checker's side relies on them.
_SWAPPED = ("sys", "builtins", "time", "os", "signal", "functools", "itertools")


class InterpreterState:
    """The state in which one side left the interpreter."""

    def __init__(self) -> None:
        self._modules = dict(sys.modules)
        self._names = [(names, dict(names)) for names in map(vars, map(__import__, _SWAPPED))]
        lists: list[list[Any]] = [sys.path, sys.meta_path, sys.argv]
        self._lists = [(each, list(each)) for each in lists]
        self._trace, self._depth = sys.gettrace(), sys.getrecursionlimit()

    def resume(self) -> None:
        for names, kept in self._names:
            _put_back(names, kept)
        for items, kept_items in self._lists:
            items[:] = kept_items
        # Both sides keep a library that either has imported: compiling it again is slow.
        added = ((name, sys.modules[name]) for name in sys.modules.keys() - self._modules.keys())
        libraries = {name: module for name, module in added if _is_library(module)}
        sys.modules.clear()
        sys.modules.update(self._modules | libraries)
        sys.setrecursionlimit(self._depth)
        if sys.gettrace() is not self._trace:
            sys.settrace(self._trace)


class Libraries:
    """The names in every library, to undo what the student's code does to them."""

    def __init__(self, own_modules: Iterable[ModuleType]) -> None:
        """Of `own_modules`, also the contents of each top-level table are kept."""
        own = [vars(module) for module in own_modules]
        shared = [vars(m) for name, m in sys.modules.items() if _is_library(m) and name != "sys"]
        tables = [v for names in own for v in names.values() if type(v) is dict]
        self._tables = [(names, dict(names)) for names in (*shared, *own, *tables)]
        self._environment = dict(os.environ)

    def restore(self) -> None:
        for names, kept in self._tables:
            _put_back(names, kept)
        _put_back(os.environ, self._environment)


def _is_library(module: object) -> bool:
    origin = str(getattr(getattr(module, "__dict__", {}).get("__spec__"), "origin", ""))
    is_ours = origin.startswith(("/checker/autograder/", "/checker/exercises/"))
    return origin.startswith(("/lib/", "/checker/", "built-in", "frozen")) and not is_ours


def _put_back(names: Any, kept: Mapping[Any, object]) -> None:
    if names.keys() != kept.keys():
        for name in names.keys() - kept.keys():
            if "__name__" not in kept or not _is_library(names[name]):  # Such as `unittest.mock`.
                del names[name]
    names.update(kept)
