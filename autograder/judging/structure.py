"""Checks of how a function is built, judged by watching it run."""

import ast
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from autograder.execution.host.active import has_active_student
from autograder.execution.host.calls import Call
from autograder.execution.host.failures import Raised, raised
from autograder.execution.host.proxies import target_of
from autograder.execution.host.student_code import active_student
from autograder.execution.host.visible_steps import calls_a_step
from autograder.execution.protocol.wire import Message
from autograder.source.bindings import names_used
from autograder.source.tree_nodes import all_nodes

Function = Callable[..., Any]


class RuleBroken(AssertionError):
    """The values may be right, but `target` is not built in the way that the task asks for."""

    def __init__(self, message: str, target: str, advice: str) -> None:
        super().__init__(message)
        self.target, self.advice = target, advice


def assert_fold(function: Function, items: list[Any]) -> None:
    """A step function, handed to a general fold, must work the answer out item by item.

    Give about eight items that go up and down, with the extremes inside.
    """
    target, student = _judged(function), active_student()
    call = Call(function, [items])
    student.require(target)
    statements = student.program.statements_behind(target)
    # The source is read here, out of the student's reach. The run shows that it is no decoy.
    has_library_fold = _mention(statements, "reduce", "accumulate")
    asserts = _has_assertion(statements)
    if has_library_fold and not asserts and _verdict("fold", target, call, items=items):
        return
    if (has_library_fold and asserts) or any(map(calls_a_step, statements)):
        with student.loaded_with(purpose="steps"):
            if _verdict("fold", target, call, items=items):
                return
    raise RuleBroken(
        f"{function} is not a fold: no step function works its answer out item by item",
        target,
        "Write a step that combines the answer so far with one item, and hand it to `reduce`.",
    )


def assert_adds_up_by_fold(function: Function, argument: Any, other_argument: Any) -> None:
    """The totals must come from `reduce`, `accumulate` or `sum`. They need not be right.

    Give two collections of at least six items, with different totals.
    """
    target = _judged(function)
    statements = active_student().program.statements_behind(target)
    try:
        call = Call(function, [argument])
        adds_up = _verdict("sum", target, call, arguments=[argument, other_argument])
    except Raised as failure:
        if failure.call is None or isinstance(failure, NotImplementedError):
            raise
        adds_up = not _counts_in_a_loop(statements)  # It cannot be watched to its end.
    if not (adds_up and _mention(statements, "reduce", "accumulate", "sum")):
        raise RuleBroken(
            f"{function} does not add up with reduce, accumulate or sum",
            target,
            "Turn each item into its number, and let `sum` or `reduce` do the adding.",
        )


def _mention(statements: list[ast.stmt], *names: str) -> bool:
    return any(not names_used(statement).isdisjoint(names) for statement in statements)


def _has_assertion(statements: list[ast.stmt]) -> bool:
    """Code that checks itself is watched in the "steps" form, which leaves its assertions out."""
    return any(isinstance(node, ast.Assert) for each in statements for node in all_nodes(each))


def _counts_in_a_loop(statements: list[ast.stmt]) -> bool:
    nodes = (node for statement in statements for node in all_nodes(statement))
    loops = (node for node in nodes if isinstance(node, ast.For | ast.While))
    return any(isinstance(node, ast.AugAssign) for loop in loops for node in all_nodes(loop))


def assert_made_by(function: Function, maker: Function) -> None:
    """`function` must be what a call of `maker` returned, or a `functools.partial` of `maker`."""
    target, student = _judged(function), active_student()
    with student.loaded_with(maker=target_of(maker)):
        is_made = _verdict("origin", target, None)
        written = student.program.found[target].site.value
        is_plain_def = isinstance(written, ast.FunctionDef) and not written.decorator_list
        if not is_made or is_plain_def or isinstance(written, ast.Lambda):
            raise RuleBroken(
                f"{function} is not the result of calling {maker}, but a function of its own",
                target,
                f"Name the function that comes back, with no `def` or `lambda` around it:"
                f" `{function} = {maker}(...)`. If `{maker}` takes all its arguments in one call,"
                f" write `partial({maker}, ...)` instead.",
            )


@contextmanager
def replaced(function: Function, fake: Function) -> Iterator[None]:
    """Load the student's code with `fake` in place of their `function`, to see what uses it."""
    student = active_student()
    program = student.program
    fakes = {**student.setting.replaced, target_of(function): _by_position(fake)}
    sites = (each.site for each in program.found.values())
    checking = [s.statement for s in sites if "assert" in program.words[s.file.path]]
    asserts = _has_assertion([each for each in checking if isinstance(each, ast.stmt)])
    with student.loaded_with(replaced=fakes, purpose="steps" if asserts else "calls"):
        yield


def _by_position(fake: Function) -> Function:
    """The student's calls may name the parameters as their own function does."""

    @wraps(fake)
    def adapted(*arguments: Any, **keywords: Any) -> Any:
        try:
            inspect.signature(fake).bind(*arguments, **keywords) if keywords else None
        except TypeError:
            return fake(*arguments, *keywords.values())
        return fake(*arguments, **keywords)

    return adapted if inspect.isfunction(fake) else fake


def _judged(function: Function) -> str:
    if not has_active_student():
        import pytest

        pytest.skip("Only `grade` can watch how a function is built.")
    return target_of(function)


def _verdict(question: str, target: str, call: Call | None, **details: Any) -> bool:
    student = active_student()
    student.require(target)
    session = student.loaded.session
    request: Message = {name: session.codec.encode(value) for name, value in details.items()}
    reply = student.ask({"do": question, "target": target, **request}, target, call)
    if "raised" not in reply:
        return reply.get("verdict") is True
    with session.distrusting():
        error = session.error(reply["raised"])
    raise raised(error, call, target)
