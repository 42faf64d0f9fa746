"""Run simple tests by calling them, since pytest's hooks would take longer than the tests do."""

import inspect
import sys
from collections.abc import Callable
from types import FunctionType, ModuleType

_FIXTURE_MARKS = ("_fixture_function_marker", "_pytestfixturefunction")  # Since and before 8.4.
# A module that has a name with one of these beginnings needs pytest itself.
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
    """The tests that pytest would collect, by name. None if the module needs pytest itself."""
    tests = {}
    try:
        for name, value in vars(module).items():
            if name.startswith(_SPECIAL_NAMES) or _is_marked(value):
                return None
            if name.startswith("test") and callable(value):
                if not _is_bare(value):
                    return None
                tests[name] = value
    except Exception:  # Looking at an attribute of a student's object may raise anything.
        return None
    return tests


def _is_marked(value: object) -> bool:
    """Whether it is a fixture, a `unittest.TestCase`, or has the attribute `__test__`."""
    return any(hasattr(value, mark) for mark in (*_FIXTURE_MARKS, "__test__", "assertEqual"))


def _is_bare(test: object) -> bool:
    """Whether it is an ordinary function with no marks and no parameters."""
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
    """The exception of `pytest.fail` or `pytest.skip`. This never imports pytest, which is slow."""
    pytest = sys.modules.get("pytest")
    return getattr(pytest, function).Exception if pytest else _NeverRaised
