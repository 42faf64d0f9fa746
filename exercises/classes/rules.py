"""A rule on decks that plain pytest cannot check. The self-check and the grader both run it."""

import time

import pytest
from deck import Deck

from autograder.testing import fresh_process


def first_shuffle_of_a_new_run():
    """The order of the first deck, and where its first shuffle takes each card from."""
    fresh_process()
    deck = Deck()
    before = deck.to_string().split()
    deck.shuffle()
    return before, [before.index(card) for card in deck.to_string().split()]


def repeats(one, other):
    return one[0] == other[0] or one[1] == other[1]


@pytest.mark.criterion("deck")
def test_each_run_of_the_program_shuffles_differently():
    first = first_shuffle_of_a_new_run()
    if repeats(first, first_shuffle_of_a_new_run()):
        time.sleep(1.05)  # A seed taken from the clock does differ, between runs a second apart.
        assert not repeats(first, first_shuffle_of_a_new_run()), (
            "Each run of your program shuffles the cards into the same order"
        )
