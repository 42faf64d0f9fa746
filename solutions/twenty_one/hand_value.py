"""Task 2C: adding up a hand."""

from functools import partial

from card_values import values
from folds import sum_of


# It also takes both arguments at once, so that it can stand in for an uncurried version.
def determine_hand_value(strategy, hand=None):
    if hand is None:
        return partial(determine_hand_value, strategy)
    return sum_of([strategy(values(card)) for card in hand])
