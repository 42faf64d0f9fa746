"""A real pytest session that is held open, and runs one test at a time."""

import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

from autograder.execution.embedded_pytest import configured, started

# The suite comes compiled, output goes to the capped console, and nobody reads a report.
_OPTIONS = "--assert=plain -s -qq --tb=no --import-mode=prepend"
_UNUSED_PLUGINS = "faulthandler stepwise pastebin setuponly setupplan terminalprogress"
_USUAL_SUITE = """
import pytest, unittest
@pytest.mark.parametrize("n", [*"abcd", 1, 2.0, [], {}])
def test_it(n, monkeypatch, capsys, caplog, tmp_path):
    monkeypatch.setattr("builtins.input", input)
    assert n == pytest.approx(1)
class Case(unittest.TestCase):
    def test_it(self): ...
"""


class PytestSession:
    """Without a `conftest.py` or plugins, it can be made before the suite is known."""

    def __init__(self, folder: Path, *, has_conftest: bool, plugins: Sequence[str] = ()) -> None:
        self.on_file: Callable[[str], None] = lambda name: None
        self.on_failure: Callable[[BaseException], None] = lambda error: None
        self.collection_errors: dict[str, BaseException] = {}
        self.skip: BaseException | bool = False  # Whether, or why, the last test was skipped.
        self._is_in_call = False
        arguments = [*_OPTIONS.split(), *(f"-pno:{name}" for name in _UNUSED_PLUGINS.split())]
        arguments += ["-c", str(folder / "pytest.ini")]
        arguments += [f"--rootdir={folder}", f"--basetemp={folder.parents[1] / '.tmp'}"]
        arguments += [f"--confcutdir={folder.parent}", *["--noconftest"] * (not has_conftest)]
        arguments += [*(f"-p{name}" for name in plugins), str(folder)]
        self._session = started(configured(arguments, [self]))

    def collect(self, paths: Sequence[Path]) -> list[pytest.Item]:
        self._session.config.args = [*map(str, paths)]
        self._session.config.hook.pytest_collection(session=self._session)
        return self._session.items

    def run(self, item: pytest.Item, following: pytest.Item | None) -> None:
        with suppress(Exception):  # Criteria may run tests out of order, so end stale fixtures.
            self._session._setupstate.teardown_exact(item)
        self.skip = False
        # Skip pytest's own failure text and source look-up, which are slow and never shown.
        vars(item).update(dict.fromkeys(("repr_failure", "_repr_failure_py"), lambda *_, **k: ""))
        vars(item).update(location=("", 0, item.name))
        try:
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        except (KeyboardInterrupt, pytest.exit.Exception) as error:
            self.on_failure(error)

    def close(self) -> None:
        self._session.config._ensure_unconfigure()

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.Module):
            self.on_file(collector.path.name)

    def pytest_exception_interact(self, node: Any, call: pytest.CallInfo[Any]) -> None:
        if isinstance(node, pytest.Collector) and call.excinfo:
            self.collection_errors.setdefault(node.path.name, call.excinfo.value)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
        """As the outermost hook, it sees the outcome after `xfail`, `unittest` and a conftest."""
        report = (yield).get_result()
        error = call.excinfo.value if call.excinfo else None
        is_subtest = self._is_in_call and call.when == "call"
        if report.skipped and not is_subtest:
            self.skip = error or True
        if report.failed:
            self.on_failure(AssertionError() if error is None else error)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Iterator[None]:
        if sys.version_info < (3, 11):
            # Without this, a failed subtest is reported only at the end, and a later call is
            # blamed.
            vars(item)["failfast"] = True
        self._is_in_call = True
        yield
        self._is_in_call = False


def warm_up(folder: Path) -> None:
    """Run a typical suite once, so that pytest does its late imports and fills its caches."""
    suite = folder / "test_warm_up.py"
    (folder / "data").mkdir()  # pytest compiles its `norecursedirs` patterns on seeing a folder.
    suite.write_text(_USUAL_SUITE, encoding="utf-8")
    path, session = [*sys.path], PytestSession(folder, has_conftest=False)
    for item in session.collect([suite]):
        session.run(item, None)
    session.close()
    sys.path[:] = path
    del sys.modules[suite.stem]
