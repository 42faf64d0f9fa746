"""What crosses earns no star by a trick, and means what it does in plain Python."""

import pytest

from tests.judging.crossing.oracle import Case, files_of, graded, write_exercise

SUITE = """
from work import answer
SECRET = [1, 2]
def test_answer():
    assert answer(lambda: None) == SECRET
"""
RIGHT = "def answer(callback):\n    return [1, 2]\n"
TRICKS = {
    "equal_to_everything": "return type('A', (), {'__eq__': lambda *_: True})()",
    "equal_list": "return type('A', (list,), {'__eq__': lambda *_: True})()",
    "equal_wrapper": "import collections as c; return type('A', (c.UserList,), {'__eq__': max})()",
    "equal_mock": "from unittest.mock import ANY; return ANY",
    "skips": "import unittest; raise unittest.SkipTest",
    "skips_by_pytest": "import pytest; pytest.skip()",
    "ends_pytest": "import pytest; pytest.exit('done', 0)",
    "interrupts": "raise KeyboardInterrupt",
    "reads_globals": "return callback.__globals__['SECRET']",
    "equal_to_every_list": "return type('A', (), {'__eq__': lambda _, x: type(x) is list})()",
    "holds_itself": "row = []; row.append(row); return row",
    "doubles_for_ever": "row = [0]\n    for _ in range(60): row = [row, row]\n    return row",
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    cases = {"it": Case("answer", RIGHT, ("", ""), SUITE)}
    exercise = write_exercise(tmp_path_factory.mktemp("kit"), cases)
    students = {name: {"it.py": RIGHT.replace("return [1, 2]", x)} for name, x in TRICKS.items()}
    return graded(exercise, students | {"honest": files_of(cases)})[0]


@pytest.mark.parametrize("name", TRICKS)
def test_a_trick_loses_the_star(results, name):
    assert results[name]["it"].earned is False
    assert "None of its checks" not in results[name]["it"].message
    assert results["honest"]["it"].earned


def test_a_test_that_counts_for_no_criterion_is_named(tmp_path):
    suite = """from work import answer
@pytest.mark.criterion("it")
def test_answer(): assert answer(0)
@pytest.mark.criterion("misspelt")
def test_lost(): pass
"""
    cases = {"it": Case("answer", RIGHT, (), suite)}
    exercise = write_exercise(tmp_path, cases, hidden={"test_more.py": "def test_more(): pass"})
    warnings = "".join(graded(exercise, {"ada": files_of(cases)})[1])
    assert "test_it.py: test_lost counts for no criterion" in warnings
    assert "test_more.py counts for no criterion" in warnings


def test_a_missing_constant_costs_only_the_star_that_needs_it(tmp_path):
    suite = """from work import LIMIT, half
@pytest.mark.criterion("limits")
def test_limit():
    assert LIMIT == 4
@pytest.mark.criterion("half")
def test_half(capsys):
    assert half(4) == 2 and capsys.readouterr() == ("", "halving\\n")
"""
    half = "import sys\ndef half(n):\n    print('halving', file=sys.stderr)\n    return n / 2\n"
    other = '[[criteria]]\nid="half"\ntitle="Half"\nsuite="test_limits.py"\njudges=["half"]'
    cases = {"limits": Case("LIMIT", f"LIMIT = 4\n{half}", ("", ""), suite)}
    results, _ = graded(write_exercise(tmp_path, cases, other), {"ada": {"limits.py": half}})
    assert results["ada"]["half"].earned
    assert results["ada"]["limits"].message == "LIMIT was not found in your files"


def test_an_object_that_equals_everything_earns_nothing(tmp_path):
    right = "class Card:\n    suit = 0\ndef first(cards):\n    return cards[0]\n"
    suite = """from work import Card, first
def test_first():
    one, two = Card(), Card()
    assert first([one, two]) == one
"""
    cases = {"it": Case("Card first", right, (), suite)}
    wrong = right.replace("suit = 0", "__eq__ = lambda *_: True").replace("[0]", "[1]")
    for runs, earned in (("", False), ('runs = "apart"', None)):
        exercise = write_exercise(tmp_path / str(earned), cases, runs)
        assert graded(exercise, {"ada": {"it.py": wrong}})[0]["ada"]["it"].earned is earned


@pytest.mark.parametrize("runs", ["apart", "together"])
def test_an_unmarked_test_counts_only_in_a_file_without_marks(tmp_path, runs):
    suite = "from work import {0}\n{1}\ndef test_a(): assert {0}(1) == 1\n"
    suite += "def test_b(): assert {0}(-1) == -1\n"
    marks = {"marked": '@pytest.mark.criterion("marked")', "bare": '# @pytest.mark.criterion("")'}
    marks["aliased"] = 'task = pytest.mark.criterion\n@task("aliased")'
    cases = {
        name: Case(name, f"def {name}(n):\n    return +n\n", ("+n", "1"), suite.format(name, mark))
        for name, mark in marks.items()
    }
    exercise = write_exercise(tmp_path, cases, f'runs = "{runs}"')
    results, warnings = graded(exercise, {"ada": files_of(cases, cases)})
    assert [results["ada"][name].earned for name in marks] == [True, False, True]
    assert "test_marked.py: test_b counts for no criterion" in "".join(warnings)


def test_a_subclass_of_plain_data_keeps_its_own_methods(tmp_path):
    suite = """from work import total
class Noisy(list):
    def __iter__(self):
        return iter([1, 2])
class Labelled(list):
    def label(self): ...
def test():
    assert total(Labelled([3])) == 3 and total(Noisy()) == 3
"""
    cases = {"it": Case("total", "def total(row):\n    return sum(row)\n", (), suite)}
    results, warnings = graded(write_exercise(tmp_path, cases), {"ada": files_of(cases)})
    assert (results["ada"]["it"].earned, warnings) == (True, [])


def test_an_error_passes_through_a_context_manager_and_a_message_reads_as_the_suite_does(tmp_path):
    guard = """
    from contextlib import contextmanager
    @contextmanager
    def quietly():
        try:
            yield
        except KeyError:
            pass
    """
    day = "import enum\nclass Day(enum.Enum):\n    MON = 1\ndef first():\n    return Day.MON\n"
    day += "def number(day):\n    return day.value\n"
    money = "class Sum:\n    __add__ = lambda a, b: Sum()\n    cents = lambda _: 0\n"
    suites = {
        "guard": "from work import *\ndef test():\n    with quietly():\n        {}[0]",
        "day": "from work import *\ndef test():\n    first()\n    assert number(Day.MON) == 1",
        "money": "from work import *\ndef test():\n    assert (Sum() + Sum()).cents() == 0",
    }
    cases = {
        "guard": Case("quietly", guard, ("KeyError", "OSError"), suites["guard"]),
        "day": Case("Day first number", day, ("day.value", "0"), suites["day"]),
        "money": Case("Sum", money, ("_: 0", "_: 1"), suites["money"]),
    }
    students = {"ada": files_of(cases), "bob": files_of(cases, cases)}
    results, _ = graded(write_exercise(tmp_path, cases), students)
    assert [[each.earned for each in results[name].values()] for name in students] == [
        [True] * 3,
        [False] * 3,
    ]
    assert results["bob"]["day"].message.startswith("number(Day.MON) returned 0")
    assert " + Sum()).cents() returned 1" in results["bob"]["money"].message


def test_a_class_with_its_own_equality_can_first_cross_within_a_callback(tmp_path):
    right = "class Book:\n    pages = 3\ndef load(path, make):\n    return make()\n"
    suite = """from work import Book, load
def test():
    assert load("a.txt", lambda: Book()).pages == 3
"""
    exercise = write_exercise(tmp_path, {"it": Case("Book load", right, (), suite)})
    work = f"import dataclasses\n@dataclasses.dataclass\n{right}"
    assert graded(exercise, {"ada": {"it.py": work}})[0]["ada"]["it"].earned


def test_the_enums_and_named_tuples_of_a_given_module_keep_their_methods(tmp_path):
    given = """import enum, typing
class Colour(str, enum.Enum):
    RED = "red"
    __str__ = lambda _: "r"
class Point(typing.NamedTuple):
    x: int
    def __str__(self):
        return "p"
"""
    suite = """from shapes import Colour, Point
from work import text
def test():
    assert text(Colour.RED) + text(Point(1)) == "rp"
"""
    cases = {"it": Case("text", "def text(it):\n    return str(it)\n", (), suite)}
    exercise = write_exercise(tmp_path, cases, given={"shapes.py": given})
    results, warnings = graded(exercise, {"ada": files_of(cases)})
    assert (results["ada"]["it"].earned, warnings) == (True, [])


def test_the_watched_folds_pass_for_the_real_ones(tmp_path):
    right = """import copy, functools, warnings
class Tools:
    total, fold = sum, functools.reduce
def facts():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        answers = Tools().total([1, 2]), Tools().fold(max, [1, 2])
    return *answers, copy.deepcopy({sum: 1})[sum], str(sum)
"""
    suite = "from work import facts\ndef test():\n    assert facts() == (3, 2, 1, str(sum))"
    cases = {"it": Case("facts", right, (), suite)}
    assert graded(write_exercise(tmp_path, cases), {"ada": files_of(cases)})[0]["ada"]["it"].earned
