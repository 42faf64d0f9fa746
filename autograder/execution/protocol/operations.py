"""What a suite can do with a student's object besides calling it, and how each is written."""

import operator
from collections.abc import Callable
from itertools import islice
from typing import Any

OPERATIONS: dict[str, tuple[Callable[..., Any], str]] = {
    "getattr": (getattr, "{0}.{bare[1]}"),
    "setattr": (setattr, "{0}.{bare[1]} = {2}"),
    "getitem": (operator.getitem, "{0}[{1}]"),
    "setitem": (operator.setitem, "{0}[{1}] = {2}"),
    "contains": (operator.contains, "{1} in {0}"),
    "value": (lambda value: value, "{0}"),
    "iter": (iter, "{0}"),
    "take": (lambda iterator: list(islice(iterator, 1)), "next({0})"),
    "isinstance": (isinstance, "isinstance({0}, {1})"),
    **{each.__name__: (each, each.__name__ + "({0})") for each in (len, str, bool)},
    **{
        name: (getattr(operator, name), f"{{0}} {sign} {{1}}")
        for name, sign in zip(
            ("add", "sub", "mul", "eq", "lt", "le", "gt", "ge"),
            ("+", "-", "*", "==", "<", "<=", ">", ">="),
            strict=True,
        )
    },
}
