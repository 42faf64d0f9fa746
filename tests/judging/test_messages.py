"""A message is true of the student's code, however tersely the test is named and written."""

import pytest

from tests.judging.crossing.oracle import Case, files_of, graded, write_exercise

BOX = "class Box:\n    size = 0\ndef fill(box):\n    box.size = 1\n"
PAIR = "class Pair:\n    __repr__ = lambda _: 'Pair()'\n    __eq__ = lambda *_: True\n"
SIGN = "def sign(n):\n    if n < 0:\n        return '-'\n    return '+'\n"
# The right code, a slip, the test's body, and the message.
CASES = {
    "is_odd": (
        "def is_odd(n):\n    return n % 2 == 1\n",
        ("== 1", "< 2"),
        "assert not is_odd(4)",
        'is_odd(4) returned True, and the check "is odd" failed',
    ),
    "greet": (
        "def greet():\n    print('Hi')\n",
        ("Hi", "Ho"),
        "greet()\n    assert 'Hi' in capsys.readouterr().out",
        "greet() returned None and printed 'Ho\\n', and the check \"greet\" failed",
    ),
    "sign": (
        SIGN,
        ("'-'", "'minus'"),
        "assert [sign(-1), sign(1)] == ['-', '+']",
        "sign(-1) returned 'minus', expected '-'",
    ),
    "negate": (
        "def negate(n):\n    return -n\n",
        ("-n", "n"),
        "TestCase().assertEqual((-1, 0), (negate(1), negate(0)))",
        "negate(1) returned 1, expected -1",
    ),
    "fill": (
        BOX,
        ("= 1", "= 2"),
        "fill(box := Box())\n    assert box.size == 1",
        "After box = Box(), fill(box): box.size returned 2, expected 1",
    ),
    "twin": (
        PAIR + "def twin():\n    return Pair()\n",
        ("__eq__", "equals"),
        "wanted = Pair()\n    assert twin() == wanted",
        "twin() returned Pair(), expected Pair(), which looks the same but is not equal",
    ),
    "load": (
        "def load(path):\n    return 1\n",
        ("1", "1 / 0"),
        "assert load(str(tmp_path / 'a.txt')) == 1",
        "load('a.txt') raised ZeroDivisionError: division by zero (load.py, line 2)",
    ),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    suite = "from unittest import TestCase\nfrom work import *\n"
    suite += "def test_{}(capsys, tmp_path):\n    {}\n"
    classes = {"fill": " Box", "twin": " Pair"}
    cases = {
        name: Case(name + classes.get(name, ""), right, slip, suite.format(name, body))
        for name, (right, slip, body, _) in CASES.items()
    }
    exercise = write_exercise(tmp_path_factory.mktemp("kit"), cases)
    return graded(exercise, {"ada": files_of(cases, cases)})[0]["ada"]


@pytest.mark.parametrize("name", CASES)
def test_the_message(results, name):
    assert results[name].message == CASES[name][-1]


def test_of_several_calls_in_one_list_the_wrong_one_is_marked(results):
    assert [finding.line for finding in results["sign"].findings] == [3]
