"""Examples from the task sheet, as tests. Run them with `pytest`.

The hidden tests try many more inputs. Your own tests go in test_mine.py.
"""

import pytest
from blackjack_hand import BlackjackHand
from card import Card
from deck import Deck
from team import Team


def wait_for(task, is_done):
    """Skip an example while another task that it relies on is unfinished."""
    try:
        done = is_done()
    except Exception:
        done = False
    if not done:
        pytest.skip(f"This example needs Task {task}.")


def lines_of(text):
    """The lines that are not blank, without the spaces around them."""
    assert isinstance(text, str), f"to_string() returned {text!r}, expected a string"
    return [line.strip() for line in text.splitlines() if line.strip()]


@pytest.mark.criterion("team")
def test_a_team_remembers_who_it_is():
    team = Team("Narwhals", 1987, "Icefjord")
    assert team.get_name() == "Narwhals"
    assert team.get_year() == 1987
    assert team.get_city() == "Icefjord"


@pytest.mark.criterion("team")
def test_a_new_team_has_played_no_games():
    team = Team("Narwhals", 1987, "Icefjord")
    assert team.get_wins() == 0
    assert team.get_losses() == 0
    assert team.to_string() == "1987 Narwhals: 0 wins, 0 losses"


@pytest.mark.criterion("team")
def test_the_text_shows_the_record_so_far():
    team = Team("Narwhals", 1987, "Icefjord")

    def play_five_games():
        for game in [team.won_game] * 3 + [team.lost_game] * 2:
            game()
        return True

    wait_for("1B", play_five_games)
    wins, losses = team.get_wins(), team.get_losses()
    wait_for("1B", lambda: wins > 1 and losses > 1)
    assert team.to_string() == f"1987 Narwhals: {wins} wins, {losses} losses"


@pytest.mark.criterion("team_record")
def test_a_win_raises_the_share_of_wins():
    team = Team("Narwhals", 1987, "Icefjord")
    team.lost_game()
    before = team.get_win_percent()
    team.won_game()
    after = team.get_win_percent()
    assert isinstance(after, float), f"get_win_percent() returned {after!r}, expected a float"
    assert before < after, f"After one more win, get_win_percent() went from {before} to {after}"


@pytest.mark.criterion("team_record")
def test_three_wins_in_four_games():
    team = Team("Narwhals", 1987, "Icefjord")
    wait_for("1A", lambda: team.get_wins() == team.get_losses() == 0)
    assert team.get_win_percent() == 0.0
    team.won_game()
    team.lost_game()
    team.won_game()
    wait_for("1A", lambda: team.get_wins() >= team.get_losses())
    assert team.get_win_percent() == pytest.approx(2 / 3, rel=1e-9)
    team.won_game()
    assert team.get_win_percent() == 0.75


@pytest.mark.criterion("team_record")
def test_two_teams_keep_their_own_records():
    home = Team("Narwhals", 1987, "Icefjord")
    away = Team("Geckos", 1987, "Sunrock")
    before = away.get_win_percent()
    home.won_game()
    assert away.get_win_percent() == before, "A win of one team changed another team's record"


@pytest.mark.criterion("card")
def test_a_card_has_a_rank_a_suit_and_a_value():
    card = Card("10", "D")
    king = Card("K", "C")
    assert card.get_rank() == "10"
    assert card.get_suit() == "D"
    assert card.get_value() == 10
    assert Card("A", "H").get_value() == 1
    assert king.get_value() == 10


@pytest.mark.criterion("card")
@pytest.mark.parametrize(("rank", "suit"), [("14", "S"), ("8", "Z"), ("8", "")])
def test_an_illegal_card_is_refused(rank, suit):
    try:
        Card(rank, suit)
    except ValueError:
        return
    pytest.fail(f"Card({rank!r}, {suit!r}) made a card, but should raise ValueError")


@pytest.mark.criterion("card_strings")
def test_a_card_has_a_long_and_a_short_name():
    assert Card("J", "H").to_string() == "Jack of Hearts"
    assert Card("Q", "D").to_string() == "Queen of Diamonds"
    assert Card("A", "C").to_string() == "Ace of Clubs"
    assert Card("J", "H").short_string() == "JH"


@pytest.mark.criterion("card_strings")
def test_a_number_stays_as_it_is_in_both_names():
    wait_for("2A", lambda: Card("10", "S").get_value() == 10)
    assert Card("10", "S").to_string() == "10 of Spades"
    assert Card("10", "S").short_string() == "10S"


@pytest.mark.criterion("deck")
def test_a_new_deck_shows_52_different_cards_in_four_lines():
    deck = Deck()
    assert deck.get_length() == 52
    text = deck.to_string()
    per_line = [len(line.split()) for line in lines_of(text)]
    assert per_line == [13, 13, 13, 13], f"The deck's lines hold {per_line} cards, not 13 each"
    assert len(set(text.split())) == 52, "The deck shows the same card more than once"


@pytest.mark.criterion("deck")
def test_a_deck_is_shuffled():
    deck = Deck()
    before = deck.to_string()
    assert Deck().to_string() != before, "Two new decks have their cards in the same order"
    assert deck.to_string() == before, "Making a second deck changed the first"
    deck.shuffle()
    assert deck.to_string() != before, "shuffle() left the cards in the same order"


@pytest.mark.criterion("deck")
def test_regenerating_gives_52_cards_and_no_more():
    deck = Deck()
    deck.regenerate()
    deck.regenerate()
    assert deck.get_length() == 52


@pytest.mark.criterion("deck")
def test_the_length_and_the_text_agree_after_a_deal():
    deck = Deck()
    wait_for("3B", lambda: deck.deal_card() is not None)
    wait_for("3B", lambda: deck.get_length() == 51 or len(deck.to_string().split()) == 51)
    assert deck.get_length() == 51
    shown = len(deck.to_string().split())
    assert shown == 51, f"After one deal, to_string() shows {shown} cards, expected 51"


@pytest.mark.criterion("deck_dealing")
def test_dealing_gives_a_card():
    card = Deck().deal_card()
    assert not isinstance(card, str | None), f"deal_card() returned {card!r}, expected a Card"


@pytest.mark.criterion("deck_dealing")
def test_dealing_takes_the_last_card():
    deck = Deck()
    wait_for("3A", lambda: [len(line.split()) for line in lines_of(deck.to_string())] == [13] * 4)
    wait_for("3A", lambda: deck.to_string() == deck.to_string() != Deck().to_string())
    before = deck.to_string().split()
    dealt = deck.deal_card().short_string()
    assert dealt == before[-1], (
        f"deal_card() gave {dealt}, expected the last card that to_string() showed: {before[-1]}"
    )
    wait_for("3A", lambda: deck.get_length() == len(deck.to_string().split()))
    assert deck.get_length() == 51


@pytest.mark.criterion("deck_dealing")
def test_the_53rd_card_comes_from_a_regenerated_deck():
    deck = Deck()
    wait_for("3A", lambda: deck.get_length() == 52)
    spare = Deck()
    spare.deal_card()
    wait_for("3A", lambda: spare.regenerate() or spare.get_length() == 52)
    for _ in range(52):
        deck.deal_card()
    wait_for("3A", lambda: deck.get_length() == len(deck.to_string().split()))
    deck.deal_card()
    assert deck.get_length() == 51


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
