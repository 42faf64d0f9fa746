"""Save and restore the interpreter's state, which the checker and the student share in turns."""

import os
import sys
from collections.abc import Iterable, Mapping
from types import ModuleType
from typing import Any

# The student's side patches these modules, and the checker's side needs the originals.
_SWAPPED = ("sys", "builtins", "time", "os", "signal", "functools", "itertools")


class InterpreterState:
    """A snapshot of the interpreter, taken when one side ends its turn."""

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
    """A snapshot of every library's names, to undo the student's patches."""

    def __init__(self, own_modules: Iterable[ModuleType]) -> None:
        """For `own_modules`, the contents of their top-level dicts are saved too."""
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
            # Keep a submodule, such as `mock`.
            if "__name__" not in kept or not _is_library(names[name]):
                del names[name]
    names.update(kept)
