"""Each kind of suite tells wrong work from right work, after the wrong work has met it."""

import pytest

from tests.judging.crossing.oracle import files_of, graded, write_exercise
from tests.judging.crossing.reach_cases import LISTED, ORDINARY, TABLES
from tests.judging.crossing.state_cases import ANY_STATE, GIVEN, HELPER, HELPERS, RESTORED


def judged(root, cases, way="together"):
    exercise = write_exercise(root, cases, "", HELPER if way == "apart" else HELPERS, GIVEN)
    students = {"wrong": files_of(cases, cases), "right": files_of(cases)}
    results, warnings = graded(exercise, students, way=way)
    assert [each for each in warnings if "suite" in each] == []
    return results


def assert_told_apart(results, name):
    assert results["right"][name].earned, results["right"][name].message
    assert results["wrong"][name].earned is False


@pytest.fixture(scope="module")
def apart(tmp_path_factory):
    return judged(tmp_path_factory.mktemp("kit"), RESTORED | LISTED, "apart")


@pytest.fixture(scope="module")
def together(tmp_path_factory):
    return judged(tmp_path_factory.mktemp("kit"), ANY_STATE | ORDINARY)


@pytest.mark.parametrize("name", RESTORED | LISTED)
def test_a_suite_that_runs_apart_is_collected_once_and_yet_fresh(apart, name):
    assert_told_apart(apart, name)


@pytest.mark.parametrize("name", ANY_STATE | ORDINARY)
def test_any_other_suite_needs_no_key_in_the_rubric(together, name):
    assert_told_apart(together, name)


def test_a_failure_in_unittest_names_the_call_and_both_values(together):
    message = together["wrong"]["constants"].message
    assert message.startswith("minutes_left(10) returned 30, expected 25")


@pytest.mark.slow
def test_a_suite_is_fresh_where_there_is_no_fork(tmp_path, monkeypatch):
    monkeypatch.setenv("AUTOGRADER_WITHOUT", "fork")
    cases = {name: RESTORED[name] for name in ("in_parameter", "in_global", "kept_list")}
    results = judged(tmp_path, cases, "apart")
    for name in cases:
        assert_told_apart(results, name)


@pytest.mark.slow
def test_arrays_and_frames_are_judged(tmp_path):
    pytest.importorskip("pandas")
    results = judged(tmp_path, TABLES)
    for name in TABLES:
        assert_told_apart(results, name)
