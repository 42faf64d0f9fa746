"""Make a deck, shuffle it, draw a hand and score it."""

import random
from collections import deque
from functools import reduce

from card import FACES, SUITS, Card, Face, Suit


def format_cards(cards: deque[Card]) -> str:
    """Task 1: return the cards as one string, separated by spaces.

    >>> format_cards(deque([Card(Face.QUEEN, Suit.HEART), Card(Face.TEN, Suit.CLUB)]))
    'QH 1C'
    """
    raise NotImplementedError


def gen_deck_of_cards() -> deque[Card]:
    """Task 2: return a new deck of 52 cards, face by face, each face in suit order.

    >>> deck = gen_deck_of_cards()
    >>> len(deck)
    52
    >>> list(deck)[:6]
    [AC, AS, AD, AH, 2C, 2S]
    """
    raise NotImplementedError


def shuffle_cards(cards: deque[Card]) -> None:
    """Task 3: put the cards in a random order, in place: change the deque that is given.

    >>> deck = gen_deck_of_cards()
    >>> shuffle_cards(deck)
    >>> deck == gen_deck_of_cards()
    False
    """
    raise NotImplementedError


def draw(num: int, deck: deque[Card]) -> deque[Card]:
    """Task 4: remove at most `num` cards from the front of the deck, and return them in order.

    >>> deck = gen_deck_of_cards()
    >>> draw(2, deck)
    deque([AC, AS])
    >>> len(deck)
    50
    """
    raise NotImplementedError


def calc_score(hand: deque[Card]) -> tuple[int, int]:
    """Task 5: return (low, high): the total with every ace as 1, and with every ace as 11.

    Jack, queen and king count 10, and an invalid card 0.
    Add up with `sum`, `reduce` or `accumulate`, not with a loop and a counter.

    >>> calc_score(deque([Card(Face.ACE, Suit.HEART), Card(Face.KING, Suit.CLUB)]))
    (11, 21)
    """
    raise NotImplementedError


def main() -> None:
    """Task 6: shuffle a new deck, draw three cards and score them, printing as on the sheet."""
    raise NotImplementedError


if __name__ == "__main__":
    main()
