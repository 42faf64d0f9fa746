"""Task 5, the bonus: each ace counts in its own way."""

from bust import is_bust
from strategies import pessimistic_f


def determine_optimal_hand_value(hand: list[int]) -> int:
    # Two aces at 11 are bust already, so at most one is worth raising.
    lowest = pessimistic_f(hand)
    raised = lowest + 10
    return raised if 11 in hand and not is_bust(raised) else lowest
