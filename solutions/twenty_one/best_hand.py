"""Task 2E: choosing between the two ways to count."""

from bust import is_bust
from strategies import optimistic_f, pessimistic_f


def determine_best_hand_value(hand: list[int]) -> int:
    high = optimistic_f(hand)
    return pessimistic_f(hand) if is_bust(high) else high
