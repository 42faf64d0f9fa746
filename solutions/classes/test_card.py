"""Tasks 2A and 2B. A card that Task 2A refuses or stores wrongly does not count against 2B."""

import pytest
from card import Card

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


def long_name(rank, suit):
    return f"{RANK_WORDS.get(rank, rank)} of {SUIT_WORDS[suit]}"


def short_name(rank, suit):
    return f"{rank}{suit}"


def cards_to_look_at(**expected):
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


def follows_the_getters(method, name_for):
    """Whether each card's name is right for what its getters, which are Task 2A's, say it is."""
    names = set()
    for rank, suit in LEGAL:
        if (card := result(Card, rank, suit)) is None:
            continue
        name = getattr(card, method)()
        names.add(name)
        if name == name_for(rank, suit) or name == name_for(card.get_rank(), card.get_suit()):
            continue
        if not (rank.isdigit() and name == name_for(card.get_value(), suit)):
            return False
    return len(names) > 1  # One fixed answer is no evidence.


@pytest.mark.criterion("card")
def test_each_legal_card_has_its_rank_suit_and_value():
    chosen = cards_to_look_at(
        get_value=lambda rank, _: VALUES[rank],
        get_rank=lambda rank, _: rank,
        get_suit=lambda _, suit: suit,
    )
    # All are made before any is asked, so that cards which share their data show up.
    for (rank, suit), made in zip(chosen, run_all(Card, chosen), strict=True):
        card = made.result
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
    seen_any = False
    unchecked = {"to_string": long_name, "short_string": short_name}
    for rank, suit in cards_to_look_at(**unchecked):
        if (card := result(Card, rank, suit)) is None:
            continue
        seen_any = True
        for method, name_for in list(unchecked.items()):
            if getattr(card, method)() == name_for(rank, suit):
                continue
            if not works(lambda m=method, n=name_for: follows_the_getters(m, n)):
                assert getattr(Card(rank, suit), method)() == name_for(rank, suit)
                pytest.fail(f"{method}() gave another answer after the card's other name was read")
            del unchecked[method]
            card = Card(rank, suit)
    if not seen_any:
        Card("A", "S")  # With no card at all there is nothing to judge: report why.
