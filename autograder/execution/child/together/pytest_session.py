"""A real pytest session that is held open, and runs one test at a time."""

import os
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

from autograder.execution.embedded_pytest import configured, started

# The suite comes compiled, output goes to the capped console, and nobody reads a report.
_OPTIONS = "--assert=plain -s -qq --tb=no -oaddopts= -omarkers=criterion --import-mode=prepend"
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
    """Without a `conftest.py` or plugins, it needs nothing of a suite, and can be made early."""

    def __init__(self, folder: Path, *, has_conftest: bool, plugins: Sequence[str] = ()) -> None:
        self.on_file: Callable[[str], None] = lambda name: None
        self.on_failure: Callable[[BaseException], None] = lambda error: None
        self.collection_errors: dict[str, BaseException] = {}
        self.skip: BaseException | bool = False
        self._is_in_call = False
        arguments = [*_OPTIONS.split(), *(f"-pno:{name}" for name in _UNUSED_PLUGINS.split())]
        arguments += [
            "-c",
            str(settings) if (settings := folder / "pytest.ini").is_file() else os.devnull,
        ]
        arguments += [f"--rootdir={folder}", f"--basetemp={folder.parents[1] / '.tmp'}"]
        arguments += [f"--confcutdir={folder}", *["--noconftest"] * (not has_conftest)]
        arguments += [*(f"-p{name}" for name in plugins), str(folder)]
        self._session = started(configured(arguments, [self]))

    def collect(self, paths: Sequence[Path]) -> list[pytest.Item]:
        self._session.config.args = [*map(str, paths)]
        self._session.config.hook.pytest_collection(session=self._session)
        return self._session.items

    def run(self, item: pytest.Item, following: pytest.Item | None) -> None:
        with suppress(Exception):  # The criteria's order need not be that of the file.
            self._session._setupstate.teardown_exact(item)
        self.skip = False
        # Nobody reads pytest's own account of a failure, and it is slow to make.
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
        """It is the outermost, so it sees what `xfail`, `unittest` and a conftest made of it."""
        report = (yield).get_result()
        error = call.excinfo.value if call.excinfo else None
        if report.skipped and not (self._is_in_call and call.when == "call"):  # Not a subtest's.
            self.skip = error or True
        if report.failed:
            self.on_failure(AssertionError() if error is None else error)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Iterator[None]:
        if sys.version_info < (3, 11):
            # Or a failed subtest is reported only at the end, and a later call gets the blame.
            vars(item)["failfast"] = True
        self._is_in_call = True
        yield
        self._is_in_call = False


def warm_up(folder: Path) -> None:
    """Have pytest import what it imports late, and fill its caches."""
    suite = folder / "test_warm_up.py"
    (folder / "data").mkdir()  # For the patterns of the folders that it skips.
    suite.write_text(_USUAL_SUITE, encoding="utf-8")
    path, session = [*sys.path], PytestSession(folder, has_conftest=False)
    for item in session.collect([suite]):
        session.run(item, None)
    session.close()
    sys.path[:] = path
    del sys.modules[suite.stem]
