"""What a student's process does with pytest. Most work needs none of it, and runs without."""

import importlib
import inspect
import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType

import pytest

from autograder.execution.child.checks.case_sample import with_few_cases
from autograder.execution.child.together.suite_session import SuiteSession
from autograder.execution.embedded_pytest import Pytest


class PytestParts:
    """Made before the sandbox hides the grader's files."""

    suite_session = SuiteSession

    def __init__(self, session: Pytest) -> None:
        self.session = session
        self.helpers = importlib.import_module("autograder.testing")  # For a suite that runs here.
        self._collections = itertools.count()

    @classmethod
    def run(cls, body: Callable[["PytestParts"], None], folder: Path) -> None:
        Pytest.run(lambda session: body(cls(session)), folder)

    def warm_up(self, folder: Path) -> None:
        """Fill pytest's caches once, before the fork, and not again for each student."""
        module = ModuleType("warm_up")
        exec("def test_passes(): pass\ndef test_fails(): assert False", vars(module))
        for number in range(6):
            for item in self.session.collect(module, folder / f"warm{number}" / "test_it.py"):
                self.session.error_of(item)

    def own_tests(
        self, modules: dict[str, ModuleType], own: dict[str, list[str]]
    ) -> Iterator[tuple[str, pytest.Item]]:
        folder = Path.cwd() / f"run{next(self._collections)}"  # Keeps earlier fixtures out.
        cases = Counter[str]()
        for number, (path, module) in enumerate(modules.items()):
            with with_few_cases():
                items = _collectable(module, folder / f"test_{number}.py", self.session)
            for item in items:
                test = f"{path}::{item.nodeid.partition('::')[2].partition('[')[0]}"
                cases[test] += 1
                if getattr(item, "originalname", item.name) in own[path]:
                    yield f"{test}::{cases[test]}", item


def _collectable(module: ModuleType, path: Path, session: Pytest) -> list[pytest.Item]:
    """A test that pytest cannot collect, say for a wrong `parametrize`, takes no other with it."""
    try:
        return session.collect(module, path)
    except (Exception, pytest.fail.Exception):
        pass
    tests = {
        name: value
        for name, value in vars(module).items()
        if name.startswith("test") or inspect.isclass(value)
    }
    items = []
    for name, test in tests.items():
        alone = ModuleType(module.__name__)
        vars(alone).update(
            {n: v for n, v in vars(module).items() if n not in tests}, **{name: test}
        )
        try:
            items += session.collect(alone, path)
        except (Exception, pytest.fail.Exception):
            continue
    return items
