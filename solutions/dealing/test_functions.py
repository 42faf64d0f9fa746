"""Tasks 1 to 5. The exercise's rules.py judges shuffling in a fresh process."""

from collections import Counter, deque
from itertools import chain, product
from random import Random

import pytest
from card import FACES, SUITS, Card, Face, Suit
from dealing import calc_score, draw, format_cards, gen_deck_of_cards, shuffle_cards

from autograder.testing import (
    assert_adds_up_by_fold,
    check_all,
    is_well_mixed,
    one_of,
    run_all,
    show,
    table,
)

random = Random(52)
DECK = [Card(face, suit) for face in FACES for suit in SUITS]
PLACES = {card: place for place, card in enumerate(DECK)}
INVALID_CARDS = [Card(Face.INVALID, suit) for suit in SUITS]
MIXED = random.sample(DECK, len(DECK))
SINGLES = [[card] for card in DECK + INVALID_CARDS]
LONGER = [
    MIXED[:2],
    MIXED[:1] * 2,
    DECK[:3],
    *(random.choices(DECK + INVALID_CARDS, k=size) for size in range(3, 9)),
    MIXED,
]


class Hand:
    """An expected hand, which a deque, a list or a tuple of the same cards equals."""

    def __init__(self, cards):
        self.cards = cards

    def __eq__(self, other):
        return isinstance(other, deque | list | tuple) and list(other) == self.cards

    def __repr__(self):
        return repr(deque(self.cards))


def written(cards):
    text = " ".join(map(str, cards))
    return one_of(text, text + " ")


def origins(order):
    return [PLACES[card] for card in order]


def more_orders():
    while True:
        for call in run_all(shuffle_cards, [(deque(DECK),)] * 16):
            yield call.arguments[0]


def scores(hand):
    low = sum(min(card.face.value, 10) for card in hand)
    return low, low + 10 * sum(card.face == Face.ACE for card in hand)


TEXTS = table(map(deque, SINGLES + LONGER), written)
PAIRS = [
    [Card(first, Suit.CLUB), Card(second, Suit.HEART)]
    for first, second in product(Face, (Face.ACE, Face.NINE, Face.KING, Face.INVALID))
]
SCORES = table(map(deque, SINGLES + PAIRS + LONGER), scores)
SHORT_DECKS = [(deque(cards),) for cards in (SINGLES[0], *LONGER[:6])]
# From the most usual call to the most special, so that the first failure is easy to read.
DRAWS = [
    *((num, deque(MIXED[:size])) for size in range(2, 5) for num in range(1, size)),
    *((num, deque(MIXED[:size])) for size in range(1, 4) for num in (size, 0, size + 1, 9)),
    *((num, deque()) for num in (0, 1, 3)),
    (2, deque(MIXED[:2] * 2)),
    *((num, deque(MIXED)) for num in (3, 52)),
]
HANDS = table(DRAWS, lambda num, deck: Hand(list(deck)[:num]), spread=True)


@pytest.mark.criterion("output")
def test_cards_are_separated_by_spaces():
    check_all(format_cards, TEXTS)


@pytest.mark.criterion("generate")
def test_each_call_gives_a_new_deck_in_order():
    decks = []
    for call in ("gen_deck_of_cards()", "A second call of gen_deck_of_cards()"):
        deck = gen_deck_of_cards()
        if not isinstance(deck, deque):
            assert deck == deque(DECK)
        assert len(deck) == 52, f"{call} returned a deque of length {len(deck)}, expected 52 cards"
        for index, (card, expected) in enumerate(zip(deck, DECK, strict=True)):
            assert card == expected, (
                f"{call} has {show(card)} at index {index}, expected the card {expected}"
            )
        decks.append(deck)
    card = decks[0].pop()
    is_shared = len(decks[1]) < 52
    decks[0].append(card)  # So that a shared deck costs no other star.
    assert not is_shared, "gen_deck_of_cards() returned the very same deque twice"


@pytest.mark.criterion("shuffle")
def test_shuffling_keeps_the_cards_and_mixes_them_anew():
    calls = SHORT_DECKS + [(deque(DECK),)] * 16
    orders = []
    for (before,), call in zip(calls, run_all(shuffle_cards, calls), strict=True):
        (after,) = call.arguments
        assert all(isinstance(card, Card) for card in after) and Counter(after) == Counter(
            before
        ), f"{call.text} left {show(after)} in the deque, expected the same cards"
        if len(before) == len(DECK):
            orders.append(tuple(after))
    assert set(orders) != {tuple(DECK)}, "shuffle_cards(deck) left a whole deck as it was"
    tries = map(origins, chain(orders, more_orders()))
    assert len(set(orders)) < 3 or is_well_mixed(tries, may_stay=2), (
        "shuffle_cards(deck) hardly mixes a deck: many cards keep their neighbours, or stay near"
        " their places"
    )
    assert len(set(orders)) == len(orders), "shuffle_cards(deck) gave the same order more than once"


@pytest.mark.criterion("draw")
def test_drawing_moves_at_most_num_cards_from_the_front():
    check_all(draw, HANDS, may_change=True)
    for (num, deck), call in zip(DRAWS, run_all(draw, DRAWS), strict=True):
        rest = deque(list(deck)[num:])
        assert call.arguments[1] == rest, (
            f"{call.text} left {show(call.arguments[1])} in the deck, expected {show(rest)}"
        )


@pytest.mark.criterion("score")
def test_aces_count_1_in_the_low_score_and_11_in_the_high_score():
    check_all(calc_score, SCORES)


@pytest.mark.criterion("score_by_fold")
def test_the_score_is_added_up_by_a_fold():
    assert_adds_up_by_fold(calc_score, deque(DECK[1::8]), deque(DECK[2:44:6]))
