"""Task 4."""

import pytest
from blackjack_hand import BlackjackHand
from card import Card

from autograder.testing import one_of, show

CARDS = [
    ("A", "S", 1, "Ace of Spades"),
    ("K", "H", 10, "King of Hearts"),
    ("7", "D", 7, "7 of Diamonds"),
    ("A", "S", 1, "Ace of Spades"),
    ("10", "C", 10, "10 of Clubs"),
    ("2", "H", 2, "2 of Hearts"),
    ("Q", "D", 10, "Queen of Diamonds"),
    ("J", "C", 10, "Jack of Clubs"),
    *((str(number), "S", number, f"{number} of Spades") for number in (9, 3, 8, 4, 6, 5)),
]


def assert_holds(hand, name, cards):
    score = sum(value for _, _, value, _ in cards)
    assert hand.get_name() == name
    assert hand.get_length() == len(cards)
    assert hand.get_score() == score
    heading = f"{name}'s hand contains {len(cards)} cards"
    lines = [heading, *(words for *_, words in cards), f"Blackjack value: {score}"]
    if len(cards) == 1:
        lines[0] = one_of(heading, heading.removesuffix("s"))
    subject = f"With {' '.join(rank + suit for rank, suit, *_ in cards) or 'no cards'} in the hand"
    text = hand.to_string()
    assert isinstance(text, str), f"{subject}, to_string() returned {show(text)}, expected a string"
    found = [line.strip() for line in text.splitlines() if line.strip()]
    for number, (wanted, line) in enumerate(zip(lines, found, strict=False), start=1):
        assert wanted == line, (
            f"{subject}, line {number} of to_string() is {show(line)}, expected {wanted!r}"
        )
    assert len(found) == len(lines), (
        f"{subject}, to_string() has {len(found)} lines, expected {len(lines)}"
    )


@pytest.mark.criterion("hand")
def test_a_hand_starts_empty_and_grows_card_by_card():
    hand = BlackjackHand("test1")
    assert_holds(hand, "test1", [])
    for count, (rank, suit, _, _) in enumerate(CARDS, start=1):
        hand.add_card(Card(rank, suit))
        if count in (1, 2, 3, 4, 5, len(CARDS)):
            assert_holds(hand, "test1", CARDS[:count])


@pytest.mark.criterion("hand")
def test_each_hand_has_its_own_name_and_cards():
    first = BlackjackHand("first")
    first.add_card(Card("A", "S"))
    second = BlackjackHand("second")
    assert (first.get_name(), first.get_length(), second.get_length()) == ("first", 1, 0), (
        "Making a second hand changed the first, or the second did not start empty"
    )
    second.add_card(Card("K", "H"))
    assert_holds(first, "first", CARDS[:1])
    assert_holds(second, "second", CARDS[1:2])


@pytest.mark.criterion("hand")
def test_a_hand_takes_the_same_card_twice():
    hand, ace = BlackjackHand("Dealer Bo"), Card("A", "S")
    hand.add_card(ace)
    hand.add_card(ace)
    assert hand.get_length() == 2, (
        "After the same card was added twice, get_length() should return 2"
    )
    assert_holds(hand, "Dealer Bo", [CARDS[0], CARDS[0]])
