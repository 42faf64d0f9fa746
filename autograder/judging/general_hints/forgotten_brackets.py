"""A function or method of the student's that is named where its answer is needed."""

import ast
from collections.abc import Iterator

from autograder.judging.general_hints.hint_texts import Hint, hint
from autograder.judging.tracing.call_trace import Trace
from autograder.source.program import Program
from autograder.source.tree_nodes import all_nodes


def behind(trace: Trace, program: Program) -> Iterator[Hint]:
    """Only lines that ran on the failing call, the latest first."""
    functions, methods = _callable_names(program)
    for step in {step.node: step for step in reversed([*trace.steps])}.values():
        for used in (each for part in step.parts for each in _used_as_values(part)):
            is_function = isinstance(used, ast.Name) and used.id in functions - step.before.keys()
            if is_function or (isinstance(used, ast.Attribute) and used.attr in methods):
                yield hint("forgotten_brackets", step.place, ast.unparse(used))


def in_test(test: ast.AST, program: Program) -> ast.expr | None:
    functions, methods = _callable_names(program)
    for check in (each for each in all_nodes(test) if isinstance(each, ast.Assert)):
        for used in (each for part in all_nodes(check) for each in _used_as_values(part)):
            if getattr(used, "id", "") in functions or getattr(used, "attr", "") in methods:
                return used
    return None


def _callable_names(program: Program) -> tuple[set[str], set[str]]:
    """Of functions and of methods, less the names that anything else has too."""
    functions, methods, others = set[str](), set[str](), set[str]()
    for top in program.statements:
        for node in top.body if isinstance(top, ast.ClassDef) else [top]:
            if isinstance(node, ast.FunctionDef):
                kind = others if node.decorator_list else functions if node is top else methods
                kind.add(node.name)
        for part in all_nodes(top):
            if isinstance(getattr(part, "ctx", None), ast.Store) or isinstance(part, ast.arg):
                others |= {getattr(part, field, "") for field in ("id", "attr", "arg")}
    return functions - others, methods - others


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
