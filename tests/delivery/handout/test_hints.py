from dataclasses import replace

import pytest

from autograder.base.errors import UsageError
from autograder.delivery.selfcheck.hints import criteria_named, next_hints
from tests.delivery.handout.student import NAMES, exercise

GAME = exercise("twenty_one")
TASK = replace(GAME.criteria[0], hints=("gentle", "more", "most"))


def ask(record, criterion=TASK):
    page = " ".join(line.text for line in next_hints([criterion], record))
    return [hint for hint in TASK.hints if hint in page], page


@pytest.mark.parametrize(
    ("asked", "ids"),
    [
        ("2C", ["task2c", "currying"]),
        ("Task 2c", ["task2c", "currying"]),
        ("task2c", ["task2c"]),
        ("Currying", ["currying"]),
        ("3", ["no_reassignment"]),
        ("parse_all", ["task2a"]),
    ],
)
def test_a_task_is_found_however_it_is_typed(asked, ids):
    assert [each.id for each in criteria_named(GAME, asked)] == ids


@pytest.mark.parametrize("name", NAMES)
def test_every_task_and_criterion_can_be_asked_for(name):
    for each in exercise(name).criteria:
        assert each in criteria_named(exercise(name), each.task)
        assert criteria_named(exercise(name), each.id) == [each]


@pytest.mark.parametrize("asked", ["9", "task", ".*", "("])
def test_an_unknown_task_gets_the_list(asked):
    with pytest.raises(UsageError, match="choose 1, 2A"):
        criteria_named(GAME, asked)


def test_each_ask_gives_one_more_hint_until_the_last(tmp_path):
    asks = [ask(tmp_path / "seen") for _ in range(4)]
    assert [len(shown) for shown, _ in asks] == [1, 2, 3, 3]
    assert ["Ask again" in page for _, page in asks] == [True, True, False, False]


@pytest.mark.parametrize("damage", ["", "[1]", '{"task1": null}', '{"task1": "x"}'])
def test_a_damaged_count_starts_again(tmp_path, damage):
    (tmp_path / "seen").write_text(damage)
    assert ask(tmp_path / "seen")[0] == ["gentle"]


def test_where_no_count_can_be_kept_all_hints_are_shown(tmp_path):
    assert ask(tmp_path / "no such folder" / "seen")[0] == list(TASK.hints)


def test_a_task_without_hints_says_so(tmp_path):
    assert "no hints" in ask(tmp_path / "seen", replace(TASK, hints=()))[1]
