"""Task 1: three folds."""

from functools import reduce


def max_of(numbers: list[int]) -> int:
    """Task 1: return the largest number, worked out by a fold.

    >>> max_of([3, 9, 4])
    9
    >>> max_of([-8, -5])
    -5
    """
    raise NotImplementedError


def min_of(numbers: list[int]) -> int:
    """Task 1: return the smallest number, worked out by a fold.

    >>> min_of([9, 3, 4])
    3
    """
    raise NotImplementedError


def sum_of(numbers: list[int]) -> int:
    """Task 1: return the total of the numbers, worked out by a fold.

    >>> sum_of([3, 9, -4])
    8
    """
    raise NotImplementedError
