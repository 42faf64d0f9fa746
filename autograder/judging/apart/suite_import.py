"""Import an exercise's suites, and bring back the state in which that left the process."""

import os
import random
import sys
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import FrameType, ModuleType
from typing import TYPE_CHECKING

from autograder.execution.host.failures import as_raised
from autograder.execution.host.suite_patches import suite_patches
from autograder.execution.host.trouble import is_shortage, trouble_from
from autograder.execution.plain_tests import share_fixtures
from autograder.judging.apart.plain_suites import PlainSession
from autograder.judging.apart.suite_source import HELPERS, compiled
from autograder.judging.apart.suite_state import SuiteState

if TYPE_CHECKING:
    from pytest import Item

    from autograder.execution.embedded_pytest import Pytest

    Session = Pytest | PlainSession


class SuiteImport:
    """`folders` hold the suites, their helpers and the given modules."""

    def __init__(self, paths: list[Path], folders: list[Path], session: "Session") -> None:
        self._paths, self._session = paths, session
        self._folders = tuple(f"{folder}{os.sep}" for folder in folders)
        self.items: dict[Path, list[Item]] = {}
        self.errors: dict[Path, BaseException] = {}
        self.modules: dict[str, ModuleType] = {}
        sys.dont_write_bytecode = True
        sys.path += map(str, folders)
        self._libraries = set(sys.modules)
        self._searched: object = None
        sources = b"".join(file.read_bytes() for folder in folders for file in folder.glob("*.py"))
        self._uses_mock = b"mock" in sources
        self._opens_tables = b".calls" in sources or b".expected" in sources
        random.seed(0)  # So that every worker draws the same inputs.
        suite_patches().watch_suites(uses_mock=self._uses_mock)
        self._back_to_the_start = suite_patches().checkpoint()

    def run(self) -> None:
        for name in self._own_modules():
            del sys.modules[name]
        self._back_to_the_start()
        self._session.forget_collected()
        self.items, self.errors = {}, {}
        conftests: dict[Path, ModuleType] = {}
        for path in self._paths:
            try:
                is_plain = isinstance(self._session, PlainSession)
                module = _run(path, is_plain=True) if is_plain else _with_fixtures(path, conftests)
                self.items[path] = self._session.collect(module, path)
            except BaseException as error:
                if is_shortage(error) and not as_raised(error):
                    raise trouble_from(f"{path.name} could not be read", error) from error
                self.items[path], self.errors[path] = [], error
        suite_patches().watch_suites(uses_mock=self._uses_mock)
        self.modules = self._own_modules()

    def remember(self) -> SuiteState:
        items = (item for each in self.items.values() for item in each)
        parameters = [item.callspec.params for item in items if hasattr(item, "callspec")]
        modules = list(self.modules.values())
        self._state = SuiteState(modules, parameters, opens_tables=self._opens_tables)
        self._back_to_the_import = suite_patches().checkpoint()
        return self._state

    def has_late_imports(self) -> bool:
        """Whether a test imported one of the suite's modules."""
        return self._own_modules().keys() != self.modules.keys()

    def restore(self) -> None:
        for name in self._own_modules().keys() - self.modules.keys():
            del sys.modules[name]
        self._state.restore()
        self._back_to_the_import()

    def failing_with(self, error: BaseException, path: Path) -> list["Item"]:
        """In place of a file's tests, when the student's code broke its import."""

        def test_the_tests_can_be_set_up() -> None:
            raise error

        module = ModuleType(f"suite_{path.stem}")
        vars(module)["test_the_tests_can_be_set_up"] = test_the_tests_can_be_set_up
        return self._session.collect(module, path)

    def line_among(self, steps: Iterable[tuple[FrameType, int]]) -> str:
        """The first of these that is in a suite, as an author would look for it."""
        places = ((frame.f_code.co_filename, line) for frame, line in steps)
        own = (f"{Path(file).name}, line {line}" for file, line in places if self._is_own(file))
        return next(own, "")

    def line_of(self, error: BaseException) -> str:
        return self.line_among(reversed(list(traceback.walk_tb(error.__traceback__))))

    def _is_own(self, file: object) -> bool:
        return str(file).startswith(self._folders)

    def _own_modules(self) -> dict[str, ModuleType]:
        """An import adds to the end of `sys.modules`, so most times there is no need to search."""
        if self._searched != (mark := (len(sys.modules), next(reversed(sys.modules.items())))):
            new = {name: sys.modules[name] for name in sys.modules.keys() - self._libraries}
            files = {n: getattr(m, "__dict__", {}).get("__file__") for n, m in new.items()}
            self._own = {name: new[name] for name in new if self._is_own(files[name])}
            self._libraries |= new.keys() - self._own.keys()
            self._searched = mark
        return self._own


def _with_fixtures(path: Path, conftests: dict[Path, ModuleType]) -> ModuleType:
    from autograder.judging.apart import suite_fixtures

    if (conftest := path.with_name("conftest.py")).exists():
        conftests[conftest] = conftests.get(conftest) or _run(conftest)
    module = _run(path)
    for provider in filter(None, (conftests.get(conftest), suite_fixtures)):
        share_fixtures(provider, module)
    return module


def _run(path: Path, *, is_plain: bool = False) -> ModuleType:
    sys.modules[f"suite_{path.stem}"] = module = ModuleType(f"suite_{path.stem}")
    vars(module).update(HELPERS, __file__=str(path))
    if is_plain:
        vars(module)["pytest"] = PlainSession.in_place_of_pytest
    exec(compiled(path, imports_pytest=not is_plain), vars(module))
    return module
