"""A suite's function that takes the place of one of the student's."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any


def taking_any_keywords(fake: Callable[..., Any]) -> Callable[..., Any]:
    """The student's calls may name the parameters as their own function does."""

    @wraps(fake)
    def adapted(*arguments: Any, **keywords: Any) -> Any:
        try:
            inspect.signature(fake).bind(*arguments, **keywords) if keywords else None
        except TypeError:
            return fake(*arguments, *keywords.values())
        return fake(*arguments, **keywords)

    return adapted if inspect.isfunction(fake) else fake
