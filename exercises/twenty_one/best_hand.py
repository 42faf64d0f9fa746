"""Task 2E: choosing between the two ways to count."""

from bust import is_bust
from strategies import optimistic_f, pessimistic_f


def determine_best_hand_value(hand: list[int]) -> int:
    """Task 2E: return the optimistic value, or the pessimistic one if that is bust.

    >>> determine_best_hand_value([11, 7])
    18
    >>> determine_best_hand_value([11, 7, 9])
    17
    """
    raise NotImplementedError
