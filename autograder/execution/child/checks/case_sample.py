"""Keep a sample of the cases of a student's parametrized test, before pytest makes them all."""

import inspect
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import pytest

MAX_ALIKE = 25
MAX_CASES = 500
_MAX_READ = 200_000


@contextmanager
def with_few_cases() -> Iterator[None]:
    parametrize = pytest.Metafunc.parametrize

    def sample(test: Any, argnames: Any, argvalues: Any, *more: Any, **named: Any) -> None:
        rows = list(islice(argvalues, _MAX_READ))
        kept = _kept(map(_values_of, rows))
        if len(kept) < len(rows):
            named.pop("ids", None)
        parametrize(test, argnames, [rows[index] for index in kept], *more, **named)
        cases = test._calls  # Stacked marks multiply, so the product is cut after each.
        test._calls = [cases[index] for index in _kept(case.params.values() for case in cases)]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pytest.Metafunc, "parametrize", sample)
        yield


def _values_of(row: Any) -> Iterable[Any]:
    if isinstance(row, tuple) and hasattr(row, "marks"):  # Made by `pytest.param`.
        row = row[0]
    return row[:20] if isinstance(row, tuple | list) else [row]


def _kept(cases: Iterable[Iterable[Any]]) -> list[int]:
    """One table may hold the cases of several functions, and each gets its share."""
    alike, kept = Counter[tuple[int, ...]](), []
    for index, values in enumerate(cases):
        group = tuple(map(id, filter(inspect.isfunction, values)))
        alike[group] += 1
        if alike[group] <= MAX_ALIKE:
            kept.append(index)
    return kept[:MAX_CASES]
