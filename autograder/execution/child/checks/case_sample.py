"""Cut a student's huge parametrized test down to a sample, before pytest builds every case."""

import inspect
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import pytest

MAX_PER_FUNCTION = 25
MAX_CASES = 500
_MAX_READ = 200_000


@contextmanager
def with_few_cases() -> Iterator[None]:
    parametrize = pytest.Metafunc.parametrize

    def sample(test: Any, argnames: Any, argvalues: Any, *more: Any, **named: Any) -> None:
        rows = list(islice(argvalues, _MAX_READ))
        kept = _sampled(map(_values_of, rows))
        if len(kept) < len(rows):
            named.pop("ids", None)
        parametrize(test, argnames, [rows[index] for index in kept], *more, **named)
        cases = test._calls  # Stacked marks multiply, so the product is cut after each.
        test._calls = [cases[index] for index in _sampled(case.params.values() for case in cases)]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pytest.Metafunc, "parametrize", sample)
        yield


def _values_of(row: Any) -> Iterable[Any]:
    if isinstance(row, tuple) and hasattr(row, "marks"):  # Made by `pytest.param`.
        row = row[0]
    return row[:20] if isinstance(row, tuple | list) else [row]


def _sampled(cases: Iterable[Iterable[Any]]) -> list[int]:
    """The indexes to keep. A table may test several functions, and each gets its share."""
    counts, kept = Counter[tuple[int, ...]](), []
    for index, values in enumerate(cases):
        group = tuple(map(id, filter(inspect.isfunction, values)))
        counts[group] += 1
        if counts[group] <= MAX_PER_FUNCTION:
            kept.append(index)
    return kept[:MAX_CASES]
