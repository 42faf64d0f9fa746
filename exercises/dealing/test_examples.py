"""A few examples for each task. The hidden tests try many more inputs.

Your own tests go in test_mine.py.
"""

from collections import Counter, deque
from contextlib import redirect_stdout, suppress
from io import StringIO
from itertools import pairwise

import pytest
from card import Card, Face, Suit
from dealing import calc_score, draw, format_cards, gen_deck_of_cards, main, shuffle_cards

ACE_OF_HEARTS = Card(Face.ACE, Suit.HEART)
ACE_OF_SPADES = Card(Face.ACE, Suit.SPADE)
FOUR_OF_DIAMONDS = Card(Face.FOUR, Suit.DIAMOND)
TEN_OF_CLUBS = Card(Face.TEN, Suit.CLUB)
QUEEN_OF_HEARTS = Card(Face.QUEEN, Suit.HEART)
INVALID_CARD = Card(Face.INVALID, Suit.CLUB)
ORDERED = [Card(Face(number // 4 + 1), Suit(number % 4)) for number in range(52)]


@pytest.mark.criterion("output")
def test_cards_are_separated_by_spaces():
    cards = deque([QUEEN_OF_HEARTS, TEN_OF_CLUBS, FOUR_OF_DIAMONDS])
    text = format_cards(cards)
    if text != "QH 1C 4D ":  # A space at the end is fine.
        assert text == "QH 1C 4D"
    assert len(cards) == 3, "format_cards took cards out of the deque that it was given"


@pytest.mark.criterion("output")
def test_every_card_is_written_even_an_invalid_or_a_repeated_one():
    cards = deque([TEN_OF_CLUBS, INVALID_CARD, TEN_OF_CLUBS])
    text = format_cards(cards)
    if text != "1C 0C 1C ":
        assert text == "1C 0C 1C"


@pytest.mark.criterion("generate")
def test_a_deck_goes_face_by_face():
    deck = gen_deck_of_cards()
    assert isinstance(deck, deque), "gen_deck_of_cards() should return a deque"
    assert len(deck) == 52, f"the deck has {len(deck)} cards, but should have 52"
    assert str(list(deck)[:5]) == "[AC, AS, AD, AH, 2C]", "the deck should start AC AS AD AH 2C"
    assert deck[-1] == Card(Face.KING, Suit.HEART), "the deck should end with KH"
    assert list(deck) == ORDERED, "the deck should go from the aces to the kings, each C S D H"
    deck.pop()
    assert len(gen_deck_of_cards()) == 52, "each call should make a new deck"


@pytest.mark.criterion("shuffle")
def test_shuffling_changes_the_order_and_nothing_else():
    cards = [Card(Face(number % 13 + 1), Suit(number // 13)) for number in range(52)]
    decks = [deque(cards) for _ in range(16)]
    for deck in decks:
        shuffle_cards(deck)
        assert Counter(deck) == Counter(cards), "shuffle_cards lost or added cards"
    assert any(list(deck) != cards for deck in decks), "shuffle_cards left its deque as it was"
    neighbours = {*pairwise(cards), *pairwise(reversed(cards))}
    new_neighbours = [set(pairwise(deck)) - neighbours for deck in decks]
    assert sum(map(len, new_neighbours)) > 16 * 36, "shuffle_cards hardly mixes the cards"
    moved = sum(abs(cards.index(card) - at) for deck in decks for at, card in enumerate(deck))
    assert moved > 16 * 52 * 9, "shuffle_cards hardly mixes the cards: they stay near their places"
    assert len(set(map(tuple, decks))) == 16, "two calls of shuffle_cards gave the same order"


@pytest.mark.criterion("shuffle")
@pytest.mark.parametrize(
    "cards", [[ACE_OF_HEARTS], [TEN_OF_CLUBS, INVALID_CARD, TEN_OF_CLUBS, QUEEN_OF_HEARTS]]
)
def test_a_few_cards_can_be_shuffled_and_a_repeated_one_stays(cards):
    deck = deque(cards)
    shuffle_cards(deck)
    assert Counter(deck) == Counter(cards), f"shuffling {cards} left {list(deck)} in the deque"


@pytest.mark.criterion("draw")
@pytest.mark.parametrize(("num", "drawn"), [(2, 2), (1, 1), (3, 3), (0, 0), (5, 3)])
def test_drawing_moves_cards_from_the_front_of_the_deck(num, drawn):
    cards = [QUEEN_OF_HEARTS, TEN_OF_CLUBS, FOUR_OF_DIAMONDS]
    deck = deque(cards)
    hand = draw(num, deck)
    if hand not in (cards[:drawn], tuple(cards[:drawn])):  # A list or a tuple is fine too.
        assert hand == deque(cards[:drawn])
    assert list(deck) == cards[drawn:], f"drawing {num} of {cards} should leave {cards[drawn:]}"


@pytest.mark.criterion("draw")
def test_an_empty_deck_gives_an_empty_hand():
    hand = draw(2, deque())
    if hand not in ([], ()):
        assert hand == deque()


@pytest.mark.criterion("score")
@pytest.mark.parametrize("face", [face for face in Face if face != Face.ACE])
def test_any_other_card_counts_the_same_in_both_scores_each_time_it_is_there(face):
    total = 2 * min(face.value, 10)
    assert calc_score(deque([Card(face, Suit.SPADE)] * 2)) == (total, total)


@pytest.mark.criterion("score")
def test_aces_count_1_in_the_low_score_and_11_in_the_high_score():
    assert calc_score(deque([QUEEN_OF_HEARTS, TEN_OF_CLUBS, FOUR_OF_DIAMONDS])) == (24, 24)
    assert calc_score(deque([FOUR_OF_DIAMONDS, ACE_OF_HEARTS])) == (5, 15)
    assert calc_score(deque([ACE_OF_SPADES])) == (1, 11)
    assert calc_score(deque([INVALID_CARD, FOUR_OF_DIAMONDS])) == (4, 4)
    hand = deque([ACE_OF_HEARTS, ACE_OF_SPADES, TEN_OF_CLUBS])
    assert calc_score(hand) == (12, 32)
    assert len(hand) == 3, "calc_score took cards out of the hand"


def printed_by_main():
    with redirect_stdout(StringIO()) as output, suppress(SystemExit):
        main()
    return output.getvalue()


def last_line_for(hand):
    points = {"A": 1, "1": 10, "J": 10, "Q": 10, "K": 10}
    low = sum(points.get(card[0]) or int(card[0]) for card in hand)
    aces = " ".join(hand).count("A")
    return f"Possible Score: {low} {low + 10 * aces}" if aces else f"Score: {low}"


@pytest.mark.criterion("main")
def test_main_deals_the_first_three_cards_of_a_shuffled_deck():
    runs = [printed_by_main() for _ in range(300)]  # Enough for some hands to hold two aces.
    for text in runs:
        lines = [" ".join(line.split()) for line in text.strip().splitlines()]
        assert lines and lines[0].startswith("Deck: "), "main() should start by printing 'Deck: '"
        deck = lines[0].split()[1:]
        assert len(set(deck)) == 52, "the first line should show 52 different cards"
        assert lines[1:2] == [""], "main() should print an empty line after the deck"
        rest = " ".join(" ".join(lines[1:]).replace("...", "... ").split())
        assert rest.startswith("Drawing 3 cards..."), (
            "the third line should be 'Drawing 3 cards...'"
        )
        assert f"Deck: {' '.join(deck[3:])} Hand: {' '.join(deck[:3])} " in rest + " ", (
            "after drawing, main() should print the last 49 cards as the deck"
            f" and the first 3 as the hand: 'Hand: {' '.join(deck[:3])}'."
            f" Its last lines were {lines[-2:]}"
        )
        ending = last_line_for(deck[:3])
        assert lines[-1] == ending, (
            f"for the hand {' '.join(deck[:3])}, main() printed '{lines[-1]}', expected '{ending}'"
        )
    assert runs[0] != runs[1], "two calls of main() printed the same deck"
    first, second = (text.split()[1:53] for text in runs[:2])
    assert len(set(pairwise(first)) & set(pairwise(second))) < 45, "main() hardly mixes the deck"
