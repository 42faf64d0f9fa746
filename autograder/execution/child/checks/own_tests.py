"""Run the student's own tests, on right and on broken versions."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from types import ModuleType
from typing import TYPE_CHECKING, Any

from autograder.execution.child.checks.broken_versions import Breaker
from autograder.execution.child.loading.loader import Loader
from autograder.execution.child.tracebacks import describe
from autograder.execution.plain_tests import (
    error_of_calling,
    plain_tests_of,
    pytest_outcome,
    share_fixtures,
)
from autograder.execution.protocol.plan import Plan
from autograder.execution.protocol.wire import Message

if TYPE_CHECKING:
    from autograder.execution.embedded_pytest import Pytest


def modules_with_tests(plan: Plan, loader: Loader) -> dict[str, ModuleType]:
    """Load the student's modules that have tests, with the fixtures of any `conftest.py`."""
    sources = list(enumerate(plan["modules"]))
    modules = {each["path"]: loader.module(index) for index, each in sources if each["has_tests"]}
    for index, source in sources:
        if source["name"] == "conftest":
            for module in modules.values():
                share_fixtures(loader.module(index), module)
    return modules


def plain_tests(
    modules: dict[str, ModuleType], own: dict[str, list[str]]
) -> list[tuple[str, Any]] | None:
    """Each test's id and function, or None if collecting the tests needs pytest."""
    plain = {path: plain_tests_of(module) for path, module in modules.items()}
    if None in plain.values():
        return None
    return [
        (f"{path}::{name}::1", function)
        for path, tests in plain.items()
        for name, function in (tests or {}).items()
        if name in own[path]
    ]


def run_tests(
    request: Message,
    collected: Iterable[tuple[str, Any]],
    session: "Pytest | None",
    breaker: Breaker,
    announce: Callable[[str], None],
) -> Iterator[Message]:
    collected = itertools.takewhile(lambda each: each[0] != request["until"], collected)
    tests = {
        test: item for test, item in collected if test.rpartition("::")[0] not in request["skip"]
    }
    for (test, item), following in itertools.zip_longest(tests.items(), [*tests.values()][1:]):
        announce(test)
        breaker.called, breaker.broken = {}, tuple(request["broken"].get(test, ()))
        if session and not callable(item):
            error = session.error_of(item, following)
        else:
            error = error_of_calling(item)
        breaker.broken = ()
        yield {
            "test": test,
            "passed": error is None,
            "called": breaker.called,
            "objected": isinstance(error, AssertionError | pytest_outcome("fail")),
            "skipped": isinstance(error, pytest_outcome("skip")),
            "error": describe(error) if error else None,
        }
