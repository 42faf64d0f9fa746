"""Tasks 2A and 2B. Whether `parse_all` uses `parse` is judged by the exercise's rules.py."""

from random import Random

import pytest
from card_values import values
from parsing import parse, parse_all

from autograder.testing import check_all, sequence, table

NUMBER_OF = {str(number): number for number in range(2, 11)} | {"J": 10, "Q": 10, "K": 10, "A": 11}
random = Random(2)
ROWS = [
    *([card] for card in NUMBER_OF),
    *([first, second] for first in ("2", "10", "K", "A") for second in NUMBER_OF),
    *(random.choices(list(NUMBER_OF), k=size) for size in range(3, 17)),
]
PARSED_CARDS = table(NUMBER_OF, NUMBER_OF.get)
PARSED_ROWS = table(ROWS, lambda cards: sequence(map(NUMBER_OF.get, cards)))
VALUES = table(
    range(2, 12), lambda card: sequence([11, 1] if card == 11 else [card], any_order=True)
)


@pytest.mark.criterion("task2a")
def test_cards_are_parsed_alone_and_in_lists():
    check_all(parse, PARSED_CARDS)
    check_all(parse_all, PARSED_ROWS)


@pytest.mark.criterion("task2b")
def test_an_ace_has_two_values_and_any_other_card_one():
    check_all(values, VALUES)
