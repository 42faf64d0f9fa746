"""Task 2C: adding up a hand."""

from card_values import values
from folds import sum_of


def determine_hand_value(strategy):
    def of_hand(hand):
        return sum_of([strategy(values(card)) for card in hand])

    return of_hand
