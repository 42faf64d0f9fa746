"""Tasks 3A and 3B. The exercise's rules.py judges shuffling in a fresh process.

Dealing is seen through Task 3A's methods, and a part-dealt deck is made with Task 3B's. To tell
whose slip it is, the cards are counted in two ways, by `get_length` and in `to_string`.

No message names a card, so that the feedback is the same on every run. A fair shuffle fails only
if it repeats an order (1 in 52!) or mixes badly over 16 tries (see `is_well_mixed`).
"""

import re
from dataclasses import dataclass
from itertools import chain, pairwise, starmap

import pytest
from card import Card
from deck import Deck

from autograder.testing import is_well_mixed, run_all, show, works

CARDS = [(rank, suit) for rank in ["A", *map(str, range(2, 11)), *"JQK"] for suit in "SDHC"]
NAMES = sorted(rank + suit for rank, suit in CARDS)
PLAIN_TYPES = {"str", "int", "float", "bool", "list", "tuple", "dict", "set", "NoneType"}
SHORT_NAME = re.compile(r"\b(?:10|[2-9AJQK])[SDHC]\b")


def shown(deck):
    """The cards that `to_string` shows, however it lays them out."""
    return SHORT_NAME.findall(deck.to_string())


def count_shown(deck):
    return len(shown(deck))


def count_reported(deck):
    return deck.get_length()


def deal(deck, count):
    return [call.result for call in run_all(deck.deal_card, [()] * count)]


def short_names(cards):
    try:
        return [call.result for call in run_all(Card.short_string, [(card,) for card in cards])]
    except Exception:  # The batch needs the cards to be of that very class.
        return [card.short_string() for card in cards]


def without(count, deck):
    deal(deck, count)
    return deck


def regenerated(deck):
    deck.regenerate()
    return deck


def is_object(value):
    """A card may be built on a tuple, so only the plain types themselves are no objects."""
    return type(value).__name__ not in PLAIN_TYPES


def kind(value):
    if value is None:
        return "None"
    return f"a value of type {type(value).__name__}" if not is_object(value) else "an object"


def assert_holds(deck, count, situation):
    """Check the length and the text of a deck, and return its cards in order."""
    length = deck.get_length()
    assert length == count, f"{situation}, get_length() returned {show(length)}, expected {count}"
    text = deck.to_string()
    assert isinstance(text, str), (
        f"{situation}, to_string() returned {kind(text)}, expected a string"
    )
    names = text.split()
    assert set(names) <= set(NAMES), (
        f"{situation}, to_string() holds something other than short strings, such as 10C,"
        " with spaces between them"
    )
    found = [len(line.split()) for line in text.splitlines() if line.strip()]
    wanted = [min(13, count - start) for start in range(0, count, 13)]
    assert found == wanted, (
        f"{situation}, the lines of to_string() hold {show(found)} cards, expected {wanted}"
    )
    assert len(set(names)) == count, f"{situation}, to_string() shows a card more than once"
    return names


def new_decks():
    """Pairs of orders: the first new deck's, and each later one's."""
    first = shown(Deck())
    while True:
        yield first, assert_holds(Deck(), 52, "In a second new deck")


def shuffles():
    """Pairs of orders: before and after each shuffle of one deck."""
    deck = Deck()
    after = shown(deck)
    while True:
        before = after
        deck.shuffle()
        after = assert_holds(deck, 52, "After shuffle()")
        yield before, after


def moves(before, after):
    """Where each card came from."""
    return tuple(map(before.index, after))


def assert_random(pairs, no_change, same_change, little_change):
    # Three tries, so that a seed taken from the clock's seconds always repeats itself.
    tries = [moves(*next(pairs)) for _ in range(3)]
    assert any(places != tuple(range(52)) for places in tries), no_change
    assert len({*tries, tuple(range(52))}) == 4, same_change
    assert is_well_mixed(chain(tries, starmap(moves, pairs))), little_change


