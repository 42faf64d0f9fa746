"""Tasks 2C to 2E and the bonus. What uses what is judged by the exercise's rules.py."""

from functools import partial
from itertools import product
from random import Random

import pytest
from best_hand import determine_best_hand_value
from bust import is_bust
from hand_value import determine_hand_value
from optimal import determine_optimal_hand_value
from strategies import optimistic_f, pessimistic_f

from autograder.testing import check_all, is_started, one_of, result, show, table, works

ACE = 11
CARDS = range(2, 12)
random = Random(21)


def total(strategy, hand):
    return sum(strategy([11, 1] if card == ACE else [card]) for card in hand)


def simple(hand):
    return total(max, hand) if total(max, hand) <= 21 else total(min, hand)


def optimal(hand):
    totals = range(total(min, hand), total(max, hand) + 1, 10)
    return max((each for each in totals if each <= 21), default=totals[0])


def hand_with(aces, points):
    """Some aces, and other cards that add up to `points`, in a random order."""
    hand = [ACE] * aces
    while points:
        hand.append(random.choice([n for n in range(2, 11) if n == points or n < points - 1]))
        points -= hand[-1]
    return random.sample(hand, len(hand))


def smallest_first(hands):
    return tuple(sorted(set(map(tuple, hands)), key=lambda hand: (len(hand), hand)))


def table_of(hands, expected):
    return table(map(list, hands), expected)


SHORT_HANDS = [*product(CARDS), *product(CARDS, CARDS)]
LONGER_HANDS = [
    *(random.choices([*CARDS, ACE, ACE], k=size) for size in range(3, 11) for _ in range(2)),
    *([ACE] * size for size in (3, 4, 5, 11)),
    # The sheet's largest hands.
    [2] * 16,
    [10] * 5 + [ACE] * 11,
]
HANDS = smallest_first(SHORT_HANDS + LONGER_HANDS)
FEW_HANDS = smallest_first([*product(CARDS), *product((2, 10, ACE), repeat=2), *LONGER_HANDS])
# The best value depends on the number of aces and on the other points: try each mix, up to bust.
CLOSE_HANDS = smallest_first(
    [
        *HANDS,
        *(hand for hand in product(CARDS, repeat=3) if ACE in hand),
        *(hand_with(aces, points) for aces in range(5) for points in range(2, 25)),
        *(hand_with(aces, low - aces) for aces in (5, 6, 7) for low in (11, 12, 21, 22)),
    ]
)

HIGH, LOW = (table_of(HANDS, partial(total, strategy)) for strategy in (max, min))
TOTALS = {each: table_of(FEW_HANDS, partial(total, each)) for each in (max, min, len, sum)}
BUST = table([*range(2, 41), 100, 171], lambda value: value > 21)
BEST = table_of(CLOSE_HANDS, lambda hand: one_of(simple(hand), optimal(hand)))
OPTIMAL = table_of(CLOSE_HANDS, optimal)
TWO_ACES = table_of([(ACE, ACE)], optimal)  # The smallest hand on which `simple` is not optimal.


def twice_the_smallest(card_values):
    return 2 * min(card_values)


def the_largest(card_values):
    return max(card_values)


def the_smallest(card_values):
    return min(card_values)


def is_uncurried():
    if callable(result(determine_hand_value, min)):
        return False
    try:
        determine_hand_value(min, [2])
    except TypeError as error:
        return "but 2 were given" not in str(error)
    return True


def uncurried(strategy):
    return partial(determine_hand_value, strategy)


def curried(strategy):
    of_hand = determine_hand_value(strategy)
    assert callable(of_hand), (
        f"determine_hand_value({strategy.__name__}) returned {show(of_hand)}, expected a function"
    )
    return of_hand


@pytest.mark.criterion("task2c")
def test_each_card_counts_as_the_strategy_says():
    with_strategy = uncurried if is_uncurried() else curried

    def check_one(strategy, hand):
        check_all(with_strategy(strategy), table_of([hand], partial(total, strategy)))

    check_one(max, [2])
    for strategy, totals in TOTALS.items():
        if works(partial(check_all, with_strategy(strategy), totals)):
            continue
        if with_strategy == curried:
            # A function that is right only the first time loses `currying`, not this star.
            check_all(partial(determine_hand_value, strategy), totals, curried=True)
        else:
            for hand in FEW_HANDS:
                check_one(strategy, hand)
    check_one(twice_the_smallest, [7, ACE])


@pytest.mark.criterion("task2c")
def test_only_values_above_21_are_bust():
    check_all(is_bust, BUST)


@pytest.mark.criterion("currying")
def test_a_strategy_alone_gives_a_reusable_function_of_the_hand():
    # All are made before any is used, so that each has to remember its own strategy.
    high, low, own_high, own_low = map(curried, (max, min, the_largest, the_smallest))
    check_all(high, TOTALS[max], may_change=True)
    check_all(low, TOTALS[min], may_change=True)
    assert own_high([ACE]) == 11
    assert own_low([ACE]) == 1


@pytest.mark.criterion("task2d", "partial_application")
def test_aces_count_high_for_the_optimist_and_low_for_the_pessimist():
    check_all(optimistic_f, HIGH)
    check_all(pessimistic_f, LOW)


@pytest.mark.criterion("task2e")
def test_the_best_value_is_optimistic_unless_that_is_bust():
    check_all(determine_best_hand_value, BEST)


@pytest.mark.criterion("bonus")
def test_one_of_the_two_functions_finds_the_optimal_value():
    if all(works(partial(check_all, determine_best_hand_value, t)) for t in (TWO_ACES, OPTIMAL)):
        return
    is_tried_in_place = not is_started(determine_optimal_hand_value) and works(
        lambda: determine_best_hand_value([ACE, ACE, 9]) == 21
    )
    attempt = determine_best_hand_value if is_tried_in_place else determine_optimal_hand_value
    check_all(attempt, OPTIMAL)
