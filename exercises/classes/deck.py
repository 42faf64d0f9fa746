"""Task 3: a deck, which is an object that holds Card objects."""

import random

from card import LEGAL_RANKS, LEGAL_SUITS, Card


class Deck:
    """A pile of cards to deal from."""

    def __init__(self) -> None:
        """Task 3A: start with all 52 cards, shuffled."""
        raise NotImplementedError

    def regenerate(self) -> None:
        """Task 3A: replace whatever is left in the deck by all 52 cards."""
        raise NotImplementedError

    def shuffle(self) -> None:
        """Task 3A: put the cards that are in the deck into a random order."""
        raise NotImplementedError

    def get_length(self) -> int:
        """Task 3A: return how many cards are in the deck.

        >>> Deck().get_length()
        52
        """
        raise NotImplementedError

    def to_string(self) -> str:
        """Task 3A: return the cards' short strings in order, 13 to a line, with spaces between.

        >>> lines = Deck().to_string().splitlines()
        >>> len(lines[0].split())
        13
        """
        raise NotImplementedError

    def deal_card(self) -> Card:
        """Task 3B: remove the last card and return it. An empty deck regenerates first.

        >>> deck = Deck()
        >>> card = deck.deal_card()
        >>> deck.get_length()
        51
        """
        raise NotImplementedError


# This runs when you type `python deck.py`. Change it as you like.
if __name__ == "__main__":
    try:
        pile = Deck()
        print(pile.to_string())
        print("Dealt:", pile.deal_card().to_string())
        print("Cards left:", pile.get_length())
    except NotImplementedError:
        print("A method of Deck or Card is still to be written. See Tasks 2 and 3 in README.md.")
