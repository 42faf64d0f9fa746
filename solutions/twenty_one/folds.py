"""Task 1: three folds."""

from functools import reduce


def max_of(numbers: list[int]) -> int:
    return reduce(max, numbers)


def min_of(numbers: list[int]) -> int:
    return reduce(min, numbers)


def sum_of(numbers: list[int]) -> int:
    return reduce(lambda total, number: total + number, numbers, 0)
