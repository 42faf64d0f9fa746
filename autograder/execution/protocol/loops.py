"""The loops of a submission, as the student's process needs them to name one that does not end."""

import ast
from collections.abc import Iterable, Iterator

# Its first and last line and, for a `while`, its words: None if its state is not all in them.
Loop = tuple[int, int, bool, tuple[str, ...] | None]
_HIDES_STATE = (ast.Import, ast.ImportFrom, ast.Yield, ast.YieldFrom, ast.Await)
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")


def loops_in(statements: Iterable[ast.AST]) -> Iterator[Loop]:
    """Outer loops come before those inside them."""
    pending = list(statements)
    while pending:
        node = pending.pop()
        if isinstance(node, ast.While | ast.For):
            words = _words(node) if isinstance(node, ast.While) else None
            last = node.body[-1].end_lineno or node.lineno
            yield node.lineno, last, isinstance(node, ast.While), words
        for block in _BLOCKS:
            pending += getattr(node, block, ())


def _words(loop: ast.While) -> tuple[str, ...] | None:
    """The state is compared on the loop's first line, so that must start only a new round."""
    words = set()
    for node in ast.walk(loop):
        is_inner_loop = isinstance(node, ast.ListComp | ast.SetComp | ast.DictComp)
        if isinstance(node, _HIDES_STATE) or (
            is_inner_loop and vars(node)["lineno"] == loop.lineno
        ):
            return None
        if isinstance(node, ast.Name | ast.Attribute):
            words.add(node.id if isinstance(node, ast.Name) else node.attr)
    first = loop.body[0]
    spans_lines = loop.test.end_lineno != loop.lineno or (
        first.lineno == loop.lineno != loop.body[-1].end_lineno
    )
    is_mangled = any(word.startswith("__") and not word.endswith("__") for word in words)
    return None if spans_lines or is_mangled else tuple(sorted(words))
