"""Change a function object in place, so that each of its names calls another function.

After `sum_of = Helper.sum`, rebinding the name `sum_of` would miss a call of `Helper.sum`.
"""

import copy
import functools
from collections.abc import Callable
from types import CodeType, FunctionType, MethodType
from typing import Any

Function = Callable[..., Any]


class Redirects:
    def __init__(self, is_students: Callable[[str], bool]) -> None:
        """`is_students` is asked about a module's name. A library's objects are left alone."""
        self._is_students = is_students
        self._originals: list[tuple[Any, Any]] = []

    def original(self, value: Any) -> Any:
        """What a function was before it was redirected."""
        is_method = isinstance(value, MethodType)  # Each look-up makes a new bound method.
        found = (c for each, c in self._originals if each is value or (is_method and value == each))
        return next(found, value)

    def copy_of(self, value: Any) -> Any:
        """A copy that keeps the present behaviour. None if `value` cannot be redirected."""
        if isinstance(value, MethodType):
            function = self.copy_of(value.__func__)
            return MethodType(function, value.__self__) if function else None
        if isinstance(value, FunctionType):
            is_own = self._is_students(value.__globals__.get("__name__", ""))
            return _copy(value) if is_own else None
        if type(value) is functools.partial:
            return copy.copy(value)
        kind: Any = type(value)
        is_own = callable(value) and kind.__class__ is type and self._is_students(kind.__module__)
        if is_own and hasattr(value, "__dict__") and kind.__new__ is object.__new__:
            twin = object.__new__(kind)
            object.__setattr__(twin, "__dict__", vars(value))
            return twin
        return None

    def redirect(self, value: Any, before: Any, to: Function) -> None:
        """Make calls of `value` go to `to`. `before` must be the `copy_of` that value."""
        self._originals.append((value, before))
        if isinstance(value, MethodType):
            _redirect(value.__func__, functools.partial(_for_one_owner, before, to))
        elif isinstance(value, FunctionType):
            _redirect(value, to)
        elif isinstance(value, functools.partial):
            value.__setstate__((to, (), {}, vars(value)))  # type: ignore[attr-defined]
        else:
            members = {"__call__": staticmethod(to), "__slots__": ()}
            kind = type(type(value).__name__, (type(value),), members)
            object.__setattr__(value, "__class__", kind)


def _for_one_owner(method: MethodType, to: Function, /, *arguments: Any, **keywords: Any) -> Any:
    """Redirect a method only for the object that it was bound to."""
    if arguments and arguments[0] is method.__self__:
        return to(*arguments[1:], **keywords)
    return method.__func__(*arguments, **keywords)


def _copy(function: FunctionType) -> FunctionType:
    twin = FunctionType(
        function.__code__, function.__globals__, None, function.__defaults__, function.__closure__
    )
    twin.__kwdefaults__ = function.__kwdefaults__
    twin.__name__, twin.__qualname__ = function.__name__, function.__qualname__
    twin.__doc__, twin.__dict__ = function.__doc__, function.__dict__
    return twin


def _redirect(function: Any, to: Function) -> None:
    function.__code__ = _forwarding_code(len(function.__closure__ or ()))
    function.__defaults__, function.__kwdefaults__ = None, {"_redirected_to": to}


@functools.cache
def _forwarding_code(cells: int) -> CodeType:
    """Code that passes its call on. It needs as many free variables as the code it replaces."""
    names = "".join(f"cell{number}, " for number in range(cells))
    namespace: dict[str, Any] = {}
    exec(
        f"def outer({names}):\n"
        "    def forward(*arguments, _redirected_to, **keywords):\n"
        "        return _redirected_to(*arguments, **keywords)\n"
        f"        ({names})\n"
        "    return forward",
        namespace,
    )
    code: CodeType = namespace["outer"](*range(cells)).__code__
    return code
