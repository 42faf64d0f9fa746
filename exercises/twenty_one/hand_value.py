"""Task 2C: adding up a hand."""

from collections.abc import Callable

from card_values import values
from folds import sum_of


def determine_hand_value(
    strategy: Callable[[list[int]], int],
) -> Callable[[list[int]], int]:
    """Task 2C: return a function that adds up a hand. Use `values` and `sum_of`.

    A card can have several values (Task 2B). `strategy` is given the
    values of one card and returns the number that counts.

    >>> aces_low = determine_hand_value(min)
    >>> aces_low([11, 5])
    6
    >>> determine_hand_value(max)([11, 5])
    16
    """
    raise NotImplementedError
