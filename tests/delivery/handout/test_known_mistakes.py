"""The self-check agrees with `grade`, which loses exactly a known mistake's `lost`."""

from dataclasses import replace

import pytest

from autograder.base.records import Submission
from autograder.delivery.selfcheck.checking import check_work
from autograder.delivery.selfcheck.progress import State
from autograder.exercise.mistakes import read_mistakes, read_reference
from autograder.judging.pool import Pool
from tests.delivery.handout.student import NAMES, exercise


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_what_the_check_marks_as_lost_is_lost_and_what_is_lost_does_not_look_earned(name):
    reference = read_reference(exercise(name))
    handed_out = replace(exercise(name), solutions=None)
    with Pool(handed_out, 1) as pool:
        for mistake in read_mistakes(exercise(name)):
            work = Submission("you", "you", mistake.apply(reference))
            statuses = check_work(pool.grade_one, handed_out, work).statuses
            still_open = {e.criterion.id: e.state for e in statuses if not e.looks_earned}
            unsure = (State.WAITING, State.PROVISIONAL)
            marked = {star for star, state in still_open.items() if state not in unsure}
            assert marked <= set(mistake.lost) <= set(still_open), mistake.diagnosis.id
