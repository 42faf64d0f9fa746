"""Playing cards. This module is given: use it, but do not change it."""

from dataclasses import dataclass
from enum import IntEnum


class Face(IntEnum):
    """What a card shows. Each face is also a number: `Face.KING.value` is 13."""

    INVALID = 0
    ACE = 1
    TWO = 2
    THREE = 3
    FOUR = 4
    FIVE = 5
    SIX = 6
    SEVEN = 7
    EIGHT = 8
    NINE = 9
    TEN = 10
    JACK = 11
    QUEEN = 12
    KING = 13


class Suit(IntEnum):
    CLUB = 0
    SPADE = 1
    DIAMOND = 2
    HEART = 3


FACES = tuple(face for face in Face if face != Face.INVALID)
SUITS = tuple(Suit)


@dataclass(frozen=True, order=True)
class Card:
    """One card, which cannot be changed. It prints as two characters, so a ten starts with 1.

    >>> print(Card(Face.QUEEN, Suit.HEART), Card(Face.TEN, Suit.CLUB))
    QH 1C
    """

    face: Face
    suit: Suit

    def __post_init__(self) -> None:
        if not (isinstance(self.face, Face) and isinstance(self.suit, Suit)):
            raise TypeError("a Card needs a Face and then a Suit, as in Card(Face.ACE, Suit.CLUB)")

    def __repr__(self) -> str:
        return "0A234567891JQK"[self.face] + "CSDH"[self.suit]
