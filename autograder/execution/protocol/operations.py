"""What a suite can do with a student's object besides calling it, and how a message writes that."""

import copy
import math
import operator
from collections.abc import Callable
from typing import Any

# The built-in classes that the student's process may send by name: calling one does no harm.
PLAIN_TYPES = {
    kind.__name__: kind
    for kind in (bool, int, float, complex, str, bytes, list, tuple, set, frozenset, dict, object)
}
ARITHMETIC = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "truediv": "/",
    "floordiv": "//",
    "mod": "%",
    "pow": "**",
    "matmul": "@",
    "and": "&",
    "or": "|",
    "xor": "^",
    "lshift": "<<",
    "rshift": ">>",
}
COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_FUNCTIONS: tuple[Callable[..., Any], ...] = (
    *(len, str, repr, bool, hash, abs, int, float, complex, bytes, round, format, reversed, next),
    *(math.floor, math.ceil, math.trunc, operator.index, copy.copy, copy.deepcopy),
)

# By name: the function that does it, and how a message writes it. `bare` is without quotes.
OPERATIONS: dict[str, tuple[Callable[..., Any], str]] = {
    "getattr": (getattr, "{0}.{bare[1]}"),
    "setattr": (setattr, "{0}.{bare[1]} = {2}"),
    "getitem": (operator.getitem, "{0}[{1}]"),
    "setitem": (operator.setitem, "{0}[{1}] = {2}"),
    "contains": (operator.contains, "{1} in {0}"),
    "value": (lambda value: value, "{0}"),
    "iter": (iter, "{0}"),
    "neg": (operator.neg, "-{0}"),
    "pos": (operator.pos, "+{0}"),
    "invert": (operator.invert, "~{0}"),
    "isinstance": (isinstance, "isinstance({0}, {1})"),
    "issubclass": (issubclass, "issubclass({0}, {1})"),
    "divmod": (divmod, "divmod({0}, {1})"),
    **{each.__name__: (each, each.__name__ + "({0})") for each in _FUNCTIONS},
    **{
        name: (getattr(operator, f"__{name}__"), f"{{0}} {sign} {{1}}")
        for name, sign in (ARITHMETIC | COMPARISONS).items()
    },
}

# A handle has these special methods only if the student's object has them.
OPTIONAL_METHODS = {
    *("len", "getitem", "setitem", "contains", "iter", "next", "reversed"),
    *("bool", "int", "float", "complex", "index", "bytes", "format"),
    *("abs", "round", "floor", "ceil", "trunc", "repr", "str", "eq", "ne", "hash"),
}
# A test that uses one of these, by `with` or `+=` say, is judged together instead.
REFUSED_METHODS = {"enter", "exit", *(f"i{name}" for name in ARITHMETIC)}
SPECIAL_METHODS = {f"__{name}__" for name in ("call", *OPTIONAL_METHODS, *REFUSED_METHODS)}


def special_methods_of(kind: type) -> list[str]:
    """The special methods that a class has and that do not come from `object`."""
    members = {name: m for base in kind.__mro__[-2::-1] for name, m in vars(base).items()}
    return sorted(n for n in SPECIAL_METHODS.intersection(members) if members[n] is not None)
