"""Task 5, the bonus: each ace counts in its own way."""

from bust import is_bust
from card_values import values
from strategies import optimistic_f, pessimistic_f


def determine_optimal_hand_value(hand: list[int]) -> int:
    """Task 5: return the highest total of at most 21, or else the lowest total.

    >>> determine_optimal_hand_value([11, 11, 9])
    21
    >>> determine_optimal_hand_value([10, 11, 10, 5])
    26
    """
    raise NotImplementedError
