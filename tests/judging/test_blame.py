"""A message names the call that went wrong, and says which value is the student's."""

import pytest

from tests.judging.crossing.oracle import Case, files_of, graded, write_exercise

WORDS = "def words(text):\n    return text.split()\n"
LEAP = "def leap(year):\n    return year % 4 == 0 and year != 1900\n"
PRICE = "def price(n):\n    return n * 2\n"
ACCOUNT = """class Account:
    def __init__(self, cash):
        self.cash = cash
    def pay(self, other, n):
        self.cash -= n
        other.cash += n
"""
SONG = "def song():\n    return ''.join(f'{n} bottles ' for n in range(99))\n"


def case(right, slip, *lines):
    name = right.split()[1].partition("(")[0].rstrip(":")
    body = "".join(f"    {line}\n" for line in lines)
    return Case(name, right, slip, f"from work import {name}\ndef test():\n{body}")


CASES = {
    "literal_first": (
        case(WORDS, ("text.split()", "[*text]"), "assert 2 == len(words('a b'))"),
        "got 3 after words('a b'), expected 2",
    ),
    "expected_first": (
        case(
            WORDS.replace("words", "parts"),
            ("text.split()", "[text]"),
            "expected = {'a'}",
            "assert expected == set(parts('a a'))",
        ),
        "got {'a a'} after parts('a a'), expected {'a'}",
    ),
    "equal_to_a_result": (
        case(
            "def add(pile):\n    pile.append('ace')\n    return 1\n",
            ("append", "extend"),
            "add(pile := [])",
            "assert len(pile) == 1",
        ),
        "got 3 after add([]), expected 1",
    ),
    "kept_result": (
        case(PRICE, ("n * 2", "n * 3"), "one = price(1)", "two = price(2)", "assert one == 2"),
        "price(1) returned 3, expected 2",
    ),
    "kept_and_shared": (
        case(
            LEAP,
            (" and year != 1900", ""),
            "one = leap(1900)",
            "two = leap(2000)",
            "assert one == False",
        ),
        'In the check "test": got True, expected False',
    ),
    "identity": (
        case(
            "def even(n):\n    return n % 2 == 0\n",
            ("n % 2 == 0", "1 - n % 2"),
            "assert even(2) is True",
        ),
        "even(2) returned 1, expected True",
    ),
    "another_call": (
        case(
            "def counts():\n    return {'a': 1}\n",
            ("'a'", "'b'"),
            "found = counts()",
            "assert found.get('b') is None",
        ),
        "counts() returned {'b': 1}, and the check",
    ),
    "a_line_between": (
        case(
            "def odd(n):\n    return n % 2 == 1\n",
            ("n % 2 == 1", "n == 1"),
            "for n in (0, 2, 3):",
            "    found = odd(n)",
            "    expected = bool(n % 2)",
            "    assert found == expected",
        ),
        "odd(3) returned False, expected True",
    ),
    "steps": (
        case(
            ACCOUNT,
            ("other.cash +=", "other.cash -="),
            "one, other = Account(9), Account(0)",
            "other.cash = 5",
            "one.pay(other, 3)",
            "assert other.cash == 8",
        ),
        "account.cash = 5, Account(9).pay(account, 3): account.cash returned 2, expected 8",
    ),
    "long_text": (
        case(
            SONG,
            ("range(99))", "range(99)).replace('50 bottles', '50 bottle')"),
            "assert song() == ''.join(f'{n} bottles ' for n in range(99))",
        ),
        "first differ at index 549: yours has '49 bottles 50 bottle 51 bottles 52 bottl'",
    ),
}


@pytest.fixture(scope="module", params=["apart", "together"])
def results(tmp_path_factory, request):
    cases = {name: each for name, (each, _) in CASES.items()}
    exercise = write_exercise(tmp_path_factory.mktemp("kit"), cases, f'runs = "{request.param}"')
    return graded(exercise, {"ada": files_of(cases, wrong=cases)})[0]["ada"]


@pytest.mark.parametrize("name", CASES)
def test_the_message_is_true(results, name):
    assert CASES[name][1] in results[name].message
