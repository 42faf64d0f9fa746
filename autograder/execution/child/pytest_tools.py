"""The parts that need pytest or run scripts. Most work gets a faster process without them."""

import importlib
import inspect
import itertools
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import ModuleType

import pytest

from autograder.execution.child.checks.case_sample import with_few_cases
from autograder.execution.child.scripts.student_scripts import Scripts
from autograder.execution.child.together.machinery_watch import changed_names
from autograder.execution.child.together.pytest_session import PytestSession, warm_up
from autograder.execution.child.together.suite_session import SuiteSession
from autograder.execution.embedded_pytest import Pytest


class PytestTools:
    """The server gets these modules from here, as it cannot import them inside the sandbox."""

    new_suite, new_scripts = SuiteSession, Scripts
    prepared_session: PytestSession | None = None

    def __init__(self, folder: Path, *, with_helpers: bool) -> None:
        self.folder, self._collections = folder, itertools.count()
        self.helpers = ModuleType("autograder.testing")  # For a suite that runs here.
        if with_helpers:  # Importing them takes time, as they import much of the grader.
            self.helpers = importlib.import_module("autograder.testing")

    @cached_property
    def session(self) -> Pytest:
        """For the student's own tests."""
        return Pytest(self.folder)

    def warm_up(self) -> None:
        """Fill pytest's caches once, before the fork, and not again for each student."""
        module = ModuleType("warm_up")
        exec("def test_passes(): pass\ndef test_fails(): assert False", vars(module))
        for number in range(6):
            for item in self.session.collect(module, self.folder / f"warm{number}" / "test_it.py"):
                self.session.error_of(item)

    def prepare_for_suites(self, exercise: str, settings: str) -> None:
        """Start pytest once, before the fork. `settings` is the suites' `pytest.ini`."""
        folder = self.folder.resolve() / "solutions" / exercise
        folder.mkdir(parents=True)
        with suppress(Exception):  # The reference's run will tell what is wrong with the settings.
            (folder / "pytest.ini").write_text(settings, encoding="utf-8")
            warm_up(folder)
            self.prepared_session = PytestSession(folder, has_conftest=False)
        list(changed_names())  # Take the baseline once, and not again for each student.
        for made in self.folder.iterdir():
            shutil.rmtree(made, ignore_errors=True)

    def own_tests(
        self, modules: dict[str, ModuleType], own: dict[str, list[str]]
    ) -> Iterator[tuple[str, pytest.Item]]:
        """Collect the student's tests that `own` names, each with its id."""
        folder = Path.cwd() / f"run{next(self._collections)}"  # New, so no old fixture applies.
        cases = Counter[str]()
        for number, (path, module) in enumerate(modules.items()):
            with with_few_cases():
                items = _collect_what_works(module, folder / f"test_{number}.py", self.session)
            for item in items:
                test = f"{path}::{item.nodeid.partition('::')[2].partition('[')[0]}"
                cases[test] += 1
                if getattr(item, "originalname", item.name) in own[path]:
                    yield f"{test}::{cases[test]}", item


def _collect_what_works(module: ModuleType, path: Path, session: Pytest) -> list[pytest.Item]:
    """If the module cannot be collected, say for a wrong `parametrize`, try each test alone."""
    with suppress(Exception, pytest.fail.Exception):
        return session.collect(module, path)
    tests = {
        name: value
        for name, value in vars(module).items()
        if name.startswith("test") or inspect.isclass(value)
    }
    others = {name: value for name, value in vars(module).items() if name not in tests}
    items = []
    for name, test in tests.items():
        alone = ModuleType(module.__name__)
        vars(alone).update(others, **{name: test})
        with suppress(Exception, pytest.fail.Exception):
            items += session.collect(alone, path)
    return items
