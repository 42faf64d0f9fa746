"""Examples from the task sheet, as tests. Run them with `pytest`.

The hidden tests try many more inputs. Your own tests go in test_mine.py.
"""

import re
from itertools import pairwise

import pytest
from blackjack_hand import BlackjackHand
from card import Card
from deck import Deck
from team import Team


def holds(check):
    """Whether `check()` is true. An error counts as false."""
    try:
        return bool(check())
    except KeyboardInterrupt:
        raise
    except BaseException:  # Not only Exception: check.py stops an endless loop in this way.
        return False


def wait_for(task, is_done):
    """Skip an example while another task that it relies on is unfinished."""
    if not holds(is_done):
        pytest.skip(f"This example needs Task {task}.")


def with_getters(thing, **answers):
    """Make an object's getters right, so that a slip in one is not blamed on another method."""
    for name, answer in answers.items():
        for getter in (f"get_{name}", f"get{name.capitalize()}"):
            setattr(thing, getter, lambda answer=answer: answer)
    return thing


def lines_of(text):
    """The lines that are not blank, without the spaces around them."""
    assert isinstance(text, str), f"to_string() returned {text!r}, expected a string"
    return [line.strip() for line in text.splitlines() if line.strip()]


def team_after(wins, losses):
    team = Team("Narwhals", 1987, "Icefjord")
    for _ in range(wins):
        team.won_game()
    for _ in range(losses):
        team.lost_game()
    return team


def record_of(team):
    return team.get_wins(), team.get_losses()


def games_are_counted():
    """Whether the getters, the text or the percent show that 3 wins and 2 losses were counted."""
    team = team_after(3, 2)
    if holds(lambda: record_of(team) == (3, 2)):
        return True
    if holds(lambda: re.findall(r"-?\d+", team.to_string().replace("1987", "")) == ["3", "2"]):
        return True
    # Counting each game twice gives the right percent too, but then the getters agree with it.
    getters_agree = holds(lambda: team.get_wins() / sum(record_of(team)) == 0.6)
    return holds(lambda: team.get_win_percent() == pytest.approx(0.6)) and not getters_agree


def is_shared(method):
    """Whether a team's answer changes when a second team is made and plays."""
    team = team_after(1, 1)
    before = getattr(team, method)()
    other = Team("Geckos", 2003, "Sunrock")
    other.won_game()
    other.won_game()
    other.lost_game()
    return isinstance(before, str | int | float) and getattr(team, method)() != before


def has_its_own_record():
    return not holds(lambda: is_shared("get_wins") or is_shared("get_losses"))


@pytest.mark.criterion("team")
def test_a_team_hands_each_fact_back_as_it_was_given():
    team = Team("ice Narwhals", 1987, "old Icefjord")
    assert team.get_name() == "ice Narwhals"
    assert team.get_year() == 1987
    assert team.get_city() == "old Icefjord"


@pytest.mark.criterion("team")
def test_a_new_team_has_played_no_games():
    if not holds(lambda: record_of(team_after(0, 0)) == (0, 0)):
        wait_for("1B", has_its_own_record)
    team = Team("Narwhals", 1987, "Icefjord")
    assert team.get_wins() == 0
    assert team.get_losses() == 0
    assert team.to_string() == "1987 Narwhals: 0 wins, 0 losses"


@pytest.mark.criterion("team")
def test_the_getters_and_the_text_show_the_record_so_far():
    wait_for("1B", lambda: has_its_own_record() and games_are_counted())
    team = team_after(3, 2)
    assert team.get_wins() == 3
    assert team.get_losses() == 2
    assert team.to_string() == "1987 Narwhals: 3 wins, 2 losses"


@pytest.mark.criterion("team_record")
def test_two_teams_share_nothing():
    team_after(1, 1)
    for method in ["get_name", "get_year", "get_city", "get_wins", "get_losses", "get_win_percent"]:
        assert not holds(lambda method=method: is_shared(method)), (
            f"One team's {method}() changed when a second team was made and played"
        )


@pytest.mark.criterion("team_record")
def test_each_game_is_counted_once():
    if not games_are_counted():
        wait_for("1A", lambda: record_of(team_after(0, 0)) == (0, 0))
        wins, losses = record_of(team_after(3, 2))
        pytest.fail(f"After 3 won_game() and 2 lost_game(), it has {wins} wins and {losses} losses")


@pytest.mark.criterion("team_record")
@pytest.mark.parametrize(
    ("wins", "losses", "share"),
    [(3, 1, 0.75), (0, 0, 0.0), (2, 1, 2 / 3), (2, 0, 1.0), (0, 2, 0.0)],
)
def test_the_win_percent_is_the_share_of_games_won(wins, losses, share):
    def is_right(team):
        return team.get_win_percent() == team.get_win_percent() == pytest.approx(share, rel=1e-9)

    if not holds(lambda: is_right(team_after(wins, losses))):
        wait_for("1A", lambda: not holds(lambda: record_of(team_after(0, 0)) > (0, 0)))
        team = team_after(wins, losses)
        if not holds(lambda: is_right(with_getters(team, wins=wins, losses=losses))):
            team = team_after(wins, losses)
            assert team.get_win_percent() == share
            assert team.get_win_percent() == share  # Asking changes nothing.


