"""Suites of bare functions need nothing of pytest, which takes long to start."""

import ast
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, NamedTuple

from autograder.execution.plain_tests import SPECIAL_NAMES, error_of_calling
from autograder.exercise.model import Exercise
from autograder.source.bindings import bindings, names_read
from autograder.source.shared_state import STATELESS_LIBRARIES
from autograder.source.tree_nodes import all_nodes

# With these a suite may reach pytest, or give it more to collect than its text shows.
_INDIRECT = {"pytest", "*", "globals", "locals", "vars", "exec", "eval", "setattr", "__import__"}
_SIMPLE = (ast.FunctionDef, ast.Assign, ast.AnnAssign, ast.Expr, ast.Import, ast.ImportFrom)
_NOT_PLAIN = (ast.Global, ast.Yield, ast.YieldFrom, ast.ClassDef, ast.NamedExpr)


def are_plain(exercise: Exercise) -> bool:
    """In doubt, they are not. It reads the suites, so no process may fork a student after it."""
    modules = {file.path.removesuffix(".py") for file in exercise.stubs} | {"autograder.testing"}
    # These rules know what `from X import *` gives only of modules that pytest has brought in.
    if exercise.runs_together or any(each.forbid or each.require for each in exercise.criteria):
        return False
    try:
        return all(
            not path.with_name("conftest.py").exists()
            and all(_is_plain(each, modules) for each in ast.parse(path.read_bytes()).body)
            for path in exercise.suite_files
        )
    except (OSError, SyntaxError, ValueError):
        return False


def _is_plain(statement: ast.stmt, modules: set[str]) -> bool:
    match statement:
        case _ if is_import_of_pytest(statement):
            return True
        case ast.FunctionDef(name, parameters, body, marks, returns) if name.startswith("test"):
            is_bare = not all_nodes(parameters)[1:] and all(map(_is_criterion_mark, marks))
            return is_bare and all(
                _is_direct(each, modules) for each in (*body, returns or body[0])
            )
        case _ if isinstance(statement, _SIMPLE):
            names = (name for name, _ in bindings(statement))
            is_special = any(name.startswith(("test", *SPECIAL_NAMES)) for name in names)
            return not is_special and _is_direct(statement, modules)
    return False


def is_import_of_pytest(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Import) and ast.unparse(statement) == "import pytest"


def _is_criterion_mark(mark: ast.expr) -> bool:
    match mark:
        case ast.Call(
            ast.Attribute(ast.Attribute(ast.Name("pytest"), "mark"), "criterion"), ids, []
        ):
            return all(isinstance(each, ast.Constant) for each in ids)
    return False


def _is_direct(statement: ast.AST, modules: set[str]) -> bool:
    for node in all_nodes(statement):
        match node:
            case ast.Import(names):
                imported = {each.name for each in names}
            case ast.ImportFrom(module):
                imported = {module or ""}
            case ast.Attribute(ctx=ast.Store()):
                return False
            case _ if isinstance(node, _NOT_PLAIN):
                return False
            case _:
                continue
        if "pytest" in imported or not imported <= STATELESS_LIBRARIES | modules:
            return False
    return _INDIRECT.isdisjoint(names_read(statement))


class PlainTest(NamedTuple):
    """As much of a `pytest.Item` as judging reads."""

    path: Path
    name: str
    function: Callable[[], object]

    @property
    def nodeid(self) -> str:
        return f"{self.path.name}::{self.name}"

    def iter_markers(self, name: str) -> Iterator[SimpleNamespace]:
        yield SimpleNamespace(args=vars(self.function).get(name, ()))


def _criterion(*ids: str) -> Callable[[Any], Any]:
    def mark(test: Any) -> Any:
        vars(test)["criterion"] = (*vars(test).get("criterion", ()), *ids)
        return test

    return mark


class PlainSession:
    """In place of `Pytest`. `in_place_of_pytest` is what a suite's `import pytest` gives."""

    in_place_of_pytest = SimpleNamespace(mark=SimpleNamespace(criterion=_criterion))

    def collect(self, module: ModuleType, path: Path) -> list[Any]:
        named = vars(module).items()
        return [PlainTest(path, name, test) for name, test in named if name.startswith("test")]

    def error_in_turn(self, item: Any, following: object) -> BaseException | None:
        return error_of_calling(item.function)

    def tear_down(self) -> None:
        """There are no fixtures."""

    forget_collected = tear_down
