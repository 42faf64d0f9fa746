from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from autograder.base.records import Grade, Outcome
from autograder.delivery.selfcheck.first_example import example_lines
from autograder.delivery.selfcheck.progress import State, progress_of
from autograder.delivery.selfcheck.screen import progress_lines
from autograder.judging.stars import result_for
from tests.delivery.handout.student import exercise

GAME = exercise("twenty_one")
ANY_OUTCOMES = st.dictionaries(
    st.sampled_from([each.id for each in GAME.criteria]), st.sampled_from(Outcome)
)


def progress(message="", **outcomes):
    results = (result_for(c, outcomes.get(c.id, Outcome.PASSED), message) for c in GAME.criteria)
    return progress_of(GAME, Grade("you", "you", GAME.name, tuple(results)))


def by_id(found):
    return {each.criterion.id: each for each in found.statuses}


def test_a_failure_waits_on_the_first_cause_and_not_on_what_lies_between():
    found = progress(task1=Outcome.FAILED, task2c=Outcome.FAILED, task2e=Outcome.CRASHED)
    assert by_id(found)["task1"].state is State.LOST
    assert by_id(found)["task2d"].state is State.EARNED
    assert by_id(found)["task2e"].state is State.WAITING
    assert [each.id for each in by_id(found)["task2e"].waiting_on] == ["task1"]
    assert found.next_up.criterion.id == "task1"


def test_own_tests_that_fall_short_are_provisional_and_not_lost():
    found = progress(has_tests=Outcome.FAILED)
    assert by_id(found)["has_tests"].state is State.PROVISIONAL
    assert not found.is_done


def test_a_task_without_an_example_is_not_checked_and_holds_nothing_up():
    text = GAME.examples.text.replace('"task1"', '"task2a"')
    game = replace(GAME, examples=replace(GAME.examples, text=text), rules="")
    for outcome in (Outcome.PASSED, Outcome.GRADER_ERROR):
        outcomes = {"task1": outcome, "task2c": Outcome.FAILED}
        results = (result_for(c, outcomes.get(c.id, Outcome.PASSED)) for c in game.criteria)
        found = progress_of(game, Grade("you", "you", game.name, tuple(results)))
        assert by_id(found)["task1"].state is State.NOT_CHECKED
        assert found.next_up.criterion.id == "task2c" and found.next_up.state is State.LOST
        (row,) = (e.text for e in progress_lines(game, found, "*-") if "Task 1 " in e.text)
        assert row.startswith("-") and row.endswith("(not checked)")


def test_the_stars_of_one_task_stand_together():
    tasks = [each.criterion.task for each in progress().statuses]
    assert tasks == sorted(tasks)


def test_the_example_is_about_the_function_that_is_missing():
    found = progress("sum_of is not written yet", task1=Outcome.NOT_STARTED)
    assert "assert sum_of(" in example_lines(GAME, found.next_up)[1]


@given(ANY_OUTCOMES)
def test_done_means_every_required_star_and_otherwise_something_is_next(outcomes):
    found = progress(**outcomes)
    still_open = {key for key, outcome in outcomes.items() if outcome is not Outcome.PASSED}
    assert found.is_done == (still_open <= {"bonus"})
    assert found.next_up.criterion.id in still_open if still_open else found.next_up is None
    page = "\n".join(line.text for line in progress_lines(GAME, found, "*-"))
    assert ("Everything looks done" in page) == found.is_done


@given(ANY_OUTCOMES)
def test_nothing_is_lost_on_top_of_a_failure(outcomes):
    statuses = by_id(progress(**outcomes))
    for each in statuses.values():
        if each.state is State.LOST:
            assert all(statuses[c.id].looks_earned for c in GAME.prerequisites(each.criterion))
