"""Import a suite into the trusted process, with proxies in place of the student's names."""

import ast
import dataclasses
import sys
from enum import Enum
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from autograder.execution.runner import Handle, Mismatch, Name, is_instance
from autograder.exercise.model import Exercise
from autograder.judging.apart.suite_reading import proxy_names

_CONSTANTS = (type(None), bool, int, float, str, bytes, range, Enum, FunctionType, ModuleType, Name)


def install_proxies(exercise: Exercise) -> None:
    for name, targets in proxy_names(exercise).items():
        sys.modules[name] = module = ModuleType(name)
        vars(module).update((target, Name(target)) for target in targets)


def import_suite(path: Path) -> ModuleType:
    tree = ast.fix_missing_locations(_Asserts().visit(ast.parse(path.read_bytes(), str(path))))
    sys.modules[f"suite_{path.stem}"] = module = ModuleType(f"suite_{path.stem}")
    vars(module).update(__file__=str(path), __expect__=_expect, __mismatch__=Mismatch)
    vars(module)["isinstance"] = is_instance
    exec(compile(tree, path, "exec", dont_inherit=True, optimize=0), vars(module))
    return module


def first_variable(given: ModuleType) -> str:
    """Each process has its own copy of a given module, so all that is in it must be constant."""
    names = ((name, value) for name, value in vars(given).items() if not name.startswith("__"))
    return next((name for name, value in names if not _is_constant(value, given.__name__)), "")


def _is_constant(value: Any, home: str) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(_is_constant(each, home) for each in value)
    is_frozen = getattr(getattr(value, "__dataclass_params__", None), "frozen", False)
    if isinstance(value, type):
        is_record = is_frozen or issubclass(value, Enum | tuple | Exception)
        return is_record or value.__module__ != home
    if isinstance(value, FunctionType) and value.__module__ == home:
        return _is_constant(value.__defaults__, home)
    if is_frozen:
        return _is_constant(dataclasses.astuple(value), home)
    return isinstance(value, _CONSTANTS) or type(value).__module__ == "__future__"


class _Asserts(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> Any:
        """Make `assert a == b` keep both values, for the message and the hints."""
        match node:
            case ast.Assert(ast.BoolOp(ast.And(), parts), words):  # So that the right part is told.
                checks = (ast.copy_location(ast.Assert(each, words), node) for each in parts)
                return self.visit(ast.Module([*checks], [])).body
            case ast.Assert(ast.Compare(actual, [ast.Eq()], [expected]), words):
                call = ast.Call(ast.Name("__expect__", ast.Load()), [actual, expected], [])
                check: ast.stmt = ast.Expr(call)
                if words:  # The `Mismatch` becomes the context of the suite's own error.
                    failing: list[ast.stmt] = [ast.Assert(ast.Constant(False), words)]
                    handler = ast.ExceptHandler(ast.Name("__mismatch__", ast.Load()), None, failing)
                    check = ast.Try([check], [handler], [], [])
                return ast.copy_location(check, node)
        return node


def _expect(actual: Any, expected: Any) -> None:
    if not actual == expected:  # noqa: SIM201 - `==` is what the suite wrote.
        if isinstance(actual, Handle) and isinstance(expected, Handle):
            repr((actual, expected))  # Each remembers its own words for the message.
        raise Mismatch(actual, expected)
