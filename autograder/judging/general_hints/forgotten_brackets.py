"""A function or method that is used without `()`, where its result is needed."""

import ast
from collections.abc import Iterator

from autograder.judging.general_hints.hint_texts import Hint, hint
from autograder.judging.tracing.call_trace import Trace
from autograder.source.program import Program
from autograder.source.tree_nodes import all_nodes, is_assigned, last_name


def find(trace: Trace, program: Program) -> Iterator[Hint]:
    """Looks only at lines that ran on the failing call, the latest first."""
    for step in {step.node: step for step in reversed([*trace.steps])}.values():
        for used in (each for part in step.parts for each in _used_as_values(part)):
            if getattr(used, "id", "") not in step.before and _is_function(used, program):
                yield hint("forgotten_brackets", step.place, ast.unparse(used))


def in_test(test: ast.AST, program: Program) -> ast.expr | None:
    for check in (each for each in all_nodes(test) if isinstance(each, ast.Assert)):
        for used in (each for part in all_nodes(check) for each in _used_as_values(part)):
            if _is_function(used, program):
                return used
    return None


def _is_function(used: ast.expr, program: Program) -> bool:
    """Whether it names a function or method of the student's, and no variable has that name."""
    name = last_name(used)
    found = [(owner, node) for owner, node in program.functions if node.name == name]
    return (
        any(bool(owner) == isinstance(used, ast.Attribute) for owner, _ in found)
        and not any(node.decorator_list for _, node in found)
        and not any(
            (is_assigned(node) and last_name(node) == name) or getattr(node, "arg", "") == name
            for node in all_nodes(*program.statements)
            if not isinstance(node, ast.keyword)
        )
    )


def _used_as_values(node: ast.AST) -> list[ast.expr]:
    """The operands for which a function makes no sense."""
    match node:
        case ast.Compare(left, [ast.Eq() | ast.NotEq()], [right]):
            # Two names may well be compared to ask which function one was given.
            is_about_names = isinstance(left, ast.Name) and isinstance(right, ast.Name)
            return [] if is_about_names else [left, right]
        case ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], [right]):
            return [left, right]
        case ast.BinOp(left=left, right=right):
            return [left, right]
        case ast.If(test=value) | ast.While(test=value) | ast.IfExp(test=value):
            return value.values if isinstance(value, ast.BoolOp) else [value]
        case ast.Assert(test=value) | ast.UnaryOp(operand=value) | ast.AugAssign(value=value):
            return [value]
        case ast.FormattedValue(value=value) | ast.Expr(value=value):
            return [value]
    return []
