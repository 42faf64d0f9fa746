from itertools import permutations

import pytest

from tests.rules.reassignment.checking import lines, report

HANDOUT = {
    "folds.py": '''from functools import reduce
LIMIT = 21
def sum_of(numbers: list[int]) -> int:
    """Add up."""
    raise NotImplementedError
''',
    "hands.py": """from folds import LIMIT, sum_of
optimistic_f = ...
class Hand:
    def total(self):
        raise NotImplementedError
""",
    "test_examples.py": """from hands import optimistic_f
def test_count():
    seen = []
    seen.append(1)
    seen += [2]
""",
}
ANSWERS = """def sum_of(numbers):
    return reduce(add, numbers, 0)
optimistic_f = partial(max)
class Hand:
    def total(self):
        return 1
"""
STUB = "def sum_of(numbers):\n    raise NotImplementedError('later')\n"


def test_the_handout_may_be_pasted_around_the_answers_in_any_order():
    for parts in permutations([*HANDOUT.values(), ANSWERS]):
        result = report("".join(parts), HANDOUT)
        assert (result.findings, result.notes) == ((), ())


def test_the_same_text_is_charged_when_no_handout_gave_it():
    assert lines(HANDOUT["folds.py"] + ANSWERS) == [6]


@pytest.mark.parametrize(
    ("text", "charged"),
    [
        (STUB + ANSWERS, []),
        ("from folds import sum_of\n" + ANSWERS, []),
        ("class Hand:\n" + " def total(self): raise NotImplementedError\n def total(s): 1\n", []),
        ("def sum_of(numbers):\n    return 0\n" + ANSWERS, [3]),
        ("def sum_of(numbers):\n    print(1)\n    raise NotImplementedError\n" + ANSWERS, [4]),
        ("def sum_of(numbers): return 0\n" + STUB + ANSWERS, [4]),
        ("def mine(): raise NotImplementedError\ndef mine(): pass\n", [2]),
        ("optimistic_f = ...\noptimistic_f = min\noptimistic_f = max\n", [3]),
        ("from elsewhere import sum_of\n" + ANSWERS, [2]),
        ("LIMIT = 21\nLIMIT = 31\n", [2]),
        ("from functools import reduce\nreduce = 1\n", [2]),
        (HANDOUT["test_examples.py"] + "    seen += [3]\n", [6]),
        ("def mine(seen):\n    seen += [2]\n", [2]),
        ("class TestAll:\n def test_count():\n  seen=[]\n  seen.append(1)\n  seen+=[2]\n", []),
    ],
)
def test_only_what_the_student_wrote_is_charged(text, charged):
    assert lines(text, HANDOUT) == charged
