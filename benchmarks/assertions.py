"""Twenty-One's value tasks as plain assertions, in the test format of each peer."""

import re
from collections.abc import Mapping
from textwrap import dedent, indent

from autograder.exercise.model import Exercise

_HANDS = """
from itertools import product
hands = [hand for size in (1, 2) for hand in product(range(2, 12), repeat=size)]
hands += product((2, 9, 10, 11), repeat=3)
hands += product((3, 10, 11), repeat=4)
totals = [(hand, sum(hand) - 10 * hand.count(11), sum(hand)) for hand in hands]
"""
_CHECKS = {
    "task1": """
        from itertools import product
        lists = [each for size in (1, 2, 3) for each in product((1, 2, -2, -1, 0), repeat=size)]
        for numbers in [*lists, (10**6, 10**9), (-(10**6), -(10**9))]:
            given = list(numbers)
            assert max_of(given) == max(numbers)
            assert min_of(given) == min(numbers)
            assert sum_of(given) == sum(numbers)
            assert given == list(numbers)
        """,
    "task2a": """
        number_of = {str(n): n for n in range(2, 11)} | {"J": 10, "Q": 10, "K": 10, "A": 11}
        for card, number in number_of.items():
            assert parse(card) == number
            given = [card, "7"]
            assert parse_all(given) in ([number, 7], (number, 7))
            assert given == [card, "7"]
        """,
    "task2b": """
        assert values(11) in ([1, 11], [11, 1], (1, 11), (11, 1))
        for card in range(2, 11):
            assert values(card) in ([card], (card,))
        """,
    "task2c": """
        for hand, low, high in totals:
            for strategy, total in [(min, low), (max, high), (len, len(hand) + hand.count(11))]:
                try:
                    assert determine_hand_value(strategy)(list(hand)) == total
                except TypeError:
                    assert determine_hand_value(strategy, list(hand)) == total
        for value in range(2, 41):
            assert is_bust(value) == (value > 21)
        """,
    "task2d": """
        for hand, low, high in totals:
            assert optimistic_f(list(hand)) == high
            assert pessimistic_f(list(hand)) == low
        """,
    "task2e": """
        for hand, low, high in totals:
            assert determine_best_hand_value(list(hand)) == (high if high <= 21 else low)
        """,
    "currying": """
        aces_low, aces_high = determine_hand_value(min), determine_hand_value(max)
        for hand, low, high in totals:
            assert aces_low(list(hand)) == low
            assert aces_high(list(hand)) == high
        """,
    "bonus": """
        for hand, low, high in totals:
            given = list(hand)
            best = low + 10 if 11 in hand and low <= 11 else low
            assert determine_optimal_hand_value(given) == best
            assert given == list(hand)
        """,
}
# By criterion. Each stands alone, so that it can be a notebook's cell or a function's body.
ASSERTIONS = {
    task: (_HANDS.lstrip() if "totals" in code else "") + dedent(code).lstrip()
    for task, code in _CHECKS.items()
}


def pytest_file(exercise: Exercise, module_of: Mapping[str, str]) -> str:
    """Each test imports for itself, so that one broken module does not stop the others."""
    tests = []
    for task, code in ASSERTIONS.items():
        imports = "".join(f"from {module_of[n]} import {n}\n" for n in _names_in(code, exercise))
        tests.append(f"def test_{task}():\n{indent(imports + code, '    ')}")
    return "\n\n".join(tests)


def otter_file(exercise: Exercise, task: str) -> str:
    """Otter hands a test the notebook's values that its parameters name."""
    code = ASSERTIONS[task]
    return (
        f"from otter.test_files import test_case\n\nOK_FORMAT = False\nname = {task!r}\n\n"
        f"@test_case(points=1)\ndef test_{task}({', '.join(_names_in(code, exercise))}):\n"
        f"{indent(code, '    ')}"
    )


def _names_in(code: str, exercise: Exercise) -> list[str]:
    return [name for name in exercise.targets if re.search(rf"\b{name}\(", code)]
