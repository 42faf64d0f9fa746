"""Tests that need nothing of pytest but to be called. Its hooks would take longer than they do."""

import inspect
import sys
from collections.abc import Callable
from types import FunctionType, ModuleType

_FIXTURE_MARKS = ("_fixture_function_marker", "_pytestfixturefunction")  # Since and before 8.4.
# By these names a module asks pytest for something.
_SPECIAL_NAMES = (
    "setup",
    "setUp",
    "teardown",
    "tearDown",
    "pytest_",
    "pytestmark",
    "__test__",
    "Test",
)


def share_fixtures(conftest: ModuleType, module: ModuleType) -> None:
    """Give a module the fixtures of a `conftest.py`. Its hooks are never run."""
    for name, value in vars(conftest).items():
        if callable(value) and any(hasattr(value, mark) for mark in _FIXTURE_MARKS):
            vars(module).setdefault(name, value)


def plain_tests_of(module: ModuleType) -> dict[str, FunctionType] | None:
    """What pytest would collect, by name. None if that takes pytest itself."""
    tests = {}
    try:
        for name, value in vars(module).items():
            if name.startswith(_SPECIAL_NAMES) or _is_marked(value):
                return None
            if name.startswith("test") and callable(value):
                if not _is_bare(value):
                    return None
                tests[name] = value
    except Exception:  # An object may answer any question with an error.
        return None
    return tests


def _is_marked(value: object) -> bool:
    """A fixture, a `unittest.TestCase`, or whatever says that it is a test."""
    return any(hasattr(value, mark) for mark in (*_FIXTURE_MARKS, "__test__", "assertEqual"))


def _is_bare(test: object) -> bool:
    if type(test) is not FunctionType or vars(test):
        return False
    code = test.__code__
    is_lazy = code.co_flags & (
        inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
    )
    return not (code.co_argcount or code.co_kwonlyargcount or is_lazy)


def error_of_calling(test: Callable[[], object]) -> BaseException | None:
    try:
        result = test()
        if hasattr(result, "__await__") or hasattr(result, "__aiter__"):
            import pytest

            pytest.fail("async def functions are not natively supported.")
    except BaseException as error:
        return error
    return None


class _NeverRaised(BaseException):
    pass


def pytest_outcome(function: str) -> type[BaseException]:
    """What `pytest.fail` or `pytest.skip` raises, without importing pytest to ask."""
    pytest = sys.modules.get("pytest")
    return getattr(pytest, function).Exception if pytest else _NeverRaised
