"""Task 2C: adding up a hand."""

from card_values import values
from folds import sum_of


# `hand` is optional so that this can also stand in for a student's uncurried version.
def determine_hand_value(strategy, hand=None):
    def of_hand(hand: list[int]) -> int:
        return sum_of([strategy(values(card)) for card in hand])

    return of_hand if hand is None else of_hand(hand)
