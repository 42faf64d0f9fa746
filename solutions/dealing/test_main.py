"""Task 6. Luck must not decide this star, so the deck is stacked wherever that is possible."""

from contextlib import ExitStack
from itertools import chain, islice, zip_longest
from random import Random

import pytest
from card import FACES, SUITS, Card
from dealing import main, shuffle_cards

from autograder.testing import is_well_mixed, printed, replaced, run_all, show

CARDS = {str(card): card for card in (Card(face, suit) for face in FACES for suit in SUITS)}
# None to three aces, in each place, with the lowest and highest totals and those around 21.
HANDS = [
    *("QH 1C 4D", "7D 8S AH", "2C 2S 2H", "9C 5S 6D", "7C 7S 7H", "3D 9H JS", "KC QD JH"),
    *("AC 2D 2H", "4S AD 5H", "AS 6C 4H", "3C 8D AC", "KS AH 1D"),
    *("AD AC 9S", "AH KD AS", "AS AH AD"),
]


def outputs_of_main(count):
    return [call.printed for call in run_all(main, [()] * count)]


def lines_of(text):
    """The lines that are not empty, without extra spaces."""
    lines = text.replace("cards...", "cards...\n").splitlines()
    return [" ".join(line.split()) for line in lines if line.strip()]


def shortened(line):
    """A line as a message quotes it: of a whole deck, only the two ends."""
    words = line.split()
    return " ".join([*words[:6], "...", *words[-3:]]) if len(words) > 10 else line


def deck_in(text):
    lines = lines_of(text)
    assert lines, "main() printed nothing"
    label, *deck = lines[0].split()
    assert label == "Deck:" and sorted(deck) == sorted(CARDS), (
        f"main() began with {show(shortened(lines[0]))}, expected 'Deck: ' and all 52 cards"
        + (f", not {len(deck)}" if label == "Deck:" and len(deck) != 52 else "")
    )
    return deck


def ending_for(hand):
    low = sum(min(CARDS[card].face.value, 10) for card in hand)
    high = low + 10 * sum(card.startswith("A") for card in hand)
    return f"Score: {low}" if low == high else f"Possible Score: {low} {high}"


def check_parts_agree(text):
    deck = deck_in(text)
    hand, rest = " ".join(deck[:3]), " ".join(deck[3:])
    assert not "".join(text.strip().splitlines()[1:2]).strip(), (
        "main() printed no empty line after the first deck"
    )
    parts = [
        ("After the empty line", "Drawing 3 cards..."),
        (f"After drawing {hand} from the front", f"Deck: {rest}"),
        (f"For a deck that starts with {hand}", f"Hand: {hand}"),
        (f"For the hand {hand}", ending_for(deck[:3])),
    ]
    for line, part in zip_longest(lines_of(text)[1:], parts):
        assert part, f"After the score, main() also printed {show(shortened(line))}"
        where, expected = part
        assert line, f"{where}, main() printed nothing more, expected {shortened(expected)!r}"
        assert line == expected, (
            f"{where}, main() printed {show(shortened(line))}, expected {shortened(expected)!r}"
        )


def check_stacked_decks():
    """Check `main` on each of HANDS. False if its decks do not come from `shuffle_cards`."""
    top, random = [], Random(3)

    def stack(cards, *_):
        # Below the hand, each call gives another order, so that a shuffle too many shows.
        rest = [card for card in cards if card not in top]
        stacked = [card for card in top if card in cards] + random.sample(rest, len(rest))
        cards.clear()
        cards.extend(stacked)
        return cards  # The sheet lets shuffle_cards return its deque, and main use that.

    with ExitStack() as context:
        try:
            context.enter_context(replaced(shuffle_cards, stack))
        except LookupError:  # Plain pytest cannot replace a function.
            return False
        for hand in map(str.split, HANDS):
            top[:] = map(CARDS.get, hand)
            text = printed(main)
            check_parts_agree(text)
            if deck_in(text)[:3] != hand:
                return False
    return True


def printed_decks():
    while True:
        yield from (tuple(deck_in(text)) for text in outputs_of_main(16))


def check_decks_are_shuffled():
    decks = list(islice(printed_decks(), 16))
    assert set(decks) != {tuple(CARDS)}, "main() printed a deck that is not shuffled"
    origins = (list(map(list(CARDS).index, deck)) for deck in chain(decks, printed_decks()))
    assert len(set(decks)) < 3 or is_well_mixed(origins, may_stay=2), (
        "main() printed decks that are hardly mixed: many cards keep their neighbours, or stay"
        " near their places"
    )
    assert len(set(decks)) == len(decks), "main() printed the same deck on more than one call"


@pytest.mark.criterion("main")
def test_main_deals_and_scores_three_cards_of_a_shuffled_deck():
    is_stacked = check_stacked_decks()
    check_decks_are_shuffled()
    if not is_stacked:
        # The chance that 1,600 hands never hold two aces is below one in a billion.
        for _ in range(16):
            for text in outputs_of_main(100):
                check_parts_agree(text)
