"""The exercise's given modules. Each is run once per session, so its classes stay the same."""

import ast
import builtins
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from types import ModuleType
from typing import Any

from autograder.base.records import SourceFile
from autograder.execution.child.loading.imports import new_module
from autograder.execution.protocol.plan import Plan

# What these give is the same in every process, and no limit on a student changes it.
_CONSTANT_LIBRARIES = {"__future__", "abc", "collections", "dataclasses", "enum", "typing"}
_WITH_EFFECTS = {"open", "print", "input", "exit", "quit", "eval", "exec", "__import__"}
_loaded: dict[str, ModuleType] = {}
_ready: dict[str, ModuleType] = {}


def run_ahead(files: Iterable[SourceFile]) -> None:
    """Run those that only define things before the fork: an enum or a dataclass is slow to make."""
    for file in files:
        name = file.path.removesuffix(".py")
        with suppress(Exception):  # It will fail again for the student, and be reported there.
            if name not in sys.modules and _only_defines(tree := ast.parse(file.text)):
                sys.modules[name] = module = new_module(name, builtins.__import__, {})
                try:
                    code = compile(tree, f"<given>/{file.path}", "exec", dont_inherit=True)
                    exec(code, vars(module))
                finally:
                    del sys.modules[name]
                _ready[name] = module


def _only_defines(tree: ast.Module) -> bool:
    nodes = list(ast.walk(tree))
    imported = {each.module for each in nodes if isinstance(each, ast.ImportFrom)}
    imported |= {a.name for each in nodes if isinstance(each, ast.Import) for a in each.names}
    names = {each.id for each in nodes if isinstance(each, ast.Name)}
    loops = any(isinstance(each, ast.While) for each in nodes)
    return imported <= _CONSTANT_LIBRARIES and not (names & _WITH_EFFECTS or loops)


def forget() -> None:
    while _loaded:
        sys.modules.pop(_loaded.popitem()[0], None)


def given_module(
    name: str, plan: Plan, import_module: Callable[..., Any] = builtins.__import__
) -> ModuleType | None:
    if name in plan["given"] and name not in _loaded:
        if name in _ready and not plan["runs_together"]:
            _loaded[name] = sys.modules[name] = _ready.pop(name)
        else:
            _loaded[name] = sys.modules[name] = new_module(name, import_module, {})
            exec(plan["given"][name], vars(_loaded[name]))
    return _loaded.get(name)
