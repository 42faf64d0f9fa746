"""The labelled cases of tests/judging/stars, in ten even parts: `-k part0` takes the first."""

from contextlib import ExitStack
from functools import cache

import pytest

from autograder.base.records import SourceFile, Submission
from autograder.judging.pool import Pool
from tests.judging.stars.test_cases import CASES, FILES, files_of
from tests.kit import KIT, lost

PARTS = [
    pytest.param(name, student, id=f"part{part}-{name}-{student}")
    for part in range(10)
    for name, student in (case.values for case in CASES[part::10])
]


@pytest.fixture(scope="module")
def pool_for():
    with ExitStack() as pools:
        yield cache(lambda exercise: pools.enter_context(Pool(KIT.exercise(exercise), 1)))


@pytest.mark.parametrize(("name", "student"), PARTS)
def test_a_case_gets_the_stars_of_its_label(pool_for, name, student):
    spec = FILES[name]
    case = spec["cases"][student]
    files = tuple(SourceFile(*each) for each in files_of(spec["base"], case).items())
    ((_, grade),) = pool_for(spec["exercise"]).grade([Submission(student, student, files)])
    messages = [result.message for result in grade.criteria if not result.earned]
    assert lost(grade) == set(spec["criteria"] if case["lost"] == "all" else case["lost"]), messages
    assert grade.status == "graded"