@dataclass(frozen=True)
class View:
    """What Task 3A lets one see of dealing: a deck with cards, and the ways to count them."""

    new_deck: object
    counters: list

    def deck_and_size(self):
        deck = self.new_deck()
        sizes = [count(deck) for count in self.counters]
        return deck, 52 if 52 in sizes else max(sizes, default=52)

    def shrinks(self, count):
        """Whether `count` falls by one with each card dealt, down to the last but one."""
        deck, size = self.deck_and_size()
        start, gone = count(deck), 0
        for goal in sorted({1, min(2, size), size // 2, size - 1} - {0}):
            deal(deck, goal - gone)
            gone = goal
            if count(deck) != start - gone:
                return False
        return True

    def dealing_removes(self):
        if any(works(lambda count=count: self.shrinks(count)) for count in self.counters):
            return True
        # Two counts that agree are believed. Otherwise the dealt cards speak for themselves.
        return not works(self.counts_agree) and works(self.deals_no_card_twice)

    def counts_agree(self):
        deck = without(14, self.new_deck())
        return len(self.counters) == 2 and count_reported(deck) == count_shown(deck)

    def deals_no_card_twice(self):
        deck, size = self.deck_and_size()
        names = short_names(deal(deck, size - 1))
        return len(set(names)) == len(names)

    def leaves(self, dealt, expected):
        """Whether either count is as expected once so many cards are dealt."""
        return any(
            works(lambda count=count: count(without(dealt, self.new_deck())) == expected)
            for count in self.counters
        )


@pytest.fixture
def view():
    for new_deck in (Deck, lambda: regenerated(Deck())):
        counters = [
            count
            for count in (count_reported, count_shown)
            if works(lambda count=count, new_deck=new_deck: count(new_deck()) > 0)
        ]
        if counters:
            return View(new_deck, counters)
    return View(Deck, [])


def text_shows_the_order():
    deck = Deck()
    first = shown(deck)
    deck.shuffle()
    second = shown(deck)
    lines = without(2, Deck()).to_string().splitlines()
    return (
        sorted(first) == NAMES
        and first != second == shown(deck)  # A text that sorts the cards hides their order.
        and [len(line.split()) for line in lines if line.strip()] == [13, 13, 13, 11]
    )


def length_misleads(view):
    deck, size = view.deck_and_size()
    return deck.get_length() != size or without(size - 1, deck).get_length() != 1


@pytest.mark.criterion("deck")
def test_a_new_deck_holds_52_different_cards():
    deck = Deck()
    order = assert_holds(deck, 52, "In a new deck")
    assert assert_holds(deck, 52, "After one call of to_string()") == order, (
        "Two calls of to_string() showed the same deck in different orders"
    )


@pytest.mark.criterion("deck")
def test_shuffling_gives_a_random_order():
    assert_random(
        shuffles(),
        "After shuffle(), to_string() shows the cards in the same order as before",
        "shuffle() does not mix the cards differently on every call",
        "shuffle() leaves some of the cards as they were, however often it is tried",
    )


@pytest.mark.criterion("deck")
def test_a_new_deck_is_shuffled():
    assert_random(
        new_decks(),
        "Every new Deck() has its cards in the same order, but it should start shuffled",
        "Two new decks had their cards in the same order",
        "Some of the cards lie in the same way in every new Deck()",
    )


@pytest.mark.criterion("deck")
def test_each_deck_has_cards_of_its_own():
    deck = Deck()
    order = shown(deck)
    Deck().shuffle()
    assert shown(deck) == order, "Making and shuffling a second deck changed the first"


@pytest.mark.criterion("deck")
def test_regenerating_a_full_deck_leaves_52_cards():
    assert_holds(regenerated(Deck()), 52, "After regenerate() on a full deck")


@pytest.mark.criterion("deck")
def test_a_deck_with_cards_gone_is_counted_shown_shuffled_and_regenerated():
    view = View(Deck, [count_reported, count_shown])
    if not (works(lambda: deal(Deck(), 51)) and view.dealing_removes()):
        pytest.skip("No cards can be taken out, which is a matter for Task 3B.")
    deck = Deck()
    for gone, more in pairwise([0, 1, 2, 13, 14]):
        left = assert_holds(without(more - gone, deck), 52 - more, f"With {more} dealt")
    deck.shuffle()
    mixed = assert_holds(deck, 38, "With 14 dealt, after shuffle()")
    assert sorted(mixed) == sorted(left), "With 14 dealt, shuffle() brought dealt cards back"
    assert mixed != left, "With 14 dealt, shuffle() left the cards in the same order"
    assert_holds(regenerated(deck), 52, "With 14 dealt, after regenerate()")
    assert_holds(without(51, Deck()), 1, "With 51 dealt")
    if view.leaves(52, 0):
        deck = without(52, Deck())
        assert_holds(deck, 0, "With all 52 dealt")
        assert_holds(regenerated(deck), 52, "With all 52 dealt, after regenerate()")


@pytest.mark.criterion("deck_dealing")
def test_dealing_gives_a_card_and_removes_it(view):
    card = view.new_deck().deal_card()
    assert is_object(card), f"deal_card() returned {kind(card)}, expected a Card"
    deck, size = view.deck_and_size()
    assert all(map(is_object, deal(deck, size - 1))), (
        "Before the deck was empty, deal_card() returned something other than a Card"
    )
    if view.dealing_removes():
        return
    if len(view.counters) < 2:
        assert_cards_have_their_short_names()
    for count in view.counters:
        deck = view.new_deck()
        before, after = count(deck), count(without(1, deck))
        assert after == before - 1, (
            f"deal_card() on a deck of {before} cards left {show(after)}, expected {before - 1}"
        )
    pytest.fail("deal_card() does not take exactly one card out of the deck each time")


def assert_cards_have_their_short_names():
    """Fail if it is Card that hides the deck, so that it is tried with a Card that works."""
    for rank, suit in CARDS:
        assert Card(rank, suit).short_string() == rank + suit


@pytest.mark.criterion("deck_dealing")
def test_cards_are_dealt_from_the_last_to_the_first(view):
    is_sure = count_shown in view.counters and works(text_shows_the_order)
    if not is_sure:
        assert_cards_have_their_short_names()
    deck, size = view.deck_and_size()
    order = shown(deck) if count_shown in view.counters else []
    dealt = short_names(deal(deck, max(size - 1, 1)))
    if dealt == order[::-1][: len(dealt)]:
        return
    assert dealt != order[: len(dealt)], (
        "deal_card() returned the first card that to_string() showed, expected the last"
    )
    if not is_sure:
        pytest.skip("to_string does not show the order, which is a matter for Task 3A.")
    pytest.fail("deal_card() does not always return the card that to_string() showed last")


@pytest.mark.criterion("deck_dealing")
def test_an_empty_deck_regenerates_first(view):
    def emptied():
        deck, size = view.deck_and_size()
        return without(size, deck)

    if works(lambda: length_misleads(view)):
        pytest.skip("deal_card may rely on get_length, which is a matter for Task 3A.")
    emptied()
    if not works(lambda: is_object(regenerated(emptied()).deal_card())):
        pytest.skip("regenerate does not refill the deck, which is a matter for Task 3A.")
    deck, size = view.deck_and_size()
    card = without(size, deck).deal_card()
    assert is_object(card), (
        f"On an empty deck, deal_card() returned {show(card)}, expected a Card from a new deck"
    )
    refills = [
        count
        for count in view.counters
        if works(lambda count=count: view.shrinks(count) and count(regenerated(emptied())) == 52)
    ]
    if size != 52 or not refills:
        return  # The deck's size is a matter for Task 3A.
    count = refills[0]
    deck, left = view.new_deck(), []
    for more in (51, 1, 1, 51, 1):
        assert all(map(is_object, deal(deck, more))), "deal_card() did not always return a Card"
        left.append(count(deck))
    assert left == [1, 0, 51, 0, 51], (
        f"After 51, 52, 53, 104 and 105 deals, the deck held {show(left)} cards,"
        " expected [1, 0, 51, 0, 51]"
    )
