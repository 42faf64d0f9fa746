"""Make a suite's patches in the student's process, and take them back."""

import builtins
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import reduce
from importlib import import_module
from types import ModuleType
from typing import Any

from autograder.execution.protocol.plan import STEP_HOOK

_ABSENT: Any = object()


class Patches:
    def __init__(self) -> None:
        self._undo: dict[tuple[Any, str], list[list[tuple[Any, str, Any]]]] = {}

    def put(self, key: tuple[Any, str], places: Iterable[tuple[Any, str]], value: Any) -> None:
        """Bind a value in each place: an owner, or a table of built-ins, and a name."""
        before = []
        for owner, name in places:
            before.append((owner, name, _table(owner).get(name, _ABSENT)))
            _bind(owner, name, value)
        self._undo.setdefault(key, []).append(before)

    def take_back(self, key: tuple[Any, str]) -> bool:
        if not self._undo.get(key):
            return False
        for owner, name, value in reversed(self._undo[key].pop()):
            _bind(owner, name, value)
        return True

    def original(self, key: tuple[Any, str], current: Any) -> Any:
        layers = self._undo.get(key)
        return layers[0][0][2] if layers and layers[0][0][2] is not _ABSENT else current

    def mirror(self, change: str, *details: Any) -> None:
        """Do here what the suite did to a library, to the environment or to `random`."""
        if change == "environment":
            name, value = details
            os.environ.pop(name, None) if value is None else os.environ.update({name: value})
        elif change == "call":
            module, function, argument = details
            getattr(import_module(module), function)(argument)
        else:
            module, path, name, *values = details
            key = (f"{module}:{path}", name)
            self.take_back(key)
            for value in values:
                self._put_in_library(key, module, path, value)

    def _put_in_library(self, key: tuple[str, str], module: str, path: str, value: Any) -> None:
        name = key[1]
        places = [(reduce(getattr, filter(None, path.split(".")), import_module(module)), name)]
        if module == "builtins":
            places += _built_ins(name)
        self.put(key, places, value)

    def connect_keyboard(self) -> None:
        """`input` reads from a `sys.stdin` that the suite has put in place."""
        key = ("keyboard", "input")
        self.take_back(key)
        if self._undo.get(("sys:", "stdin")) and not self._undo.get(("builtins:", "input")):
            self.put(key, [(builtins, "input"), *_built_ins("input")], _read_line)


def _read_line(prompt: object = "") -> str:
    print(prompt, end="")
    if not (line := sys.stdin.readline()):
        raise EOFError("EOF when reading a line")
    return str(line.removesuffix("\n"))


def _built_ins(name: str) -> list[tuple[Any, str]]:
    """Each module that the grader loads has a copy of the built-ins."""
    modules = (each for each in list(sys.modules.values()) if type(each) is ModuleType)
    tables = (vars(module).get("__builtins__") for module in modules)
    return [(each, name) for each in tables if type(each) is dict and each is not vars(builtins)]


def student_modules() -> list[ModuleType]:
    modules = (each for each in list(sys.modules.values()) if type(each) is ModuleType)
    return [module for module in modules if STEP_HOOK in vars(module)]


def _table(owner: Any) -> Any:
    return owner if type(owner) is dict else getattr(owner, "__dict__", {})


def _bind(owner: Any, name: str, value: Any) -> None:
    if value is _ABSENT:
        with suppress(KeyError, AttributeError):
            owner.pop(name) if type(owner) is dict else delattr(owner, name)
    elif type(owner) is dict:
        owner[name] = value
    else:
        setattr(owner, name, value)
