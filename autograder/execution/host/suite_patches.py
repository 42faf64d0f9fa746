"""Notice what a suite does to libraries and to the environment, to do it over there as well.

A patch of the student's own module, class or object needs none of this: a proxy passes it on.
"""

import builtins
import functools
import os
import random
import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from types import ModuleType
from typing import Any

from autograder.execution.host.lending import is_library, library_name
from autograder.execution.protocol.time_limits import RECURSION_LIMIT

_ABSENT: Any = object()
# Suites also assign to these directly.
_ALWAYS_WATCHED = (
    *((builtins, name) for name in ("input", "print", "open")),
    *((sys, name) for name in ("stdin", "argv")),
    *((time, name) for name in ("sleep", "time")),
    *((random, name) for name in ("random", "randint", "randrange", "choice", "shuffle", "sample")),
)
# A generator's module, the functions that seed it, and those that get and set its state.
_GENERATORS = {
    "random": (("seed", "setstate"), "getstate", "setstate"),
    "numpy.random": (("seed", "set_state"), "get_state", "set_state"),
}
_environment: Any = os.environ._data  # type: ignore[attr-defined]  # Quick to compare.
_CURRENT_TEST = "PYTEST_CURRENT_TEST"  # pytest sets it, and a hidden test's name stays hidden.
_NO_TEST = {os.environ.encodekey(_CURRENT_TEST): None}
_getcwd = os.getcwd


