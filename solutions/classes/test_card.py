"""Tasks 2A and 2B. A card that Task 2A refuses or stores wrongly does not count against 2B."""

from functools import partial

import pytest
from card import Card
from getters import stand_in

from autograder.testing import raises, result, run_all, works

VALUES = {"A": 1, **{str(number): number for number in range(2, 11)}, "J": 10, "Q": 10, "K": 10}
RANK_WORDS = {"A": "Ace", "J": "Jack", "Q": "Queen", "K": "King"}
SUIT_WORDS = {"S": "Spades", "D": "Diamonds", "H": "Hearts", "C": "Clubs"}
LEGAL = [(rank, suit) for suit in SUIT_WORDS for rank in VALUES]
WRONG_RANKS = ["1", "11", "0", "X", "T", "", "a", "JQ", "Ace", "02", 7]
WRONG_SUITS = ["X", "", "s", "SD", "Spades"]
ILLEGAL = [
    *((rank, "S") for rank in WRONG_RANKS),
    *(("A", suit) for suit in WRONG_SUITS),
    ("7", "X"),
    ("X", "X"),
    ("S", "A"),
]
GETTERS = {
    "get_value": lambda rank, suit: VALUES[rank],
    "get_rank": lambda rank, suit: rank,
    "get_suit": lambda rank, suit: suit,
}
NAMES = {
    "to_string": lambda rank, suit: f"{RANK_WORDS.get(rank, rank)} of {SUIT_WORDS[suit]}",
    "short_string": lambda rank, suit: f"{rank}{suit}",
}


def cards_to_look_at(expected):
    """Ask all cards in a few batches. If any answer is wrong, each needs a closer look."""

    def all_are_right():
        cards = [(call.result,) for call in run_all(Card, LEGAL)]
        return all(
            [call.result for call in run_all(getattr(Card, method), cards)]
            == [answer(*card) for card in LEGAL]
            for method, answer in expected.items()
        )

    # One is always asked in the ordinary way, since an attribute can hide a method.
    return LEGAL[:1] if works(all_are_right) else LEGAL


def made(cards):
    """Those of the cards that can be made, each with its rank and suit."""
    for rank, suit in cards:
        if (card := result(Card, rank, suit)) is not None:
            yield card, rank, suit


def is_right(method, cards):
    return all(getattr(card, method)() == NAMES[method](*parts) for card, *parts in made(cards))


def is_right_with_right_getters(method):
    for card, rank, suit in made(LEGAL):
        for getter, answer in GETTERS.items():
            stand_in(card, getter, answer(rank, suit))
        if getattr(card, method)() != NAMES[method](rank, suit):
            return False
    return True


def is_right_for_what_was_stored(method):
    names = set()
    for card, rank, suit in made(LEGAL):
        name, name_for = getattr(card, method)(), NAMES[method]
        if name != name_for(rank, suit) and name != name_for(card.get_rank(), card.get_suit()):
            return False
        names.add(name)
    return len(names) > 1  # One fixed answer is no evidence.


@pytest.mark.criterion("card")
def test_each_legal_card_has_its_rank_suit_and_value():
    chosen = cards_to_look_at(GETTERS)
    # All are made before any is asked, so that cards which share their data show up.
    for (rank, suit), call in zip(chosen, run_all(Card, chosen), strict=True):
        card = call.result
        assert card.get_value() == VALUES[rank]
        assert card.get_rank() == rank
        assert card.get_suit() == suit


@pytest.mark.criterion("card")
def test_any_other_card_raises_value_error():
    for rank, suit in ILLEGAL:
        if not raises(ValueError, Card, rank, suit):
            Card(rank, suit)  # An error of another kind is reported with its line.
            pytest.fail(f"Card({rank!r}, {suit!r}) made a card, but should raise ValueError")


@pytest.mark.criterion("card_strings")
def test_each_card_has_a_long_and_a_short_name():
    chosen = cards_to_look_at(NAMES)
    if not next(made(chosen), None):
        Card("A", "S")  # With no card at all there is nothing to judge: report why.
    for method, name_for in NAMES.items():
        ways_to_be_right = (
            partial(is_right, method, chosen),
            partial(is_right_with_right_getters, method),
            partial(is_right_for_what_was_stored, method),
        )
        if not any(map(works, ways_to_be_right)):
            for card, rank, suit in made(LEGAL):
                assert getattr(card, method)() == name_for(rank, suit)
            pytest.fail(f"{method}() does not always give the same name for the same card")


@pytest.mark.criterion("card_strings")
def test_asking_for_the_long_name_leaves_the_short_one_as_it_was():
    def changes():
        card = Card("Q", "H")
        before = card.short_string()
        card.to_string()
        return card.short_string() != before

    assert not works(changes), "After to_string(), a card's short_string() is no longer the same"
