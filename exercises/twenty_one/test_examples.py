"""A few examples for each task. The hidden tests try many more inputs.

Your own tests go in test_mine.py.
"""

import pytest
from best_hand import determine_best_hand_value
from bust import is_bust
from card_values import values
from folds import max_of, min_of, sum_of
from hand_value import determine_hand_value
from optimal import determine_optimal_hand_value
from parsing import parse, parse_all
from strategies import optimistic_f, pessimistic_f


@pytest.mark.criterion("task1")
def test_max_of_finds_the_largest_number():
    assert max_of([14, 37, 26]) == 37
    assert max_of([-17, -13, -19]) == -13
    assert max_of([12, 0, -5, 31]) == 31
    assert max_of([0, -6]) == 0
    assert max_of([-8 * 10**18]) == -8 * 10**18
    assert max_of(list(range(60))) == 59


@pytest.mark.criterion("task1")
def test_min_of_finds_the_smallest_number():
    assert min_of([26, 14, 37]) == 14
    assert min_of([-17, -19, -13]) == -19
    assert min_of([12, 0, 31, -5]) == -5
    assert min_of([0, 6]) == 0
    assert min_of([8 * 10**18]) == 8 * 10**18
    assert min_of(list(range(60, 0, -1))) == 1


@pytest.mark.criterion("task1")
def test_sum_of_adds_up():
    assert sum_of([14, 37, 14]) == 65
    assert sum_of([-17, 13]) == -4
    assert sum_of([42]) == 42
    assert sum_of([10**18, 0, 1]) == 10**18 + 1
    assert sum_of([3] * 60) == 180


@pytest.mark.criterion("task1")
def test_a_fold_leaves_its_list_as_it_is():
    numbers = [26, 37, 14]
    max_of(numbers)
    min_of(numbers)
    sum_of(numbers)
    assert numbers == [26, 37, 14], "max_of, min_of or sum_of changed the list that it was given"


@pytest.mark.criterion("task2a")
def test_parse_gives_the_number_of_a_card():
    for number in range(2, 11):
        assert parse(str(number)) == number
    assert parse("J") == 10
    assert parse("Q") == 10
    assert parse("K") == 10
    assert parse("A") == 11


@pytest.mark.criterion("task2a")
def test_parse_all_gives_a_new_list():
    cards = ["Q", "4", "A", "4"]
    numbers = parse_all(cards)
    if isinstance(numbers, tuple):  # A tuple is as good as a list.
        assert numbers == (10, 4, 11, 4)
    else:
        assert numbers == [10, 4, 11, 4]
    assert cards == ["Q", "4", "A", "4"], "parse_all changed the list that it was given"


@pytest.mark.criterion("task2b")
@pytest.mark.parametrize(("card", "worth"), [(2, [2]), (6, [6]), (10, [10]), (11, [11, 1])])
def test_only_an_ace_has_two_values(card, worth):
    answer = values(card)
    in_either_order = [worth, worth[::-1]]
    assert isinstance(answer, list | tuple) and list(answer) in in_either_order, (
        f"values({card}) returned {answer!r}, expected {worth}"
    )


def hand_value(strategy, hand):
    """Call determine_hand_value in two steps, or in one if it is not curried yet."""
    try:
        of_hand = determine_hand_value(strategy)
    except TypeError:
        return determine_hand_value(strategy, hand)
    if of_hand is None:
        pytest.fail("determine_hand_value returned None, but should return a function")
    return of_hand(hand) if callable(of_hand) else determine_hand_value(strategy, hand)


@pytest.mark.criterion("task2c")
def test_the_strategy_says_what_each_card_counts():
    assert hand_value(max, [8, 11, 4]) == 23
    assert hand_value(min, [8, 11, 4]) == 13
    hand = [8, 11, 8]
    assert hand_value(len, hand) == 4  # The cards have 1, 2 and 1 values.
    assert hand_value(sum, [10, 11]) == 22  # 10, and 11 + 1.
    assert hand_value(lambda worth: 2 * min(worth), [7, 11]) == 16
    assert hand == [8, 11, 8], "determine_hand_value changed the hand that it was given"


@pytest.mark.criterion("task2c")
@pytest.mark.parametrize(("value", "bust"), [(17, False), (21, False), (22, True), (30, True)])
def test_only_values_above_21_are_bust(value, bust):
    assert is_bust(value) == bust


@pytest.mark.criterion("currying")
def test_a_strategy_alone_gives_a_function_to_use_many_times():
    aces_low = determine_hand_value(min)
    aces_high = determine_hand_value(max)
    assert callable(aces_low), "determine_hand_value(min) should return a function"
    assert aces_low([11, 8]) == 9
    assert aces_high([11, 8]) == 19
    assert aces_low([4, 11, 11]) == 6
    assert determine_hand_value(lambda worth: max(worth))([11, 3]) == 14
    assert determine_hand_value(lambda worth: min(worth))([11, 3]) == 4


@pytest.mark.criterion("task2d", "partial_application")
def test_aces_count_high_or_low():
    assert optimistic_f([11, 6, 11]) == 28
    assert pessimistic_f([11, 6, 11]) == 8
    hand = [10, 11, 2]
    assert optimistic_f(hand) == 23
    assert pessimistic_f(hand) == 13
    assert hand == [10, 11, 2], "optimistic_f or pessimistic_f changed the hand that it was given"


@pytest.mark.criterion("task2e")
def test_aces_count_high_unless_that_is_bust():
    assert determine_best_hand_value([6, 11]) == 17
    assert determine_best_hand_value([6, 11, 4]) == 21
    assert determine_best_hand_value([6, 11, 8]) == 15
    assert determine_best_hand_value([11, 10, 11]) == 12
    assert determine_best_hand_value([10, 5, 7]) == 22
    hand = [9, 11, 8, 7]
    assert determine_best_hand_value(hand) == 25
    assert hand == [9, 11, 8, 7], "determine_best_hand_value changed the hand that it was given"


def check_optimal_values(function):
    assert function([11, 9, 11]) == 21
    assert function([4, 5]) == 9
    assert function([11, 7, 8]) == 16
    assert function([10, 11, 11]) == 12
    assert function([11, 11, 4, 11, 11]) == 18
    assert function([11, 8, 11, 7]) == 17
    assert function([9, 11, 8, 7]) == 25
    assert function([11] * 11) == 21
    hand = [5, 11, 2]
    assert function(hand) == 18
    assert hand == [5, 11, 2], "the function changed the hand that it was given"


def finds_optimal_values(function):
    try:
        check_optimal_values(function)
    except Exception:
        return False
    return True


@pytest.mark.criterion("bonus")
def test_each_ace_counts_in_its_own_way():
    # The bonus may be solved in either function.
    if not any(
        map(finds_optimal_values, [determine_optimal_hand_value, determine_best_hand_value])
    ):
        check_optimal_values(determine_optimal_hand_value)
