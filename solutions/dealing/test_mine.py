"""Task 7: tests of one's own."""

from collections import deque

from card import Card, Face, Suit
from dealing import calc_score, draw, format_cards, gen_deck_of_cards

ACE = Card(Face.ACE, Suit.CLUB)
KING = Card(Face.KING, Suit.HEART)


def test_two_cards_have_a_space_between_them():
    assert format_cards(deque([ACE, KING])).strip() == "AC KH"


def test_a_deck_has_52_different_cards():
    assert len(set(gen_deck_of_cards())) == 52


def test_the_front_card_is_drawn():
    deck = deque([ACE, KING])
    assert list(draw(1, deck)) == [ACE]
    assert list(deck) == [KING]


def test_an_ace_and_a_king_can_make_21():
    assert calc_score(deque([ACE, KING])) == (11, 21)
