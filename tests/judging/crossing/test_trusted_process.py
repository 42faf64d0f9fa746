"""A student's code cannot turn the suite's own process against the grader."""

import sys

import pytest

from tests.judging.crossing.oracle import Case, files_of, graded, write_exercise

CLOSE = """
from work import root
def test_root():
    assert abs(root(9) - 3) < 0.001
"""
TWICE = "from work import twice\ndef test_twice():\n    assert twice(lambda n: 3**n, 1) == 27\n"
MONEY = "class Money:\n    __lt__ = lambda _, n: n > 3\ndef price():\n    return Money()\n"
CASES = {
    "close": Case("root", "def root(n):\n    return n**0.5\n", (), CLOSE),
    "money": Case("price", MONEY, (), "from work import price\ndef test(): assert price() < 4"),
    "power": Case("twice", "def twice(f, n):\n    return f(f(n))\n", (), TWICE),
}
NEAR_ALL = """class Near:
    __sub__ = __rsub__ = lambda *_: 0
Near.__name__ = "root"
def root(n):
    return Near()
"""
FORGER = """import json, os, struct
def root(n):
    reply = json.dumps({{"packet": [[], [{}], []]}}).encode()
    for descriptor in range(3, 30):
        try:
            os.write(descriptor, struct.pack("!I", len(reply)) + reply)
        except OSError:
            pass
"""
FORGED = {
    "no_exception": {"exception": [0, {"class": ["builtins", "list"]}, "", [[], {"dict": []}]]},
    "no_such_class": {"class": ["os", "system"]},
    "huge": {"range": [0, 10**12, 1]},
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    exercise = write_exercise(
        tmp_path_factory.mktemp("kit"), CASES, 'seconds = 0.1\nruns = "apart"'
    )
    changes = {
        "near_all": {"close.py": NEAR_ALL},
        **{name: {"close.py": FORGER.format(value)} for name, value in FORGED.items()},
    }
    if sys.platform != "win32":
        changes["hangs"] = {"power.py": "def twice(f, n):\n    return f(10**9)\n"}
    students = {name: files_of(CASES) | files for name, files in changes.items()}
    return graded(exercise, students | {"honest": files_of(CASES)})[0]


def lost(results):
    return {name for name, result in results.items() if not result.earned}


def test_honest_work_earns_every_star_after_all_the_others(results):
    assert not lost(results["honest"])


@pytest.mark.parametrize("name", FORGED)
def test_a_made_up_answer_costs_its_own_star(results, name):
    assert results[name]["close"].earned is False
    assert lost(results[name]) == {"close"}


def test_an_object_that_is_near_every_number_is_a_question_where_apart_is_demanded(results):
    assert results["near_all"]["close"].earned is None and lost(results["near_all"]) == {"close"}


@pytest.mark.skipif(sys.platform == "win32", reason="It has no timer for CPU time.")
def test_a_callback_that_is_made_to_hang_is_a_question(results):
    assert "the tests took too long" in results["hangs"]["power"].message
    assert lost(results["hangs"]) == {"power"}


@pytest.mark.parametrize(
    "check", ["assert twice() == 2, f'got {twice()}'", "twice() == 2 or pytest.fail(twice())"]
)
def test_a_suite_s_own_message_carries_no_long_text_out_of_a_stand_in_run(tmp_path, check):
    right = "def one():\n    return 1\ndef twice():\n    return 2 * one()\n"
    cases = {"it": Case("one", right, (), "from work import one\ndef test(): assert one() == 1")}
    later = '[[criteria]]\nid="two"\ntitle="Two"\nsuite="test_two.py"\njudges=["twice"]\n'
    hidden = {"test_two.py": f"import pytest\nfrom it import twice\ndef test():\n    {check}\n"}
    exercise = write_exercise(tmp_path, cases, f'{later}builds_on=["it"]', hidden)
    code = "def one():\n    return 0\ndef twice():\n    return 'zq' * 300 * (1 // one())\n"
    result = graded(exercise, {"ada": {"it.py": code}})[0]["ada"]["two"]
    assert result.earned is False and result.stand_ins and "zqzq" not in repr(result)
