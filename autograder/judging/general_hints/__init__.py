"""The mistakes that beginners make in every exercise."""

import re
from collections.abc import Iterator
from typing import Any

import pytest

from autograder.base.records import Diagnosis, Outcome
from autograder.execution.host.failures import ChangedArgument, Mismatch, Missing, Raised, Stopped
from autograder.execution.host.proxies import is_lazy
from autograder.judging.general_hints import naming
from autograder.judging.general_hints.hint_texts import WORDING
from autograder.judging.messages import Failure
from autograder.source.program import Program


def diagnose(failure: Failure, program: Program) -> Diagnosis | None:
    match next(_matching_mistakes(failure, program), None):
        case (mistake, *details):
            title, hint = WORDING[mistake]
            return Diagnosis(mistake, title, hint.format(*details))
    return None


def _matching_mistakes(failure: Failure, program: Program) -> Iterator[tuple[str, ...]]:
    cause, call = failure.cause, failure.call
    if isinstance(cause, Missing):
        if cause.broken:
            yield ("syntax_error",)
        yield from naming.misplaced_definition(cause.name, program)
        yield from naming.misspelt_definition(cause.name.rpartition(".")[2], cause.nearby, program)
    elif isinstance(cause, Raised):
        if failure.outcome is Outcome.NOT_STARTED:
            if cause.call is None:
                yield from naming.misspelt_definition(cause.subject, (), program)
            yield ("stub_left",)
        if cause.error.base == "RecursionError":
            yield ("endless_recursion",)
        if cause.error.base == "EOFError":
            yield ("asks_for_input",)
        yield from naming.behind_error(cause.error, program)
    elif isinstance(cause, Stopped):
        if cause.reason == "input":
            yield ("asks_for_input",)
    elif isinstance(cause, ChangedArgument):
        yield ("changed_argument",)
    elif call and call.result is None and _wanted_a_value(cause):
        yield ("prints_instead_of_returning" if call.printed.strip() else "forgotten_return",)
    elif "<bound method " in failure.message or "returned <a function>" in failure.message:
        yield ("not_called",)
    elif isinstance(cause, Mismatch):
        if is_lazy(cause.actual):
            yield "lazy_result", "deque" if repr(cause.expected).startswith("deque") else "list"
        elif (numbers := _as_numbers(cause.actual)) != cause.actual and cause.expected == numbers:
            yield ("string_for_number",)


def _wanted_a_value(cause: BaseException | None) -> bool:
    if isinstance(cause, Mismatch):
        return cause.actual is None
    if isinstance(cause, AssertionError | pytest.fail.Exception):
        return "returned None" in str(cause)
    return isinstance(cause, TypeError | AttributeError) and "NoneType" in str(cause)


def _as_numbers(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(map(_as_numbers, value))
    is_number = isinstance(value, str) and re.fullmatch(r"-?\d{1,20}(\.\d+)?", value)
    return float(value) if is_number else value
