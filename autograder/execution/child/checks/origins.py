"""Record what the function `maker` returns, to tell a partial application from a wrapper."""

import functools
from typing import Any

from autograder.execution.child.loading.redirects import Redirects


class Origins:
    def __init__(self, maker: str) -> None:
        self._maker = maker
        self._makers: list[Any] = []
        self._made: list[Any] = []

    def wrap(self, target: str, value: Any) -> Any:
        if target != self._maker:
            return value

        @functools.wraps(value)
        def recording(*arguments: Any, **keywords: Any) -> Any:
            self._made.append(result := value(*arguments, **keywords))
            return result

        self._makers += [value, recording]
        return recording

    def is_made_by_maker(self, value: Any, redirects: Redirects) -> bool:
        if isinstance(value, functools.partial) and redirects.original(value.func) in self._makers:
            return True
        return any(value is result for result in self._made)
