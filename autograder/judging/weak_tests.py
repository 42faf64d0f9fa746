"""Explain why one of the student's own tests does not count."""

import ast
from collections.abc import Sequence
from dataclasses import replace

from autograder.base.records import Finding
from autograder.execution.runner import Place
from autograder.judging.general_hints import forgotten_brackets
from autograder.judging.messages import finding_at
from autograder.source.program import Program


def remark(
    test: str, program: Program, unchecked: Sequence[str], complaint: str, place: Place | None
) -> Finding | None:
    """`test` is `file::class::function::case`. It passed unless there is a `complaint`."""
    path, name = test.partition("::")[0], test.rpartition("::")[0].rpartition("::")[2]
    file = program.file_at(path)
    node = next((each for each in program.tests.get(path, ()) if each.name == name), None)
    if file is None or node is None:
        return None
    kind, line, advice = _weakness(node)
    if complaint:
        return finding_at(place or Place(file, node.lineno), f"{complaint}.")
    if uncalled := forgotten_brackets.in_test(node, program):
        kind, line, advice = "not_called", uncalled.lineno, ""
        message = f"{name} uses `{ast.unparse(uncalled)}`, but never calls it."
    elif unchecked:
        message = f"{name} still passes when {', '.join(unchecked)} gives a wrong answer."
    else:
        kind, line, advice = "calls_nothing", node.lineno, ""
        message = f"{name} calls none of the functions that count for this star."
    finding = finding_at(Place(file, line), message, advice)
    return finding and replace(finding, kind=kind)


def _weakness(test: ast.FunctionDef | ast.AsyncFunctionDef) -> tuple[str, int, str]:
    """The kind of weakness, its line, and advice."""
    nodes = list(ast.walk(test))
    for node in nodes:
        match node:
            case ast.Assert(ast.Call() | ast.Name(), ast.expr() as text) if not _is_sentence(text):
                advice = "The part after the comma is only a message. Replace the comma with `==`."
                return "assert_with_comma", node.lineno, advice
            case ast.Assert(test=ast.Tuple(elts=[_, *_])):
                advice = "Parentheses with a comma make a tuple, which always counts as true."
                return "assert_of_tuple", node.lineno, advice
            case ast.Expr(value=ast.Compare()) | ast.Return(value=ast.Compare()):
                advice = "pytest never looks at this comparison. Write `assert` in front of it."
                return "no_assert", node.lineno, advice
    if not any(isinstance(node, ast.Assert | ast.Raise | ast.With) for node in nodes):
        called = (ast.unparse(node.func) for node in nodes if isinstance(node, ast.Call))
        if not any(word in name for name in called for word in ("assert", "check", "fail")):
            return "no_assert", test.lineno, "It has no `assert` of its own."
    return "weak_check", test.lineno, "Compare the answer with the exact value, using `==`."


def _is_sentence(text: ast.expr) -> bool:
    is_words = isinstance(text, ast.Constant) and " " in str(text.value)
    return is_words or isinstance(text, ast.JoinedStr)
