"""A try with stand-ins may take over a process, and must find nothing of the try before in it."""

import pytest

from tests.judging.crossing.oracle import Case, files_of, graded, with_more_rubric, write_exercise

IMPORTS = "import random\nimport table\n"
FIRST = IMPORTS + "def first():\n    return 1\n"
SECOND = """from one import first
import table
def second():
    return first() + len(table.ROWS)
"""
SUITE = """
from random import Random
from work import second, surroundings
def test():
    assert second() == 1
    draw, precision, files = surroundings()
    assert (draw != Random(1).random(), precision, files) == (True, 28, [])
"""
PLAIN = "import random\ndef surroundings():\n    return random.random(), 28, []\n"
CURIOUS = """import decimal, os, random
def surroundings():
    return random.random(), decimal.getcontext().prec, os.listdir()
"""
LEFT_BEHIND = {
    "in a given module": (PLAIN, "table.note(1)"),
    "a seed": (PLAIN, "random.seed(1)"),
    "in a library": (CURIOUS, "import decimal; decimal.setcontext(decimal.Context(3))"),
    "a file": (CURIOUS, "import pathlib; pathlib.Path('left').write_text('')"),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    root = tmp_path_factory.mktemp("kit")
    cases = {
        "one": Case("first", FIRST, (), "from work import first\ndef test(): assert first() == 1"),
        "two": Case("second surroundings", SECOND + CURIOUS, (), SUITE),
    }
    given = {"table.py": "ROWS = []\ndef note(row):\n    ROWS.append(row)\n"}
    exercise = with_more_rubric(write_exercise(root, cases, given=given), 'builds_on = ["one"]')
    students = {
        name: files_of(cases)
        | {"one.py": f"{IMPORTS}def first():\n    {line}\n    return 5\n", "two.py": SECOND + rest}
        for name, (rest, line) in LEFT_BEHIND.items()
    }
    return graded(exercise, students)[0]


@pytest.mark.parametrize("name", LEFT_BEHIND)
def test_what_a_wrong_task_leaves_behind_costs_no_other_star(results, name):
    assert [(each.earned, each.stand_ins) for each in results[name].values()] == [
        (False, ()),
        (True, ("one",)),
    ]


def test_an_object_of_the_try_before_says_no_goodbye_in_a_later_call(tmp_path):
    pet = "class Pet:\n    legs = 4\n"
    count = """from one import Pet
def legs(pet):
    return len([[] for _ in range(pet.legs // 4 * 500_000)]) and pet.legs
"""
    suite = """from one import Pet
from two import legs
def test(capsys):
    assert (legs(Pet()), capsys.readouterr().out) == (4, "")
"""
    cases = {
        "one": Case("Pet", pet, (), "from work import Pet\ndef test(): assert Pet().legs == 4"),
        "two": Case("legs", count, (), suite),
    }
    exercise = with_more_rubric(write_exercise(tmp_path, cases), 'builds_on = ["one"]')
    wrong = "class Pet:\n    legs = 3\n    def __del__(self):\n        print('Bye')\n"
    students = {"ada": files_of(cases) | {"one.py": wrong}}
    results, _ = graded(exercise, students)
    assert [each.earned for each in results["ada"].values()] == [False, True]
