"""Collect an exercise's suites once, with proxies where they import the student's names."""

import ast
import builtins
import importlib
import sys
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from autograder.execution.embedded_pytest import Pytest, share_fixtures
from autograder.execution.host.failures import Mismatch, own_exceptions
from autograder.execution.host.proxies import Name
from autograder.exercise.model import Criterion, Exercise, loose
from autograder.source.definitions import module_name


@dataclass(frozen=True, slots=True)
class Suites:
    session: Pytest
    tests: dict[str, list[pytest.Item]]  # By criterion.
    faults: dict[str, str]  # Why a criterion cannot be judged.
    details: list[str]  # More about those, for the instructor alone.


def collect(exercise: Exercise, session: Pytest) -> Suites:
    """The hidden suites or, in a handout, the examples; and after them the public rules."""
    _install_proxies(exercise)
    paths = {each.id: _paths(exercise, each) for each in exercise.criteria if each.suite}
    items: dict[Path, list[pytest.Item]] = {}
    suites = Suites(session, {}, {}, [])
    for path in dict.fromkeys(path for each in paths.values() for path in each):
        try:
            items[path] = _collect_file(path, session)
        except (Exception, SystemExit, pytest.fail.Exception, pytest.skip.Exception) as error:
            items[path] = []
            suites.details.append(f"{path.name}: {type(error).__name__}: {error}")
    for criterion, own in paths.items():
        suites.tests[criterion] = [i for path in own for i in items[path] if _is_for(i, criterion)]
        # The public rules alone would award the star to work that no hidden test has seen.
        needed = items[own[0]] if exercise.solutions else suites.tests[criterion]
        if empty := [path for path in own if not items[path]]:
            suites.faults[criterion] = f"{empty[0].name} is broken or holds no test"
        elif not any(_is_for(item, criterion) for item in needed):
            suites.faults[criterion] = f"{own[0].name} has no test marked for {criterion}"
    return suites


def _paths(exercise: Exercise, criterion: Criterion) -> list[Path]:
    rules = [exercise.folder / exercise.rules] if exercise.rules else []
    if exercise.solutions is None:
        return [exercise.folder / exercise.examples.path, *rules]
    return [exercise.solutions / criterion.suite, *rules]


def _is_for(item: pytest.Item, criterion: str) -> bool:
    return any(criterion in mark.args for mark in item.iter_markers("criterion"))


def _install_proxies(exercise: Exercise) -> None:
    sys.dont_write_bytecode = True
    sys.path += [str(folder) for folder in (exercise.folder, exercise.solutions) if folder]
    for stub in exercise.stubs:
        name = module_name(stub)
        sys.modules[name] = module = ModuleType(name)
        for target in exercise.targets.values():
            if target.module == name:
                setattr(module, target.name, Name(target.name))
        for node in ast.parse(stub.text).body:
            if isinstance(node, ast.ClassDef) and (base := _exception_base(node)):
                own_exceptions[loose(node.name)] = type(node.name, (base,), {})
                setattr(module, node.name, own_exceptions[loose(node.name)])
    for given in exercise.given:
        for node in ast.parse(given.text).body:
            if isinstance(node, ast.ClassDef) and _exception_base(node):
                home = importlib.import_module(module_name(given))
                own_exceptions[loose(node.name)] = getattr(home, node.name)


def _exception_base(node: ast.ClassDef) -> type[Exception] | None:
    """`pytest.raises` needs a real class, so an exception's name cannot be a proxy."""
    for name in map(ast.unparse, node.bases):
        base = own_exceptions.get(loose(name)) or getattr(builtins, name, None)
        if isinstance(base, type) and issubclass(base, Exception):
            return base
    return None


def _collect_file(path: Path, session: Pytest) -> list[pytest.Item]:
    module = _run(path)
    if (conftest := path.with_name("conftest.py")).exists():
        share_fixtures(_run(conftest), module)
    return session.collect(module, path)


def _run(path: Path) -> ModuleType:
    sys.modules[f"suite_{path.stem}"] = module = ModuleType(f"suite_{path.stem}")
    vars(module).update(__file__=str(path), __expect__=_expect)
    tree = _Comparisons().visit(ast.parse(path.read_bytes(), str(path)))
    exec(compile(ast.fix_missing_locations(tree), path, "exec", optimize=0), vars(module))
    return module


class _Comparisons(ast.NodeTransformer):
    """Make a bare `assert a == b` keep both values, for the message."""

    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        match node:
            case ast.Assert(ast.Compare(actual, [ast.Eq()], [expected]), None):
                call = ast.Call(ast.Name("__expect__", ast.Load()), [actual, expected], [])
                return ast.copy_location(ast.Expr(call), node)
        return node


def _expect(actual: Any, expected: Any) -> None:
    if not actual == expected:  # noqa: SIM201 - `==` is what the suite wrote.
        raise Mismatch(actual, expected)
