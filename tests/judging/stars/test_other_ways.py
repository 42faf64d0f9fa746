"""The labelled cases keep their stars however the grader happens to run them."""

import os
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import pytest

from autograder.execution import interpreter
from autograder.exercise.mistakes import read_mistakes
from autograder.judging import pool
from tests.judging.stars.test_cases import FILES, files_of
from tests.judging.test_true_feedback import with_mistakes
from tests.kit import KIT, grade_all, lost

pytestmark = pytest.mark.slow
EVERY = 1 if os.environ.get("THOROUGH") else 12
# Plain pytest fails the first too. The second cannot be loaded twice in one folder.
LOST_TOGETHER = {"main_logging", "makes_a_file_that_must_be_new"}
TOGETHER = SimpleNamespace(exercise=lambda name: replace(KIT.exercise(name), runs="together"))


def wrongly_graded(name, kit=KIT):
    spec = FILES[name]
    cases = dict([*spec["cases"].items()][::EVERY])
    work = {student: files_of(spec["base"], case) for student, case in cases.items()}
    return {
        student: [each.message for each in grade.criteria if not each.earned]
        for student, grade in grade_all(work, spec["exercise"], kit=kit).items()
        for label in [cases[student]["lost"]]
        if lost(grade) != set(spec["criteria"] if label == "all" else label)
    }


@pytest.mark.parametrize("name", FILES)
def test_with_a_new_process_for_every_load(name, monkeypatch):
    start = partial(interpreter.start_python, "tests.judging.stars.never_reusing", "main")
    monkeypatch.setattr(pool, "start_python", lambda module, function, scratch: start(scratch))
    assert wrongly_graded(name) == {}


@pytest.mark.parametrize("name", FILES)
def test_together_as_when_a_value_cannot_cross(name):
    assert wrongly_graded(name, TOGETHER).keys() <= LOST_TOGETHER


def test_together_names_known_mistakes_and_writes_given_records_as_code():
    mistakes = read_mistakes(KIT.exercise("dealing"))[::3]
    work = {each.diagnosis.id: with_mistakes("dealing", each) for each in mistakes}
    grades = grade_all(work, "dealing", kit=TOGETHER)
    for mistake, grade in grades.items():
        assert mistake in [each.diagnosis.id for each in grade.criteria if each.diagnosis]
    messages = " ".join(each.message for each in grades["prints_the_container"].criteria)
    assert "format_cards(deque([Card(Face.ACE, Suit.CLUB)])) returned" in messages
