"""The self-check is never harsher than `grade`, which loses exactly a mistake's `lost`."""

from dataclasses import replace

import pytest

from autograder.base.records import Submission
from autograder.delivery.selfcheck.standing import State, progress_of
from autograder.exercise.mistakes import read_mistakes, read_reference
from autograder.judging.pool import Pool
from tests.delivery.handout.student import NAMES, exercise


@pytest.mark.parametrize("name", NAMES)
def test_what_the_check_marks_as_lost_is_lost(name):
    reference = read_reference(exercise(name))
    mistakes = {each.diagnosis.id: each for each in read_mistakes(exercise(name))}
    works = [Submission(key, key, each.apply(reference)) for key, each in mistakes.items()]
    handed_out = replace(exercise(name), solutions=None)
    with Pool(handed_out, 2) as pool:
        marked = {
            (grade.id, each.criterion.id)
            for _, grade in pool.grade(works)
            for each in progress_of(handed_out, grade).standings
            if each.state in (State.LOST, State.NOT_STARTED, State.NOT_JUDGED)
        }
    assert marked
    assert marked <= {(key, star) for key, each in mistakes.items() for star in each.lost}