@pytest.mark.criterion("card")
def test_a_card_has_a_rank_a_suit_and_a_value():
    card = Card("10", "D")
    king = Card("K", "C")
    assert card.get_rank() == "10"
    assert card.get_suit() == "D"
    assert king.get_value() == 10
    assert Card("Q", "S").get_value() == 10
    assert Card("J", "S").get_value() == 10
    assert Card("A", "H").get_value() == 1
    for number in range(2, 11):
        assert Card(str(number), "H").get_value() == number


@pytest.mark.criterion("card")
@pytest.mark.parametrize(
    ("rank", "suit"),
    [
        *[("14", "S"), ("1", "S"), ("0", "S"), ("q", "S"), ("JQ", "S"), ("", "S"), (7, "S")],
        *[("8", "Z"), ("8", "s"), ("8", "Spades"), ("8", "")],
    ],
)
def test_an_illegal_card_is_refused(rank, suit):
    try:
        Card(rank, suit)
    except ValueError:
        return
    pytest.fail(f"Card({rank!r}, {suit!r}) made a card, but should raise ValueError")


@pytest.mark.criterion("card_strings")
@pytest.mark.parametrize(
    ("rank", "suit", "value", "name"),
    [
        ("J", "H", 10, "Jack of Hearts"),
        ("Q", "D", 10, "Queen of Diamonds"),
        ("K", "S", 10, "King of Spades"),
        ("A", "C", 1, "Ace of Clubs"),
        ("10", "S", 10, "10 of Spades"),
        ("4", "D", 4, "4 of Diamonds"),
    ],
)
def test_a_card_has_a_long_and_a_short_name(rank, suit, value, name):
    if rank != "J":  # The first card is always tried, to show why no card can be made.
        wait_for("2A", lambda: Card(rank, suit) is not None)
    helped = Card(rank, suit)
    holds(lambda: with_getters(helped, rank=rank, suit=suit, value=value))
    if not holds(lambda: (helped.to_string(), helped.short_string()) == (name, rank + suit)):
        card = Card(rank, suit)
        assert card.to_string() == name
        assert card.short_string() == rank + suit


def shown(deck):
    return " ".join(lines_of(deck.to_string())).split()


def deck_after(deals):
    deck = Deck()
    for _ in range(deals):
        deck.deal_card()
    return deck


def has(count, deck):
    """Whether the length or the text says that the deck has so many cards."""
    return holds(lambda: deck.get_length() == count) or holds(lambda: len(shown(deck)) == count)


@pytest.mark.criterion("deck")
def test_a_new_deck_shows_52_different_cards_in_four_lines():
    deck = Deck()
    assert deck.get_length() == 52
    per_line = [len(line.split()) for line in lines_of(deck.to_string())]
    assert per_line == [13, 13, 13, 13], f"The deck's lines hold {per_line} cards, not 13 each"
    assert len(set(shown(deck))) == 52, "The deck shows the same card more than once"
    assert "10C" in shown(deck), "to_string() should show the short strings, such as 10C"


@pytest.mark.criterion("deck")
def test_a_new_deck_is_shuffled_and_has_its_own_cards():
    deck = Deck()
    before = shown(deck)
    assert shown(Deck()) != before, "Two new decks have their cards in the same order"
    assert shown(deck) == before, "Making a second deck changed the first"


@pytest.mark.criterion("deck")
def test_shuffling_mixes_all_the_cards_and_differently_each_time():
    deck, moves = Deck(), []
    for _ in range(16):
        before = shown(deck)
        deck.shuffle()
        after = shown(deck)
        assert after != before, "shuffle() left the cards in the same order"
        assert sorted(after) == sorted(before), "shuffle() lost or added cards"
        moves.append(tuple(before.index(card) for card in after))  # Where each card came from.
    assert len(set(moves)) == 16, "shuffle() does not mix the cards differently on every call"
    parted = sum(abs(left - right) != 1 for move in moves for left, right in pairwise(move))
    assert parted > 16 * 36, "shuffle() hardly mixes the cards: many keep their neighbours"
    moved = sum(abs(place - origin) for move in moves for place, origin in enumerate(move))
    assert moved > 16 * 52 * 9, "shuffle() hardly mixes the cards: they stay near their places"
    for place in range(52):
        assert any(move[place] != place for move in moves), (
            f"shuffle() never moves the card at index {place}"
        )


@pytest.mark.criterion("deck")
def test_regenerating_gives_52_cards_and_no_more():
    deck = Deck()
    deck.regenerate()
    deck.regenerate()
    assert deck.get_length() == 52


