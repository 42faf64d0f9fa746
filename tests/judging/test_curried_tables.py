"""`check_all(..., curried=True)` asks for a new function for each case."""

import pytest

from tests.judging.crossing.oracle import Case, graded, write_exercise

RIGHT = "def adder(n):\n    return lambda m: n + m\n"
SUITE = """
from functools import partial
from work import adder
from autograder.testing import check_all, table
def test():
    check_all(partial(adder, 10), table(range(30), lambda m: 10 + m), curried=True)
"""
STUDENTS = {
    "right once": "def adder(n):\n    left = [n]\n    return lambda m: left.pop() + m\n",
    "wrong late": "def adder(n):\n    return lambda m: n + min(m, 19)\n",
    "named": "def adder(n):\n    return add\ndef add(m):\n    return 10 + min(m, 19)\n",
    "stops later": "import os\ndef adder(n):\n"
    "    return lambda m: n + min(m, 19) if m < 21 else os._exit(0)\n",
}


@pytest.mark.parametrize("runs", ["apart", "together"])
def test_each_case_meets_a_function_that_was_just_made(tmp_path, runs):
    exercise = write_exercise(
        tmp_path, {"one": Case("adder", RIGHT, (), SUITE)}, f'runs = "{runs}"'
    )
    results, warnings = graded(exercise, {name: {"one.py": e} for name, e in STUDENTS.items()})
    assert [results[name]["one"].earned for name in STUDENTS] == [True, False, False, False]
    for name in ("wrong late", "named", "stops later"):
        assert results[name]["one"].message == "adder(10)(20) returned 29, expected 30"
    assert not warnings
