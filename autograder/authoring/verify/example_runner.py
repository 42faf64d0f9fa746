"""The process in which the examples run. It logs each one before it starts, in case it hangs."""

import ast
import doctest
import importlib
import json
import os
import pickle
import sys
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from autograder.base.phrases import suggestion
from autograder.base.records import SourceFile
from autograder.execution.processes import silence
from autograder.exercise.model import Exercise, names_test
from autograder.exercise.sheet import SHEET, example_blocks
from autograder.source.bindings import Definition, bindings
from autograder.source.definitions import module_name
from autograder.source.scripts import loaded_part

Log = Callable[[str, str], None]


def main() -> None:
    exercise, sheet = pickle.loads(Path("order").read_bytes())
    silence(0, 1)
    scratch = Path.cwd()
    with open("events", "w", encoding="utf-8", buffering=1) as events:

        def log(kind: str, text: str) -> None:
            print(json.dumps([kind, text]), file=events)

        log("started", "")
        os.chdir("public")
        sys.path.insert(0, os.getcwd())
        sys.path.append(str(scratch / "hidden"))
        try:
            scope = _scope(exercise)
        except Exception as error:
            log("false", f"Importing the reference raised {_described(error)}")
            log("done", "")
            return
        doctests, of_sheet = _Doctests(log), dict(scope)
        for line, block in example_blocks(sheet):
            doctests.try_text(block, SHEET, line, of_sheet)
        for file in (*exercise.stubs, *exercise.given):
            for line, docstring in _docstrings(file):
                doctests.try_text(docstring, file.path, line, dict(scope))
        _run_pytest(exercise, scratch, log)
        log("done", "")


def _scope(exercise: Exercise) -> dict[str, Any]:
    """The names that the stubs and given modules define, without the reference's own helpers."""
    scope: dict[str, Any] = {}
    for file in (*exercise.given, *exercise.stubs):
        if file.path in exercise.scripts:
            scope |= _definitions_of_script(file.path)
            continue
        module = vars(importlib.import_module(module_name(file)))
        names = (name for node in ast.parse(file.text).body for name, _ in bindings(node))
        scope |= {name: module[name] for name in names if name in module}
    return scope | {"__name__": "__main__"}


def _definitions_of_script(path: str) -> dict[str, Any]:
    """Load a script's definitions without running it, as an import would."""
    statements, names = ast.parse(Path(path).read_bytes()).body, {"__name__": Path(path).stem}
    loaded = loaded_part(statements, ())
    exec(compile(ast.Module([s for s in statements if s in loaded], []), path, "exec"), names)
    return names


def _docstrings(file: SourceFile) -> Iterator[tuple[int, str]]:
    for node in ast.walk(ast.parse(file.text)):
        if isinstance(node, ast.Module | Definition) and (text := ast.get_docstring(node, False)):
            yield node.body[0].lineno, text


def _described(error: BaseException) -> str:
    return traceback.format_exception_only(error)[-1].strip()


class _Doctests(doctest.DocTestRunner):
    def __init__(self, log: Log) -> None:
        super().__init__(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
        self._log = log
        self._current = ""

    def try_text(self, text: str, path: str, line: int, scope: dict[str, Any]) -> None:
        try:
            test = doctest.DocTestParser().get_doctest(text, scope, path, path, line)
        except ValueError as error:
            self._log("false", f"{path}, from line {line}: {error}")
            return
        self.run(test, clear_globs=False)
        scope.update(test.globs)

    def report_start(self, out: Any, test: doctest.DocTest, example: doctest.Example) -> None:
        line = (test.lineno or 0) + example.lineno
        self._current = f"{test.name}, line {line}: `{example.source.strip()}`"
        self._log("trying", self._current)

    def report_failure(self, out: Any, test: Any, example: doctest.Example, got: str) -> None:
        got, wanted = (text.strip() or "nothing" for text in (got, example.want))
        self._log("false", f"{self._current} gives {got}, but the example says {wanted}")

    def report_unexpected_exception(self, out: Any, test: Any, example: Any, exc_info: Any) -> None:
        self._log("false", f"{self._current} raises {_described(exc_info[1])}")


def _run_pytest(exercise: Exercise, scratch: Path, log: Log) -> None:
    """Run the example tests. The other suites are only collected, to see their marks."""
    named = {each.suite for each in exercise.criteria if each.suite}
    patterns = ("test_*.py", "*_test.py")
    found = {path.name for each in patterns for path in (scratch / "hidden").glob(each)}
    hidden = sorted(named | found - {stub.path for stub in exercise.stubs})
    paths = [name for name in (exercise.examples.path, exercise.rules) if name]
    paths += [str(scratch / "hidden" / name) for name in hidden]
    options = ["-c", os.devnull, f"--rootdir={scratch}", f"--confcutdir={scratch}", "--tb=no"]
    options += ["--import-mode=importlib", "--continue-on-collection-errors", "-pno:cacheprovider"]
    status = pytest.main([*options, *paths], plugins=[_Tests(exercise, log)])
    if pytest.ExitCode.TESTS_FAILED < status != pytest.ExitCode.NO_TESTS_COLLECTED:
        log("false", f"pytest stopped with status {int(status)}: is a conftest.py broken?")


class _Tests:
    def __init__(self, exercise: Exercise, log: Log) -> None:
        self._exercise, self._log = exercise, log

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        for item in items:
            for complaint in self._about_marks(item):
                self._log("unused", f"{item.path.name}: {item.name.partition('[')[0]} {complaint}.")
        for criterion in self._exercise.criteria:
            own = [i.nodeid for i in items if i.nodeid.startswith(f"hidden/{criterion.suite}::")]
            for entry in criterion.tests if own else ():
                if not any(names_test(entry, test) for test in own):
                    where = f"rubric.toml: key `tests` of `{criterion.id}`"
                    self._log("unused", f"{where} names `{entry}`, not found in {criterion.suite}.")
        examples = f"public/{self._exercise.examples.path}::"
        items[:] = [item for item in items if item.nodeid.startswith(examples)]

    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        self._log("trying", item.nodeid.removeprefix("public/"))

    def pytest_exception_interact(
        self, node: pytest.Item | pytest.Collector, call: pytest.CallInfo[Any]
    ) -> None:
        if call.excinfo and node.nodeid.startswith("public/"):
            error = call.excinfo.value
            if isinstance(error, pytest.Collector.CollectError):
                error = error.__cause__ or error
            name = node.nodeid.removeprefix("public/")
            self._log("false", f"{name} fails: {_described(error)}")

    def _about_marks(self, item: pytest.Item) -> Iterator[str]:
        suites = {each.id: each.suite for each in self._exercise.criteria if each.suite}
        ids = [str(each) for mark in item.iter_markers("criterion") for each in mark.args]
        is_hidden = item.nodeid.startswith("hidden/")
        is_graded = is_hidden or item.path.name == self._exercise.rules
        if is_graded and not (ids or self._exercise.served_by(item.path.name, item.nodeid, ())):
            yield (
                "has no `@pytest.mark.criterion(...)` and no `tests` key names it,"
                " so the grader never runs it"
            )
        for each in ids:
            if each not in suites:
                near = suggestion(each, suites)
                yield f"is marked `{each}`, which is not a criterion with a suite{near}"
            elif is_hidden and suites[each] != item.path.name:
                yield f"is marked `{each}`, but the grader looks for those in {suites[each]}"
