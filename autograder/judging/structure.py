"""Helpers that check how a function is built: by its source, and then by watching it run."""

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from autograder.execution.runner import (
    Call,
    Purpose,
    Raised,
    SourceFacts,
    active_student,
    calls_a_step,
    has_active_student,
    taking_any_keywords,
    target_of,
)
from autograder.source.bindings import names_used
from autograder.source.program import Program
from autograder.source.tree_nodes import all_nodes

Function = Callable[..., Any]
_RULES = {  # What is wrong, and the advice.
    "fold": (
        "{0} is not a fold: no step function works its answer out item by item",
        "Write a step that combines the answer so far with one item, and hand it to `reduce`.",
    ),
    "sum": (
        "{0} does not add up with reduce, accumulate or sum",
        "Turn each item into its number, and let `sum` or `reduce` do the adding.",
    ),
    "origin": (
        "{0} is not the result of calling {1}, but a function of its own",
        "Name the function that comes back, with no `def` or `lambda` around it: `{0} = {1}(...)`."
        " If `{1}` takes all its arguments in one call, write `partial({1}, ...)` instead.",
    ),
}


class RuleBroken(AssertionError):
    """The values may be right, but `target` is not built in the way that the task asks for."""

    def __init__(self, rule: str, target: str, maker: str = "") -> None:
        names = [*map(active_student().program.spelling, (target, maker))]
        message, self.advice = (each.format(*names) for each in _RULES[rule])
        super().__init__(message)
        self.target = target


def assert_fold(function: Function, items: list[Any]) -> None:
    """A step function, handed to a general fold, must work the answer out item by item.

    Give about eight items that go up and down, with the extremes inside.
    """
    target, student = _judged(function), active_student()
    student.require(target)
    for purpose in _folds_in(student.program.statements_behind(target)):
        with student.loaded_with(purpose=purpose):
            if student.run_shows("fold", target, Call(function, [items]), items=items):
                return
    raise RuleBroken("fold", target)


def assert_adds_up_by_fold(function: Function, argument: Any, other_argument: Any) -> None:
    """The totals must come from `reduce`, `accumulate` or `sum`. They need not be right.

    Give two collections of at least six items, with different totals.
    """
    target, student = _judged(function), active_student()
    student.require(target)
    build, call = source_facts_of(target, student.program), Call(function, [argument])
    try:
        adds_up = student.run_shows("sum", target, call, arguments=[argument, other_argument])
    except Raised as failure:
        if isinstance(failure, NotImplementedError):
            raise
        adds_up = not build["counts_in_a_loop"]  # It crashed, so only its source can tell.
    if not (adds_up and build["may_add_up"]):
        raise RuleBroken("sum", target)


def assert_made_by(function: Function, maker: Function) -> None:
    """`function` must be what a call of `maker` returned, or a `functools.partial` of `maker`."""
    target, student = _judged(function), active_student()
    with student.loaded_with(maker=target_of(maker)):
        is_made = student.run_shows("origin", target, None)
    if not is_made or source_facts_of(target, student.program)["is_own_function"]:
        raise RuleBroken("origin", target, target_of(maker))


@contextmanager
def replaced(function: Function, fake: Function) -> Iterator[None]:
    """Load the student's code with `fake` in place of their `function`, to see what uses it."""
    student = active_student()
    fakes = {**student.options.replaced, target_of(function): taking_any_keywords(fake)}
    with student.loaded_with(replaced=fakes, purpose=purpose_for_fakes(student.program)):
        yield


def source_facts_of(target: str, program: Program) -> SourceFacts:
    statements, found = program.statements_behind(target), program.found.get(target)
    written = found and found.site.value
    is_plain_def = isinstance(written, ast.FunctionDef) and not written.decorator_list
    loops = (node for node in all_nodes(*statements) if isinstance(node, ast.For | ast.While))
    return SourceFacts(
        folds_in=[*_folds_in(statements)],
        may_add_up=_mention(statements, "reduce", "accumulate", "sum"),
        counts_in_a_loop=any(isinstance(node, ast.AugAssign) for node in all_nodes(*loops)),
        is_own_function=is_plain_def or isinstance(written, ast.Lambda),
    )


def purpose_for_fakes(program: Program) -> Purpose:
    """Load the code without its assertions if it has any, since they might reject a fake."""
    sites = (each.site for each in program.found.values())
    checking = [s.statement for s in sites if "assert" in program.words[s.file.path]]
    return "steps" if _asserts([e for e in checking if isinstance(e, ast.stmt)]) else "calls"


def _folds_in(statements: list[ast.stmt]) -> Iterator[Purpose]:
    has_library_fold = _mention(statements, "reduce", "accumulate")
    if has_library_fold and not _asserts(statements):
        yield "calls"
    if (has_library_fold and _asserts(statements)) or any(map(calls_a_step, statements)):
        yield "steps"


def _mention(statements: list[ast.stmt], *names: str) -> bool:
    return any(not names_used(statement).isdisjoint(names) for statement in statements)


def _asserts(statements: list[ast.stmt]) -> bool:
    """Code with assertions is watched in the "steps" form, which leaves them out."""
    return any(isinstance(node, ast.Assert) for node in all_nodes(*statements))


def _judged(function: Function) -> str:
    if not has_active_student():
        import pytest

        pytest.skip("Only `grade` can watch how a function is built.")
    return target_of(function)
