from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.base.records import Finding, Grade, Outcome
from autograder.delivery.gradescope.bundle_settings import BundleSettings
from autograder.delivery.gradescope.results import results_json, unjudged_json
from autograder.delivery.selfcheck.progress import progress_of
from autograder.exercise.model import VISIBILITIES
from autograder.judging.stars import result_for
from tests.delivery.gradescope.spec import checked, failed, is_unjudged, scored
from tests.kit import KIT

EXERCISE = KIT.exercise("twenty_one")
IDS = [criterion.id for criterion in EXERCISE.criteria]


def graded(message="", **outcomes):
    criteria = tuple(
        result_for(each, outcomes.get(each.id, Outcome.PASSED), message * (each.id in outcomes))
        for each in EXERCISE.criteria
    )
    return Grade("ada", "ada", EXERCISE.name, criteria)


def results_of(grade, **settings):
    return checked(results_json(grade, EXERCISE, BundleSettings(EXERCISE.name, **settings)))


@given(
    st.dictionaries(st.sampled_from(IDS), st.sampled_from(Outcome)),
    st.floats(0, 100),
    st.text(st.characters(exclude_categories=())),
)
def test_any_grade_gives_one_test_per_star_and_the_sum_of_its_stars(outcomes, worth, message):
    grade = replace(graded(message, **outcomes), notes=(Finding(message),))
    results = results_of(grade, bonus_worth=worth, visibility="visible")
    assert [test["tags"] for test in results["tests"]] == [[each] for each in IDS]
    assert failed(results) == {each.id for each in grade.criteria if each.earned is False}
    earned = [worth if each.is_bonus else 1 for each in grade.criteria if each.earned]
    assert results["score"] == pytest.approx(sum(earned), abs=1e-6)
    for output in (results["output"], *(test["output"] for test in results["tests"])):
        assert not set(output) & set("\0\x1b\r\u202e")
        output.encode()


def test_the_bonus_is_extra_credit():
    results = results_of(graded(), bonus_worth=0.5)
    assert results["score"] == 10.5
    assert sum(test["max_score"] for test in results["tests"]) == 10
    assert results_of(graded())["score"] == 10


def test_a_grader_error_is_no_failed_test_and_keeps_its_details_from_students():
    grade = replace(graded("assert secret", task1=Outcome.GRADER_ERROR), problem="assert secret")
    results = results_of(grade)
    assert "NEEDS ATTENTION" in results["output"] and "secret" not in str(results)
    assert not {"score", "status"} & set(results["tests"][0])
    assert results["score"] == 9


@pytest.mark.parametrize("visibility", VISIBILITIES[1:])
def test_delayed_results_give_no_star_away(visibility):
    results = results_of(graded("wrong", task1=Outcome.FAILED), visibility=visibility)
    assert {each["visibility"] for each in results["tests"]} == {visibility}
    assert results["output"] == ""


def test_by_default_only_the_examples_show_before_grades_are_published():
    hidden = graded("max_of([-2, -1]) is secret", task1=Outcome.FAILED)
    hidden = replace(hidden, notes=(Finding("A secret note"),))
    examples = progress_of(EXERCISE, graded("parse('A') returned 1", task2a=Outcome.FAILED))
    results = checked(results_json(hidden, EXERCISE, BundleSettings(EXERCISE.name), "", examples))
    assert {test["visibility"] for test in scored(results)} == {"after_published"}
    at_once = [test for test in results["tests"] if test["visibility"] == "visible"]
    assert [test["output"] for test in at_once if test["status"] == "failed"] == [
        "parse('A') returned 1"
    ]
    assert "secret" not in str([at_once, results["output"]]) and results["score"] == 9


def test_a_student_learns_at_once_that_nothing_was_graded():
    settings = BundleSettings(EXERCISE.name, "after_due_date")
    results = checked(unjudged_json(EXERCISE, settings, "There is only a PDF."))
    (shown,) = (test for test in results["tests"] if test["visibility"] == "visible")
    assert "There is only a PDF." in shown["output"]
    assert is_unjudged(results)
