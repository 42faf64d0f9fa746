"""Run the student's own tests under pytest, on right and on broken versions."""

import inspect
import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from autograder.execution.child.checks.broken_versions import Breaker
from autograder.execution.child.checks.case_sample import with_few_cases
from autograder.execution.child.loading.loader import Loader
from autograder.execution.child.tracebacks import describe
from autograder.execution.embedded_pytest import Pytest, share_fixtures
from autograder.execution.plain_tests import error_of_calling, plain_tests_of
from autograder.execution.protocol.plan import Plan
from autograder.execution.protocol.wire import Message

_collections = itertools.count()


def warm_up(session: Pytest, folder: Path) -> None:
    """Fill pytest's caches once, before the fork, and not again for each student."""
    module = ModuleType("warm_up")
    exec("def test_passes(): pass\ndef test_fails(): assert False", vars(module))
    for number in range(6):
        for item in session.collect(module, folder / f"warm{number}" / "test_it.py"):
            session.error_of(item)


def modules_with_tests(plan: Plan, loader: Loader) -> dict[str, ModuleType]:
    """Load them, with the fixtures of any `conftest.py`."""
    sources = list(enumerate(plan["modules"]))
    modules = {each["path"]: loader.module(index) for index, each in sources if each["has_tests"]}
    for index, source in sources:
        if source["name"] == "conftest":
            for module in modules.values():
                share_fixtures(loader.module(index), module)
    return modules


def run_tests(
    request: Message,
    modules: dict[str, ModuleType],
    session: Pytest,
    breaker: Breaker,
    announce: Callable[[str], None],
    may_log: bool,
) -> Iterator[Message]:
    collected = _collect(modules, request["own"], session, may_log)
    collected = itertools.takewhile(lambda each: each[0] != request["until"], collected)
    tests = {
        test: item for test, item in collected if test.rpartition("::")[0] not in request["skip"]
    }
    for (test, item), following in itertools.zip_longest(tests.items(), [*tests.values()][1:]):
        announce(test)
        breaker.called, breaker.broken = {}, tuple(request["broken"].get(test, ()))
        error = error_of_calling(item) if callable(item) else session.error_of(item, following)
        breaker.broken = ()
        yield {
            "test": test,
            "passed": error is None,
            "called": breaker.called,
            "objected": isinstance(error, AssertionError | pytest.fail.Exception),
            "skipped": isinstance(error, pytest.skip.Exception),
            "error": describe(error) if error else None,
        }


def _collect(
    modules: dict[str, ModuleType], own: dict[str, list[str]], session: Pytest, may_log: bool
) -> Iterator[tuple[str, Any]]:
    """The bare functions if all are plain and log nothing, or else pytest's items."""
    plain = {path: plain_tests_of(module) for path, module in modules.items()}
    if not may_log and None not in plain.values():
        for path, tests in plain.items():
            for name, function in (tests or {}).items():
                if name in own[path]:
                    yield f"{path}::{name}::1", function
        return
    folder = Path.cwd() / f"run{next(_collections)}"  # Keeps an earlier run's fixtures out.
    cases = Counter[str]()
    for number, (path, module) in enumerate(modules.items()):
        with with_few_cases():
            items = _collectable(module, folder / f"test_{number}.py", session)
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
