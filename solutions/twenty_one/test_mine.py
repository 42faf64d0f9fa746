"""Task 4: tests of one's own."""

from bust import is_bust
from folds import max_of, sum_of
from parsing import parse


def test_the_largest_of_negative_numbers_is_negative():
    assert max_of([-7, -4, -9]) == -4


def test_numbers_are_added_up():
    assert sum_of([6, 7, 8]) == 21


def test_a_queen_is_worth_ten():
    assert parse("Q") == 10


def test_bust_starts_at_22():
    assert is_bust(22)
    assert not is_bust(21)
