"""Answers that are nearly right, and parameters that are never used."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from autograder.judging.failure_record import Failure
from autograder.judging.general_hints.hint_texts import Hint, hint
from autograder.judging.tracing.call_trace import Trace, name_of
from autograder.source.tree_nodes import all_nodes

_LAZY = re.compile(r"map|filter|generator|zip|reversed|\w+iterator")


def wrong_type(failure: Failure) -> Iterator[Hint]:
    actual, expected = failure.actual, failure.expected
    if failure.actual_type in ("method", "function", "builtin_function_or_method"):
        yield hint("not_called", None)
    elif _LAZY.fullmatch(failure.actual_type):
        # Go by `repr`, as the expected value may be a suite's helper that matches a collection.
        if looks := re.match(r"deque|\[|\(", repr(expected)):
            yield hint("lazy_result", None, {"[": "list", "(": "tuple"}.get(looks[0], "deque"))
    elif isinstance(expected, bool) and type(actual) is str and actual.title() == str(expected):
        yield hint("string_for_truth", None)
    elif (numbers := _as_numbers(actual)) is not None and expected == numbers:
        yield hint("string_for_number", None)


def nearly_right(failure: Failure, trace: Trace) -> Iterator[Hint]:
    """Values are compared as text, so that no `__eq__` of the student's runs."""
    kind, wanted = type(failure.actual), type(failure.expected)
    if kind not in (list, tuple, set) or wanted not in (list, tuple):
        return
    actual, expected = ([*map(_text, each)] for each in (failure.actual, failure.expected))
    if "" in actual or trace.varies:
        return
    has_the_items = sorted(actual) == sorted(expected)
    if kind is not wanted:
        if actual == expected or (kind is set and has_the_items):
            yield hint("wrong_collection", None, kind.__name__, wanted.__name__)
    elif has_the_items and actual != expected:
        if actual == expected[::-1] and len(set(actual)) > 2:
            yield hint("wrong_order", None)
        match getattr((last := trace.root.steps[-1]).node, "value", None):
            case ast.Call(ast.Name("list" | "tuple"), [ast.Call(ast.Name("set"))]):
                yield hint("wrong_order.set", last.place)
    elif len(expected) > 2 and (actual[:-1] == expected or actual == expected[:-1]):
        for name, value in trace.root.arguments.items():
            if value.type == "int" and value.size == len(expected):
                yield hint("off_by_one", None, name, "more" if actual[:-1] == expected else "less")


def ignored_parameter(trace: Trace) -> Iterator[Hint]:
    root = trace.root
    names = [node for node in all_nodes(root.node) if isinstance(node, ast.Name)]
    read = {node.id for node in names if isinstance(node.ctx, ast.Load)}
    read |= {name_of(n.target) for n in all_nodes(root.node) if isinstance(n, ast.AugAssign)}
    # A method may need an unused parameter to match other classes. `_name` is unused on purpose.
    if "self" in root.start or root.name == "lambda" or read & {"locals", "vars", "eval"}:
        return
    for name in (each for each in root.arguments if not each.startswith("_")):
        if name not in read:
            yield hint("ignored_parameter", None, root.name, name)
        first = next((step for step in root.steps if _mentions(step.node, name)), None)
        if first and name in first.changes and first.node in getattr(root.node, "body", ()):
            match first.node:
                case ast.Assign([ast.Name(target)], value) | ast.For(ast.Name(target), value):
                    if target == name and not _mentions(value, name):
                        yield hint("ignored_parameter.replaced", first.place, name)


def _mentions(node: ast.AST, name: str) -> bool:
    return name in map(name_of, all_nodes(node))


def _text(value: Any, depth: int = 0) -> str:
    """The `repr` of plain data. Empty for any other value."""
    if type(value) in (list, tuple) and depth < 3:
        return repr(value) if all(_text(each, depth + 1) for each in value) else ""
    return repr(value) if type(value) in (int, float, bool, str) else ""


def _as_numbers(value: Any, depth: int = 0) -> Any:
    """The value with strings such as `"7"` turned into numbers, or None if it has none."""
    if type(value) in (list, tuple) and depth < 3:  # A list may hold itself.
        numbers = [_as_numbers(each, depth + 1) for each in value]
        pairs = zip(numbers, value, strict=True)
        has_digits = any(each is not None for each in numbers)
        items = (old if new is None else new for new, old in pairs)
        return type(value)(items) if has_digits else None
    is_number = isinstance(value, str) and re.fullmatch(r"-?\d{1,20}(\.\d+)?", value)
    return float(value) if is_number else None
