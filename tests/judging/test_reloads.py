"""A suite that has the code loaded again must find it as a new load would leave it."""

import pytest

from tests.judging.crossing.oracle import HAS_TESTS, Case, graded, with_more_rubric, write_exercise

pytestmark = pytest.mark.slow

RIGHT = "def base():\n    return 0\ndef total():\n    return base() + 1\n"
SUITE = """
from autograder.testing import replaced
from work import base, total
def test():
    assert total() == 1
    with replaced(base, lambda: 10):
        assert total() == 11
    assert total() == 1
"""
COUNTER = "COUNT = [0]\ndef count():\n    COUNT[0] += 1\n    return COUNT[0]\n"
BASE = "def base():\n    return 0\ndef total():\n"


def earned(folder, code, suite=SUITE, right=RIGHT, given=None):
    exercise = write_exercise(folder, {"one": Case("base total", right, (), suite)}, given=given)
    return graded(exercise, {"ada": {"one.py": code}})[0]["ada"]["one"].earned


@pytest.mark.parametrize(
    "rest",
    [
        "    global n\n    n += 1\n    return base() + n\nn = 0",
        "    return base() + next(numbers)\nnumbers = iter([1, 2])",
    ],
)
def test_state_is_gone_after_another_load(tmp_path, rest):
    assert earned(tmp_path, BASE + rest)


def test_a_large_table_has_the_memory_to_itself(tmp_path):
    code = f"{BASE}    return LARGE[0]\nLARGE = [1] * 40_000_000"
    assert earned(tmp_path, code, "from work import total\ndef test(): assert total() == 1")


def test_a_load_sees_a_given_module_as_it_is_now(tmp_path):
    code = f"from counter import count\nFIRST = count()\n{BASE}    return base() + count() - FIRST"
    assert earned(tmp_path, code, given={"counter.py": COUNTER})


def test_a_stray_prompt_takes_no_answer_that_is_meant_for_a_function(tmp_path):
    right = f"{BASE}    return base() + int(input())\n"
    typing = "def test(monkeypatch):\n    lines = iter('111')\n"
    typing += "    monkeypatch.setattr('builtins.input', lambda *_: next(lines))\n"
    assert earned(tmp_path, f"{right}input('Enter')", SUITE.replace("def test():\n", typing), right)


@pytest.mark.parametrize("start", ["", "import mmap\n"], ids=["apart", "together"])
def test_the_import_function_finds_the_student_s_module(tmp_path, start):
    suite = f"{start}from work import total\ndef test(): assert total() == 1"
    exercise = write_exercise(tmp_path, {"one": Case("base total", RIGHT, (), suite)})
    work = {"one.py": f"{BASE}    return __import__('my' + 'own').N\n", "My_Own.py": "N = 1\n"}
    assert graded(exercise, {"ada": work})[0]["ada"]["one"].earned


@pytest.mark.parametrize("ending", ["pytest.fail('Too soon')", "pytest.exit('Too soon')"])
def test_a_callback_that_ends_the_test_costs_only_the_star(tmp_path, ending):
    suite = f"from work import total\ndef test(): assert total(lambda: {ending}) == 1"
    right = "def base(): pass\ndef total(later):\n    return 1\n"
    assert earned(tmp_path, right.replace("return", "later(); return"), suite, right) is False


SEEDED = "import random\ndef seeded():\n    random.seed(1)\nSEEDED = seeded()\n"
IN_A_FILE = """from pathlib import Path
def count():
    Path(str(len(list(Path().iterdir())))).write_text("")
    return len(list(Path().iterdir()))
"""
FIRST_ONLY = {
    "a given module": ("from counter import count\n", "count()", {"counter.py": COUNTER}),
    "a file": (IN_A_FILE, "count()", {}),
    "a library": ("import sys\n", "vars(sys).setdefault('n', [1]).pop()", {}),
    "tmp_path": ("import random\n", "int(tmp_path.is_dir())", {}),
    "a seed": (SEEDED, "int(random.random() == random.Random(1).random())", {}),
}


@pytest.mark.parametrize("prompt", ["", "input('Enter')"])
@pytest.mark.parametrize("name", FIRST_ONLY)
def test_own_tests_that_pass_in_a_new_process_earn_their_star(tmp_path, name, prompt):
    top, one, given = FIRST_ONLY[name]
    cases = {"one": Case("base total", RIGHT, (), SUITE)}
    exercise = with_more_rubric(write_exercise(tmp_path, cases, given=given), HAS_TESTS)
    fixture = "tmp_path" if "tmp_path" in one else ""
    tests = f"from one import total\n{top}def test_it({fixture}): assert total() == {one}\n"
    results, _ = graded(exercise, {"ada": {"one.py": RIGHT + prompt, "test_mine.py": tests}})
    assert results["ada"]["tests"].earned
