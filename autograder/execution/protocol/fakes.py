"""Adapt a suite's fake function to the way in which the student's code calls it."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any


def taking_any_keywords(fake: Callable[..., Any]) -> Callable[..., Any]:
    """If the student's call uses parameter names that the fake lacks, pass the values in order."""

    @wraps(fake)
    def adapted(*arguments: Any, **keywords: Any) -> Any:
        if keywords:
            try:
                inspect.signature(fake).bind(*arguments, **keywords)
            except TypeError:
                return fake(*arguments, *keywords.values())
        return fake(*arguments, **keywords)

    return adapted if inspect.isfunction(fake) else fake
