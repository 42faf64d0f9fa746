"""Suites of bare functions are run without pytest, and get the verdicts that it would give."""

import sys

import pytest

from autograder.exercise.kit import Kit
from autograder.judging.apart.plain_suites import are_plain
from tests.judging.crossing.oracle import Case, files_of, graded, with_more_rubric, write_exercise

RIGHT = "def double(n):\n    return 2 * n\n"
PLAIN = "from work import double\ndef test_one(): assert double(1) == 2\n"
FAILS = "assert double(2) == 4"
NEEDS_PYTEST = {
    "fixture": f"def test_two(capsys): {FAILS}",
    "parameters": "@pytest.mark.parametrize('n', [2])\ndef test_two(n): assert double(n) == 4",
    "in_a_class": f"class TestIt:\n def test_two(self): {FAILS}",
    "approx": "def test_two(): assert double(2) == pytest.approx(4)",
    "set_up": f"def setup_function(): {FAILS}",
    "assigned": f"def check(): {FAILS}\ntest_two = check",
    "in_a_branch": f"if True:\n def test_two(): {FAILS}",
    "in_a_loop": f"def check(): {FAILS}\nfor test_two in [check]: pass",
    "by_its_name": f"def check(): {FAILS}\nglobals().update(test_two=check)",
    "declared": f"def check(): {FAILS}\ncheck.__test__ = True",
    "aliased": "import pytest as p\ndef test_two(): assert double(2) == p.approx(4)",
}


def case(more):
    return Case("double", RIGHT, ("2 * n", "n + 1"), PLAIN + more)


def test_only_the_first_shipped_exercise_does_without_pytest():
    assert [each.name for each in Kit.at(None).exercises() if are_plain(each)] == ["twenty_one"]


@pytest.mark.parametrize("more", [*NEEDS_PYTEST.values(), "def test_two(:"])
def test_anything_that_pytest_acts_on_is_left_to_it(tmp_path, more):
    assert not are_plain(write_exercise(tmp_path, {"one": case(more)}))


def test_a_conftest_or_a_helper_may_ask_for_pytest(tmp_path):
    plain, helped = {"one": case("")}, {"one": case("import helper")}
    assert are_plain(write_exercise(tmp_path / "a", plain))
    assert not are_plain(write_exercise(tmp_path / "b", plain, hidden={"conftest.py": ""}))
    assert not are_plain(write_exercise(tmp_path / "c", helped, hidden={"helper.py": ""}))
    assert not are_plain(write_exercise(tmp_path / "d", plain, 'runs = "together"'))


def test_the_results_are_the_same_with_pytest(tmp_path):
    cases = {"one": case(f"def test_two(): {FAILS}, 'Not doubled'\ndef test_one(): double(3)")}
    students = {"right": files_of(cases), "wrong": files_of(cases, ["one"]), "none": {"a.py": ""}}
    without, with_pytest = (
        graded(write_exercise(tmp_path / name, cases, hidden=hidden), students)
        for name, hidden in (("a", {}), ("b", {"conftest.py": ""}))
    )
    assert without == with_pytest
    assert [without[0][name]["one"].earned for name in students] == [True, False, False]


def test_a_forbidden_module_is_not_blamed_for_another_modules_name(tmp_path):
    rule = 'forbid = ["import decimal"]'
    exercise = with_more_rubric(write_exercise(tmp_path, {"one": case("")}), rule)
    code = "from decimal import *\nfrom statistics import *\n" + RIGHT.replace("* n", "* mean([n])")
    assert graded(exercise, {"ada": {"one.py": code}})[0]["ada"]["one"].earned


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="This Python has itertools.batched")
@pytest.mark.parametrize("other", ["decimal", "fractions"])
def test_a_newer_name_is_recognised_among_several_star_imports(tmp_path, other):
    code = f"from {other} import *\nfrom itertools import *\n"
    code += RIGHT.replace("2 * n", "sum(*batched([n, n], 2))")
    results, _ = graded(write_exercise(tmp_path, {"one": case("")}), {"ada": {"one.py": code}})
    assert "itertools.batched is newer" in results["ada"]["one"].message
