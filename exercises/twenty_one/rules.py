"""The sheet's rules on *how* a task is solved. The self-check and the grader both run them.

To see whether one function uses another, they swap the other for an odd one,
and look whether the answer changes.
"""

import pytest
from card_values import values
from folds import max_of, min_of, sum_of
from hand_value import determine_hand_value
from parsing import parse, parse_all
from strategies import optimistic_f, pessimistic_f

from autograder.testing import assert_fold, assert_made_by, replaced, result

ZIGZAG = [3, -2, 7, -5, 12, -9, 4, -1]


def odd_parse(card):
    return {"3": 8, "K": 5, "A": 4, "7": 10}.get(card, 2)


def odd_values(card):
    return {3: [9], 11: [6], 5: [11, 1]}.get(card, [2])


def odd_sum(numbers):
    return max(numbers, default=0)


def total_with_aces_high(hand):
    of_hand = result(determine_hand_value, max)
    return result(of_hand, hand) if callable(of_hand) else result(determine_hand_value, max, hand)


@pytest.mark.criterion("task1")
def test_each_function_is_a_fold():
    assert_fold(max_of, ZIGZAG)
    assert_fold(min_of, ZIGZAG)
    assert_fold(sum_of, ZIGZAG)


@pytest.mark.criterion("task2a")
def test_parse_all_uses_parse():
    with replaced(parse, odd_parse):
        numbers = result(parse_all, ["3", "K", "A", "7"])
    assert numbers not in ([3, 10, 11, 7], (3, 10, 11, 7)), (
        "parse_all gives the right numbers, but it does not get them from your parse"
    )


@pytest.mark.criterion("task2c")
def test_a_hand_is_valued_with_values():
    with replaced(values, odd_values):
        total = total_with_aces_high([3, 11, 5])
    assert total != 19, (
        "determine_hand_value gives the right totals, but it does not get the values"
        " of a card from your values"
    )


@pytest.mark.criterion("task2c")
def test_a_hand_is_added_up_with_sum_of():
    with replaced(sum_of, odd_sum):
        total = total_with_aces_high([3, 11, 5])
    assert total != 19, (
        "determine_hand_value gives the right totals, but it does not add them up with your sum_of"
    )


@pytest.mark.criterion("partial_application")
def test_both_functions_are_made_by_determine_hand_value():
    assert_made_by(optimistic_f, determine_hand_value)
    assert_made_by(pessimistic_f, determine_hand_value)
