"""Start pytest once, and then collect and run tests in it as often as needed."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, cast

import pytest

from autograder.execution.plain_tests import error_of_calling

# They report, record or debug. Nobody reads that here, and each costs time on every test.
_UNUSED_PLUGINS = (
    "terminal terminalprogress cacheprovider stepwise junitxml pastebin doctest"
    " faulthandler unraisableexception threadexception warnings setuponly setupplan"
    " legacypath assertion"
)


class Pytest:
    """A live session."""

    def __init__(self, body: Callable[["Pytest"], None]) -> None:
        self._body = body
        self._error: BaseException | None = None
        self._escaped: BaseException | None = None
        self._fixtures: dict[str, Any] | None = None
        self._reports: list[pytest.TestReport] = []

    @classmethod
    def run(cls, body: Callable[["Pytest"], None], root: Path, *without: str) -> None:
        plugin = cls(body)
        arguments = ["-c", os.devnull, f"--rootdir={root}", "--noconftest", "-s"]
        arguments += [f"-pno:{name}" for name in (*_UNUSED_PLUGINS.split(), *without)]
        arguments += ["-o", "markers=criterion", str(root)]
        status = pytest.main(arguments, plugins=[plugin])
        if plugin._escaped:
            raise plugin._escaped
        if not hasattr(plugin, "_session"):
            raise RuntimeError(f"pytest did not start (status {int(status)})")

    def collect(self, module: ModuleType, path: Path) -> list[pytest.Item]:
        """The tests of a module that is already loaded. `path` only names them."""
        collector = pytest.Module.from_parent(self._session, path=path)
        collector.obj = module
        marks = getattr(module, "pytestmark", [])
        for mark in marks if isinstance(marks, list | tuple) else [marks]:
            collector.add_marker(mark)
        return list(_items(collector))

    def error_of(
        self, item: pytest.Item, following: pytest.Item | None = None
    ) -> BaseException | None:
        """Run a test with its fixtures. A skipped one gives `pytest.skip.Exception`.

        Fixtures of a wider scope are kept only for the test that is `following`.
        """
        self._error = None
        vars(item)["location"] = ("", 0, item.name)  # Or pytest searches the disk for its source.
        try:
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        except (KeyboardInterrupt, pytest.exit.Exception) as error:
            return error
        return self._error

    def error_in_turn(
        self, item: pytest.Item, following: pytest.Item | None
    ) -> BaseException | None:
        """As `error_of`, for a test that may have run before, and after any other.

        An expected failure gives `pytest.skip.Exception`.
        """
        self.tear_down(keeping=item)
        vars(item).pop("_instance", None)  # Or a test's `self` would be the same for everyone.
        if item.parent and isinstance(item.parent, pytest.Class):
            vars(item).update(_obj=None, addSubTest=self._add_sub_test, failfast=True)
        self._reports = []
        error = self._called(item, following) if _is_plain(item) else self.error_of(item, following)
        is_marked = any(hasattr(each, "wasxfail") and each.skipped for each in self._reports)
        if is_marked or isinstance(error, pytest.xfail.Exception):
            return pytest.skip.Exception("It was expected to fail.")
        return error

    def _called(self, item: Any, following: pytest.Item | None) -> BaseException | None:
        error = error_of_calling(item.obj)
        late = error_of_calling(partial(self._session._setupstate.teardown_exact, following))
        return late if error is None else error

    def tear_down(self, keeping: pytest.Item | None = None) -> None:
        """End the fixtures of a wider scope, but for those that this test shares."""
        with suppress(BaseException):
            self._session._setupstate.teardown_exact(keeping)

    def forget_collected(self) -> None:
        """Drop the fixtures of the modules collected so far."""
        self.tear_down()
        manager = vars(self._session._fixturemanager)
        if self._fixtures is None:
            self._fixtures = {k: v for k, v in manager.items() if isinstance(v, dict | set)}
        for name, table in self._fixtures.items():
            is_set = isinstance(table, set)
            manager[name] = table.copy() if is_set else {k: copy(v) for k, v in table.items()}

    def _add_sub_test(self, case: object, sub_test: object, failure: Any) -> None:
        if failure and self._error is None:
            self._error = failure[1]

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> bool:
        self._session = session
        try:
            self._body(self)
        except BaseException as error:
            self._escaped = error
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self) -> bool:
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        """Keep the exception itself, and spare the slow rendering of its traceback."""
        raised = getattr(item, "_excinfo", None)  # Where a unittest case leaves its failures.
        excinfo = raised.pop(0) if raised else call.excinfo
        if excinfo and self._error is None:
            self._error = excinfo.value
        outcome: Any = "failed" if excinfo else "passed"
        when = cast(Any, call.when)
        report = pytest.TestReport(item.nodeid, ("", 0, ""), {}, outcome, None, when)
        self._reports = [*self._reports[-2:], report]  # Other plugins still change them.
        return report


def _is_plain(item: pytest.Item) -> bool:
    """Whether it is a module's function, with no fixture and no mark that pytest acts on."""
    return (
        type(item) is pytest.Function
        and type(item.parent) is pytest.Module
        and not item.fixturenames
        and all(mark.name == "criterion" for mark in item.iter_markers())
    )


def _items(node: pytest.Item | pytest.Collector) -> Iterator[pytest.Item]:
    if isinstance(node, pytest.Item):
        yield node
    else:
        for child in node.collect():
            yield from _items(child)