class SuitePatches:
    def __init__(self) -> None:
        self.given: Collection[str] = ()
        self.on_unreachable: Callable[[str], None] = lambda what: None
        self.seeded: set[str] = set()  # The generators that were seeded since the last call.
        self._watched: dict[tuple[str, str, str], tuple[Any, Any]] = {}
        self._originals: list[tuple[Any, str, Any]] = []  # The same, in the form that is quickest.
        self._environment = dict(os.environ)
        self._environment_data = dict(_environment)
        self.folder = ""  # In which tests start.
        sys.setrecursionlimit(RECURSION_LIMIT)  # A suite may ask for it, to go beyond it.

    def watch_suites(self, *, uses_mock: bool) -> None:
        """Call it before a suite is run, and again once it has imported its libraries."""
        for owner, name in _ALWAYS_WATCHED:
            self._watch(owner, name)
        for given in filter(None, map(sys.modules.get, self.given)):
            for name in vars(given):
                if name.isupper():  # A constant.
                    self._watch(given, name)
        getattr(sys.modules.get("numpy"), "random", None)  # It is imported on first use.
        for module, (seeders, _, _) in _GENERATORS.items():
            for name in seeders if module in sys.modules else ():
                _notify(sys.modules[module], name, lambda *_, m=module, **k: self.seeded.add(m))
        if pytest := sys.modules.get("pytest"):
            self._watch_monkeypatch(pytest.MonkeyPatch)
        if uses_mock:  # It is slow to import.
            from unittest import mock

            _notify(mock._patch, "get_original", lambda p: self._watch(p.getter(), p.attribute))
            _notify(mock._patch_dict, "_patch_dict", lambda p: self._check_table(p.in_dict))

    def _watch_monkeypatch(self, kind: type) -> None:
        for name in ("setattr", "delattr"):
            _notify(kind, name, self._before_monkeypatch)
        for name in ("setitem", "delitem"):
            _notify(kind, name, lambda _, dic, *a, **k: self._check_table(dic))
        _notify(kind, "syspath_prepend", lambda *a, **k: self.on_unreachable("sys.path"))

    def checkpoint(self) -> Callable[[], None]:
        """A function that makes the libraries and the environment what they are now."""
        seeded, environment, path = set(self.seeded), dict(os.environ), list(sys.path)
        data, decimal = dict(_environment), sys.modules.get("decimal")
        recursion_limit = sys.getrecursionlimit()
        context = decimal.getcontext().copy() if decimal else None
        values = {key: vars(at).get(key[2], _ABSENT) for key, (at, _) in self._watched.items()}
        generators = [
            (sys.modules[m], names) for m, names in _GENERATORS.items() if m in sys.modules
        ]
        states = [(getattr(m, names[2]), getattr(m, names[1])()) for m, names in generators]

        def go_back() -> None:
            for key, (owner, original) in self._watched.items():
                if vars(owner).get(key[2], _ABSENT) is not (value := values.get(key, original)):
                    delattr(owner, key[2]) if value is _ABSENT else setattr(owner, key[2], value)
            if _environment != data:
                os.environ.clear()
                os.environ.update(environment)
            for set_state, state in states:
                set_state(state)
            if decimal := sys.modules.get("decimal"):
                decimal.setcontext((context or decimal.DefaultContext).copy())
            sys.setrecursionlimit(recursion_limit)
            self.seeded, sys.path[:] = set(seeded), path

        return go_back

    def news(self, sent: dict[Any, Any]) -> dict[Any, tuple[Any, ...]]:
        """The changes that a process has not heard of. `sent` is what it has, by key."""
        if not (sent or self.seeded) and self._is_untouched():
            return {}
        wanted: dict[Any, tuple[Any, ...]] = {}
        for key, (owner, original) in self._watched.items():
            if (value := owner.__dict__.get(key[2], _ABSENT)) is not original:
                wanted[key] = () if value is _ABSENT else (value,)
        changes: dict[Any, tuple[Any, ...]] = {
            key: ("attribute", *key) for key in sent if type(key) is tuple and sent[key][4:]
        }
        for key, values in wanted.items():
            changes.pop(key, None)
            if [*map(id, values)] != [*map(id, sent.get(key, ())[4:])]:
                changes[key] = ("attribute", *key, *values)
        changes.update(self._surroundings(sent))
        while self.seeded:
            _, get_state, set_state = _GENERATORS[module := self.seeded.pop()]
            changes[module] = ("call", module, set_state, getattr(sys.modules[module], get_state)())
        return changes

    def _is_untouched(self) -> bool:
        """A quick look before each call, as most suites patch nothing."""
        for table, name, original in self._originals:
            if table.get(name, _ABSENT) is not original:
                return False
        try:
            return (
                self._has_own_environment()
                and sys.getrecursionlimit() == RECURSION_LIMIT
                and (not self.folder or _getcwd() == self.folder)
            )
        except OSError:
            return False

    def _has_own_environment(self) -> bool:
        own = self._environment_data
        return bool(_environment == own or _environment | _NO_TEST == own | _NO_TEST)

    def _surroundings(self, sent: dict[Any, Any]) -> Iterator[tuple[str, tuple[Any, ...]]]:
        if (limit := sys.getrecursionlimit()) != sent.get("recursion", (RECURSION_LIMIT,))[-1]:
            yield "recursion", ("call", "sys", "setrecursionlimit", limit)
        with suppress(OSError):  # A new process begins with an empty scratch folder.
            if self.folder and (folder := _getcwd()) != sent.get("folder", (self.folder,))[-1]:
                yield "folder", ("call", "os", "chdir", folder)
        before = {key[1:]: sent[key][-1] for key in sent if key[0] == "$"}
        if before or not self._has_own_environment():
            now = dict(os.environ)
            for name in {*now, *self._environment, *before} - {_CURRENT_TEST}:
                if now.get(name) != before.get(name, self._environment.get(name)):
                    yield f"${name}", ("environment", name, now.get(name))

    def _before_monkeypatch(
        self, _: object, target: Any, name: Any = None, *a: Any, **k: Any
    ) -> None:
        if isinstance(target, str):
            from _pytest.monkeypatch import derive_importpath

            name, target = derive_importpath(target, False)
        self._watch(target, name)

    def _watch(self, owner: Any, name: str) -> None:
        if owner is sys and name in ("stdout", "stderr"):
            return  # What the student prints is printed again here.
        if owner is sys and name in ("modules", "path"):
            self.on_unreachable(f"sys.{name}")
        elif type(owner).__module__.startswith("autograder") or owner is os and name == "environ":
            return
        elif place := library_name(owner, self.given) or _installed(owner):
            if self._watched.get((*place, name), (None,))[0] is not owner:
                self._watched[(*place, name)] = owner, vars(owner).get(name, _ABSENT)
                self._originals = [(vars(at), k[2], v) for k, (at, v) in self._watched.items()]
        elif holder := self._holder(owner):
            self.on_unreachable(f"{holder}.{name}")

    def _check_table(self, table: Any) -> None:
        if isinstance(table, str):
            from pkgutil import resolve_name

            table = resolve_name(table)
        if table is not os.environ and (holder := self._holder(table)):
            self.on_unreachable(holder)

    def _holder(self, value: Any) -> str:
        """The name of an object in a library or a given module: each process has its own."""
        for module_name, module in list(sys.modules.items()):
            if is_library(module_name, self.given) and not module_name.startswith("unittest"):
                if vars(module) is value:
                    return module_name
                for name, member in vars(module).items():
                    if member is value and not name.startswith(("_", "last_")):
                        return f"{module_name}.{name}"
        return ""


def _installed(owner: Any) -> tuple[str, str] | None:
    is_so = type(owner) is ModuleType and "site-packages" in str(getattr(owner, "__file__", ""))
    return (owner.__name__, "") if is_so else None


def _notify(owner: Any, name: str, listener: Callable[..., object]) -> None:
    """Have `listener` called with the same arguments before each call of a function."""
    function = getattr(owner, name)
    if hasattr(function, "notifies"):
        return

    @functools.wraps(function)
    def notifying(*arguments: Any, **keywords: Any) -> Any:
        listener(*arguments, **keywords)
        return function(*arguments, **keywords)

    vars(notifying)["notifies"] = True
    setattr(owner, name, notifying)


@functools.cache
def suite_patches() -> SuitePatches:
    """There is one for the process, as there is one of each library."""
    return SuitePatches()