@pytest.mark.criterion("deck")
def test_a_deck_with_cards_gone_is_counted_shown_shuffled_and_regenerated():
    wait_for("3B", lambda: has(38, deck_after(14)))
    deck = deck_after(14)
    assert deck.get_length() == 38
    per_line = [len(line.split()) for line in lines_of(deck.to_string())]
    assert per_line == [13, 13, 12], f"With 14 dealt, the lines hold {per_line}, not [13, 13, 12]"
    left = shown(deck)
    deck.shuffle()
    assert sorted(shown(deck)) == sorted(left), "With 14 dealt, shuffle() gave other cards"
    deck.regenerate()
    assert deck.get_length() == 52


@pytest.mark.criterion("deck")
def test_an_empty_deck_shows_no_cards():
    wait_for("3B", lambda: has(38, deck_after(14)) and has(0, deck_after(52)))
    deck = deck_after(52)
    assert deck.get_length() == 0
    assert shown(deck) == [], "to_string() of an empty deck should show no cards"


@pytest.mark.criterion("deck_dealing")
def test_dealing_gives_a_card():
    card = Deck().deal_card()
    assert not isinstance(card, str | None), f"deal_card() returned {card!r}, expected a Card"


@pytest.mark.criterion("deck_dealing")
def test_dealing_removes_one_card():
    wait_for("3A", lambda: Deck().get_length() == len(shown(Deck())) == 52)
    deck = deck_after(1)
    assert has(51, deck), f"After one deal_card(), {deck.get_length()} cards are left, expected 51"


@pytest.mark.criterion("deck_dealing")
def test_cards_are_dealt_from_the_last_to_the_first():
    deck = Deck()
    wait_for("3A", lambda: len(shown(deck)) == 52 and shown(deck) == shown(deck))
    before = shown(deck)
    dealt = [deck.deal_card().short_string() for _ in range(5)]
    assert dealt != before[:5], "deal_card() gave the first card that to_string() showed"
    wait_for("3A", lambda: shown(Deck()) != shown(Deck()))
    wait_for("3A", lambda: [*map(len, map(str.split, lines_of(deck.to_string())))][:3] == [13] * 3)
    assert dealt == before[::-1][:5], (
        f"to_string() ended in {' '.join(before[-5:])}, but deal_card() gave {' '.join(dealt)}"
    )


@pytest.mark.criterion("deck_dealing")
def test_the_53rd_card_comes_from_a_regenerated_deck():
    spare = deck_after(1)
    wait_for("3A", lambda: Deck().get_length() == 52 and spare.get_length() == 51)
    wait_for("3A", lambda: spare.regenerate() or spare.get_length() == 52)
    deck = deck_after(52)
    assert has(0, deck), f"After 52 deals, {deck.get_length()} cards are left, expected 0"
    deck.deal_card()
    assert has(51, deck), f"After 53 deals, {deck.get_length()} cards are left, expected 51"


@pytest.mark.criterion("hand")
def test_a_hand_adds_up_and_shows_its_cards():
    hand = BlackjackHand("Marisol")
    hand.add_card(Card("Q", "D"))
    hand.add_card(Card("A", "C"))
    assert hand.get_name() == "Marisol"
    assert hand.get_length() == 2
    assert hand.get_score() == 11
    lines = lines_of(hand.to_string())
    expected = [
        "Marisol's hand contains 2 cards",
        "Queen of Diamonds",
        "Ace of Clubs",
        "Blackjack value: 11",
    ]
    assert lines == expected, f"to_string() gave the lines {lines}, expected {expected}"


@pytest.mark.criterion("hand")
def test_each_hand_has_its_own_cards():
    first = BlackjackHand("Marisol")
    second = BlackjackHand("Tobias")
    first.add_card(Card("4", "H"))
    assert second.get_length() == 0, "A card added to one hand turned up in another hand"
    assert first.get_length() == 1


@pytest.mark.criterion("hand")
def test_a_new_hand_is_empty():
    hand = BlackjackHand("Tobias")
    assert hand.get_score() == 0
    lines = lines_of(hand.to_string())
    expected = ["Tobias's hand contains 0 cards", "Blackjack value: 0"]
    assert lines == expected, f"to_string() gave the lines {lines}, expected {expected}"


@pytest.mark.criterion("hand")
def test_a_hand_takes_the_same_card_twice_and_goes_above_21():
    hand, nine = BlackjackHand("Tobias"), Card("9", "H")
    for card in [nine, nine, Card("A", "D"), Card("K", "S"), Card("2", "C"), Card("3", "C")]:
        hand.add_card(card)
    assert hand.get_length() == 6
    assert hand.get_score() == 34
    assert lines_of(hand.to_string())[1:3] == ["9 of Hearts"] * 2, (
        "to_string() should show the 9 of Hearts twice, right below its heading"
    )
