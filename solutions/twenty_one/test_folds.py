"""Task 1. Whether each function is a fold is judged by the exercise's rules.py."""

from itertools import product
from random import Random

import pytest
from folds import max_of, min_of, sum_of

from autograder.testing import check_all, table

random = Random(1)
HUGE = 10**19 - 1  # The largest number that the sheet allows.
NUMBERS = (
    *(numbers for size in (1, 2, 3) for numbers in product((1, 2, -2, -1, 0), repeat=size)),
    *(random.choices(range(-99, 100), k=size) for size in (*range(4, 16), 30, 60)),
    # A start value that is merely far away, such as -9999, is wrong on these.
    *([sign * size, sign * 2 * size] for size in (10**3, 10**6) for sign in (1, -1)),
    *([sign * HUGE] for sign in (1, -1)),
    *([sign * (HUGE - 1), sign * HUGE] for sign in (1, -1)),
)
LARGEST, SMALLEST, TOTALS = (table(map(list, NUMBERS), each) for each in (max, min, sum))


@pytest.mark.criterion("task1")
def test_the_largest_the_smallest_and_the_total_are_right():
    check_all(max_of, LARGEST)
    check_all(min_of, SMALLEST)
    check_all(sum_of, TOTALS)
