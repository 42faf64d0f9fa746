"""Each kind of suite tells wrong work from right work, after the wrong work has met it."""

import pytest

from tests.judging.crossing.oracle import files_of, graded, write_exercise
from tests.judging.crossing.reach_cases import ORDINARY, TABLES
from tests.judging.crossing.state_cases import GIVEN, HELPERS, IMPORTED_AGAIN, RESTORED

COUNTS_IMPORTS = (
    "import sys\nsys.imports = getattr(sys, 'imports', 0) + 1\nassert sys.imports == 1\n"
)


def judged(root, cases, **helpers):
    exercise = write_exercise(root, cases, hidden=HELPERS | helpers, given=GIVEN)
    results, warnings = graded(
        exercise, {"wrong": files_of(cases, cases), "right": files_of(cases)}
    )
    assert [each for each in warnings if "suite" in each] == []
    return results


def assert_told_apart(results, name):
    assert results["right"][name].earned, results["right"][name].message
    assert results["wrong"][name].earned is False


@pytest.fixture(scope="module")
def collected_once(tmp_path_factory):
    once = {"helper.py": HELPERS["helper.py"] + COUNTS_IMPORTS}
    return judged(tmp_path_factory.mktemp("kit"), RESTORED | ORDINARY, **once)


@pytest.fixture(scope="module")
def imported_again(tmp_path_factory):
    return judged(tmp_path_factory.mktemp("kit"), IMPORTED_AGAIN | RESTORED | ORDINARY)


@pytest.mark.parametrize("name", RESTORED | ORDINARY)
def test_a_suite_is_collected_once_and_yet_fresh(collected_once, name):
    assert_told_apart(collected_once, name)


@pytest.mark.parametrize("name", IMPORTED_AGAIN | RESTORED | ORDINARY)
def test_what_cannot_be_put_back_is_imported_again(imported_again, name):
    assert_told_apart(imported_again, name)


def test_a_failure_in_unittest_names_the_call_and_both_values(collected_once):
    message = collected_once["wrong"]["constants"].message
    assert message.startswith("minutes_left(10) returned 30, expected 25")


@pytest.mark.slow
def test_a_suite_is_fresh_where_there_is_no_fork(tmp_path, monkeypatch):
    monkeypatch.setenv("AUTOGRADER_WITHOUT", "fork")
    cases = {name: RESTORED[name] for name in ("in_parameter", "in_module", "kept_list")}
    results = judged(tmp_path, cases)
    for name in cases:
        assert_told_apart(results, name)


@pytest.mark.slow
def test_arrays_and_frames_cross(tmp_path):
    pytest.importorskip("pandas")
    results = judged(tmp_path, TABLES)
    for name in TABLES:
        assert_told_apart(results, name)
