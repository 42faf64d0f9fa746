"""The sheet's rules that plain pytest cannot check. The self-check and the grader both run them."""

import time
from collections import deque

import pytest
from card import FACES, Card, Face, Suit
from dealing import calc_score, shuffle_cards

from autograder.testing import assert_adds_up_by_fold, fresh_process


def clubs(*numbers):
    return deque(Card(Face(number), Suit.CLUB) for number in numbers)


def first_shuffle_of_a_new_run():
    fresh_process()
    cards = deque(Card(FACES[number % 13], Suit(number // 13)) for number in range(52))
    shuffle_cards(cards)
    return tuple(cards)


@pytest.mark.criterion("shuffle")
def test_each_run_of_the_program_shuffles_differently():
    second = int(time.time())
    orders = [first_shuffle_of_a_new_run(), first_shuffle_of_a_new_run()]
    if int(time.time()) != second:  # A seed from the clock's seconds must not pass by luck.
        orders.append(first_shuffle_of_a_new_run())
    assert len(set(orders)) == len(orders), (
        "shuffle_cards gave the same order again when your program was started anew"
    )


@pytest.mark.criterion("score_by_fold")
def test_the_score_is_added_up_by_a_fold():
    assert_adds_up_by_fold(calc_score, clubs(3, 13, 1, 7, 5, 9, 2), clubs(8, 6, 12, 4, 1, 10, 9))
