from itertools import repeat
from random import Random

import pytest

from autograder.testing import is_well_mixed


def swaps(count):
    def shuffle(cards, random):
        for _ in range(count):
            i, j = random.randrange(52), random.randrange(52)
            cards[i], cards[j] = cards[j], cards[i]
        return cards

    return shuffle


def riffles(count):
    def shuffle(cards, random):
        for _ in range(count):
            cards = sorted(cards, key=lambda _: random.randrange(2))
        return cards

    return shuffle


def whole(cards, random):
    return random.sample(cards, len(cards))


def cut(cards, random):
    at = random.randrange(52)
    return cards[at:] + cards[:at]


def odd_and_even(cards, random):
    cards[::2], cards[1::2] = whole(cards[::2], random), whole(cards[1::2], random)
    return cards


RIGHT = {"whole": whole, "52 swaps": swaps(52), "7 riffles": riffles(7)}
WRONG = {
    "5 swaps": swaps(5),
    "15 swaps": swaps(15),
    "cut": cut,
    "riffle": riffles(1),
    "cut and swaps": lambda cards, r: swaps(10)(cut(cards, r), r),
    "pattern and cut": lambda cards, r: cut(cards[::2] + cards[1::2], r),
    "top half": lambda cards, r: whole(cards[:26], r) + cards[26:],
    "all but five": lambda cards, r: whole(cards[:47], r) + cards[47:],
    "each half": lambda cards, r: whole(cards[:26], r) + whole(cards[26:], r),
    "odd and even": odd_and_even,
    "nearby": lambda cards, r: sorted(cards, key=lambda card: card + 20 * r.random()),
}


@pytest.mark.parametrize(
    ("count", "is_mixed"), [(20, False), (22, False), (23, True), (25, True), (26, True)]
)
def test_a_shuffle_near_the_limit_gets_the_same_verdict_each_time(count, is_mixed):
    shuffle, random = swaps(count), Random(1)
    for _ in range(15):
        orders = (shuffle(list(range(52)), random) for _ in repeat(None))
        assert is_well_mixed(orders, may_stay=2) is is_mixed


@pytest.mark.parametrize("name", RIGHT | WRONG)
def test_only_a_real_shuffle_is_well_mixed(name):
    shuffle, random = (RIGHT | WRONG)[name], Random(1)
    for _ in range(20):
        orders = (shuffle(list(range(52)), random) for _ in repeat(None, 16))
        assert is_well_mixed(orders, may_stay=2) is (name in RIGHT)
