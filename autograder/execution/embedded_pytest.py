"""Start pytest once, and then collect and run tests in it as often as needed."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, cast

import pytest
from _pytest.config import _prepareconfig

from autograder.execution.plain_tests import error_of_calling

# These plugins report, record or debug. Nobody would read their output, and they slow each test.
_UNUSED_PLUGINS = (
    "terminal terminalprogress cacheprovider stepwise junitxml pastebin doctest"
    " faulthandler unraisableexception threadexception warnings setuponly setupplan"
    " legacypath assertion"
)


def configured(arguments: list[str], plugins: list[object]) -> pytest.Config:
    """The first half of `pytest.main`, which would run all the tests before it returned."""
    return _prepareconfig(arguments, plugins)


def started(config: pytest.Config) -> pytest.Session:
    """Start a session that is ready to collect."""
    session = pytest.Session.from_config(config)
    config._do_configure()
    config.hook.pytest_sessionstart(session=session)
    return session


class Pytest:
    """A pytest session that stays open."""

    def __init__(self, root: Path, *without: str) -> None:
        self._error: BaseException | None = None
        arguments = ["-c", os.devnull, f"--rootdir={root}", "--noconftest", "-s"]
        arguments += [f"-pno:{name}" for name in (*_UNUSED_PLUGINS.split(), *without)]
        arguments += ["-o", "markers=criterion", str(root)]
        self._session = started(configured(arguments, [self]))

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
        vars(item)["location"] = ("", 0, item.name)  # Otherwise pytest searches the disk for it.
        try:
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        except (KeyboardInterrupt, pytest.exit.Exception) as error:
            return error
        return self._error

    def error_of_rerun(self, item: Any) -> BaseException | None:
        """Like `error_of`, for a test that runs apart, and so runs once for every student."""
        vars(item).pop("_instance", None)  # Otherwise all students would share the test's `self`.
        if isinstance(item.parent, pytest.Class):
            item._obj = None
        # Apart allows no set-up except fixtures, so a test without any can simply be called.
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        if parameters.keys() == set(item.fixturenames):
            return error_of_calling(partial(item.obj, **parameters))
        return self.error_of(item)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        """Keep the exception itself, and skip the slow rendering of its traceback."""
        raised = getattr(item, "_excinfo", None)  # Where a unittest case leaves its failures.
        excinfo = raised.pop(0) if raised else call.excinfo
        if excinfo and self._error is None:
            self._error = excinfo.value
        outcome: Any = "failed" if excinfo else "passed"
        when = cast(Any, call.when)
        return pytest.TestReport(item.nodeid, ("", 0, ""), {}, outcome, None, when)


def _items(node: pytest.Item | pytest.Collector) -> Iterator[pytest.Item]:
    if isinstance(node, pytest.Item):
        yield node
    else:
        for child in node.collect():
            yield from _items(child)
