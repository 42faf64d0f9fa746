"""List a submission's loops, so that the student's process can say which one does not end."""

import ast
from collections.abc import Iterable, Iterator

from autograder.source.tree_nodes import all_statements

# First line, last line, whether it is a `while`, and the names that a `while` loop uses.
# The names are None if comparing their values could not show that the loop repeats itself.
Loop = tuple[int, int, bool, tuple[str, ...] | None]
_HIDES_STATE = (ast.Import, ast.ImportFrom, ast.Yield, ast.YieldFrom, ast.Await)


def loops_in(statements: Iterable[ast.AST]) -> Iterator[Loop]:
    """Outer loops come before those inside them."""
    for node in all_statements(statements):
        if isinstance(node, ast.While | ast.For):
            words = _words(node) if isinstance(node, ast.While) else None
            last = node.body[-1].end_lineno or node.lineno
            yield node.lineno, last, isinstance(node, ast.While), words


def _words(loop: ast.While) -> tuple[str, ...] | None:
    """The values are compared each time the first line runs, so that must mean a new round."""
    words = set()
    for node in ast.walk(loop):
        if isinstance(node, _HIDES_STATE):
            return None
        if isinstance(node, ast.ListComp | ast.SetComp | ast.DictComp):
            if node.lineno == loop.lineno:
                return None
        elif isinstance(node, ast.Name | ast.Attribute):
            words.add(node.id if isinstance(node, ast.Name) else node.attr)
    body_spans_lines = loop.body[0].lineno == loop.lineno != loop.body[-1].end_lineno
    spans_lines = loop.test.end_lineno != loop.lineno or body_spans_lines
    is_mangled = any(word.startswith("__") and not word.endswith("__") for word in words)
    return None if spans_lines or is_mangled else tuple(sorted(words))
