"""Task 3: a deck, which is an object that holds Card objects."""

import random

from card import LEGAL_RANKS, LEGAL_SUITS, Card


class Deck:
    """A pile of cards to deal from."""

    def __init__(self) -> None:
        self.regenerate()

    def regenerate(self) -> None:
        self.cards = [Card(rank, suit) for suit in LEGAL_SUITS for rank in LEGAL_RANKS]
        self.shuffle()

    def shuffle(self) -> None:
        random.shuffle(self.cards)

    def get_length(self) -> int:
        return len(self.cards)

    def to_string(self) -> str:
        names = [card.short_string() for card in self.cards]
        lines = [" ".join(names[start : start + 13]) for start in range(0, len(names), 13)]
        return "\n".join(lines)

    def deal_card(self) -> Card:
        if not self.cards:
            self.regenerate()
        return self.cards.pop()
