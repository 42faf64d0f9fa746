"""Task 5: tests of the kind that a student writes."""

import pytest
from blackjack_hand import BlackjackHand
from card import Card
from deck import Deck
from team import Team


def test_a_king_is_worth_ten():
    assert Card("K", "S").get_value() == 10


def test_the_short_name_of_a_ten_has_three_characters():
    assert Card("10", "H").short_string() == "10H"


def test_there_is_no_rank_one():
    with pytest.raises(ValueError):
        Card("1", "S")


def test_a_win_and_a_loss_are_half_the_games():
    team = Team("Otters", 2024, "Lakeside")
    team.won_game()
    team.lost_game()
    assert team.get_win_percent() == 0.5


def test_dealing_leaves_one_card_fewer():
    deck = Deck()
    deck.deal_card()
    assert deck.get_length() == 51


def test_a_hand_can_go_over_21():
    hand = BlackjackHand("Player")
    for suit in ["S", "D", "H"]:
        hand.add_card(Card("9", suit))
    assert hand.get_score() == 27
