"""What a suite can do with a student's object besides calling it, and how each is written."""

import copy
import math
import operator
from collections.abc import Callable
from typing import Any

# The built-in classes that the student's process may name: calling one does no harm.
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

OPERATIONS: dict[str, tuple[Callable[..., Any], str]] = {
    "getattr": (getattr, "{0}.{bare[1]}"),
    "setattr": (setattr, "{0}.{bare[1]} = {2}"),
    "delattr": (delattr, "del {0}.{bare[1]}"),
    "getitem": (operator.getitem, "{0}[{1}]"),
    "setitem": (operator.setitem, "{0}[{1}] = {2}"),
    "delitem": (operator.delitem, "del {0}[{1}]"),
    "contains": (operator.contains, "{1} in {0}"),
    "value": (lambda value: value, "{0}"),
    "iter": (iter, "{0}"),
    "enter": (lambda manager: type(manager).__enter__(manager), "with {0}"),
    # A traceback does not cross, and `contextmanager` takes nothing else in its place.
    "exit": (
        lambda it, kind, error, _: type(it).__exit__(it, kind, error, None),
        "the end of with {0}",
    ),
    "neg": (operator.neg, "-{0}"),
    "pos": (operator.pos, "+{0}"),
    "invert": (operator.invert, "~{0}"),
    **{
        each.__name__: (each, each.__name__ + "({0}, {1})")
        for each in (isinstance, issubclass, divmod)
    },
    **{each.__name__: (each, each.__name__ + "({0})") for each in _FUNCTIONS},
    **{
        name: (getattr(operator, f"__{name}__"), f"{{0}} {sign} {{1}}")
        for name, sign in (ARITHMETIC | COMPARISONS).items()
    },
    **{
        f"i{name}": (getattr(operator, f"__i{name}__"), f"{{0}} {sign}= {{1}}")
        for name, sign in ARITHMETIC.items()
    },
}

# An object on the other side has these special methods only if the real one has.
OPTIONAL_METHODS = (
    *("len", "getitem", "setitem", "delitem", "contains", "iter", "next", "reversed", "call"),
    *("enter", "exit", "bool", "int", "float", "complex", "index", "bytes", "format"),
    *("abs", "round", "floor", "ceil", "trunc", "repr", "str", "eq", "ne", "hash"),
)
SPECIAL_METHODS = frozenset(
    f"__{name}__"
    for name in (
        *OPTIONAL_METHODS,
        *COMPARISONS,
        *("neg", "pos", "invert"),
        *(form + name for name in (*ARITHMETIC, "divmod") for form in ("", "r", "i")),
    )
)


def special_methods_of(kind: type) -> list[str]:
    """Those that a class has, beyond what every object has."""
    members = {name: m for base in kind.__mro__[-2::-1] for name, m in vars(base).items()}
    return sorted(n for n in SPECIAL_METHODS.intersection(members) if members[n] is not None)
