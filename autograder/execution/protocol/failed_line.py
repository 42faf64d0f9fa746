"""Read the line at which a test failed, as its values alone do not say which is the student's."""

import ast
import linecache
import re
from collections.abc import Collection
from contextlib import suppress
from textwrap import dedent
from types import FrameType
from typing import Any

from autograder.source.tree_nodes import all_nodes, last_name

_MOST_LINES = 12  # Of one statement.
_EXPECTED = re.compile("(?i)expected(_(result|output|out|answer))?|want(ed)?")
_WRAPPERS = {"pytest", "approx", "set", "list", "tuple"}


class FailedLine:
    def __init__(self, frame: FrameType, number: int) -> None:
        lines = linecache.getlines(frame.f_code.co_filename)
        self._frame, self._above = frame, lines[: number - 1]
        checks = [each for each in map(_sides, _statement(lines[number - 1 :])) if each]
        self._sides, self._is_identity = checks[0] if len(checks) == 1 else ((), False)

    @property
    def students_side(self) -> int | None:
        """0 or 1, if the other side is a literal or has a name like `expected`."""
        open_sides = [n for n, side in enumerate(self._sides) if not _is_expected(side)]
        return open_sides[0] if len(open_sides) == 1 else None

    def is_kept_from_earlier(self, side: int, functions: Collection[str]) -> bool:
        """Whether that side is a variable, and one of these was called since it was set."""
        if not (self._sides and isinstance(variable := self._sides[side], ast.Name)):
            return False
        called: set[str] = set()
        for line in reversed(self._above):
            if re.match(rf"\s*{variable.id} = ", line):
                return not called.isdisjoint(functions)
            called.update(re.findall(r"(\w+)\(", line))
        return False

    def wanted_of(self, function: str) -> list[Any]:
        """The `True`, `False` or `None` of `assert f(x) is True`, also if a variable holds it."""
        match self._sides if self._is_identity else ():
            case ast.Call(called), _ if last_name(called) != function:
                return []
            case ast.Call(), ast.Constant(value):
                return [value]
            case ast.Call(), ast.Name(name) if type(self._frame.f_locals.get(name)) is bool:
                return [self._frame.f_locals[name]]
        return []


def _statement(lines: list[str]) -> list[ast.AST]:
    for count in range(1, _MOST_LINES):
        with suppress(SyntaxError, ValueError):
            return all_nodes(ast.parse(dedent("".join(lines[:count]))))
    return []


def _sides(node: ast.AST) -> tuple[tuple[ast.expr, ...], bool] | None:
    """What a check compares, and whether it does so with `is`."""
    match node:
        case ast.Assert(ast.Compare(one, [ast.Eq() | ast.Is() as sign], [other])):
            return (one, other), isinstance(sign, ast.Is)
        case ast.Call(function, [one, other, *_]) if last_name(function).startswith("assert"):
            return (one, other), False
    return None


def _is_expected(side: ast.expr) -> bool:
    nodes = all_nodes(side)
    called = {last_name(each.func) for each in nodes if isinstance(each, ast.Call)}
    names = {each.id for each in nodes if isinstance(each, ast.Name)} - _WRAPPERS
    return called <= _WRAPPERS and all(map(_EXPECTED.fullmatch, names))
