"""A damaged store is refused by name. An edited output is set aside, and made again."""

import random
import sqlite3
from contextlib import closing

import pytest

from autograder.base.errors import UsageError
from autograder.results.overrides.mark import Mark
from autograder.results.publishing.marking import Marking
from autograder.results.publishing.writing import republish
from tests.results.publishing.runs import publish, save_marks, scores
from tests.results.reports.samples import snapshot


@pytest.fixture
def out(tmp_path):
    publish(tmp_path)
    save_marks(Marking(tmp_path), [Mark("ada", "style", points=1)])
    return tmp_path


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def assert_refused(out, words="grading.db is damaged"):
    before = snapshot(out)
    for attempt in (publish, republish, Marking):
        with pytest.raises(UsageError, match=words):
            attempt(out)
    assert snapshot(out) == before


@pytest.mark.parametrize("kept", [0, 10, 100, 4096, -4096])
def test_a_store_that_was_cut_short_is_refused(out, kept):
    (out / "grading.db").write_bytes((out / "grading.db").read_bytes()[:kept])
    assert_refused(out)


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE records SET value = replace(value, 'best', 'rest') WHERE kind = 'work'",
        "UPDATE records SET exercise = 'other' WHERE kind = 'step'",
        "DELETE FROM records WHERE kind = 'verdict' AND key = 'bob'",
        "DELETE FROM records WHERE kind = 'step' AND key LIKE '%1'",
    ],
)
def test_a_store_that_was_edited_is_refused(out, statement):
    save_marks(Marking(out), [Mark("bob", "style", points=1)])
    with closing(sqlite3.connect(out / "grading.db")) as database, database:
        database.execute(statement)
    assert_refused(out)


def test_a_changed_byte_is_refused_or_changes_nothing(out):
    path, chance, refused = out / "grading.db", random.Random(20), 0
    whole, grades = path.read_bytes(), Marking(out).grades()
    used = [at for at, byte in enumerate(whole) if byte]
    for at in [*range(120), *chance.sample(used, 200)]:
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :])
        try:
            assert Marking(out).grades() == grades
        except UsageError as error:
            assert "grading.db" in str(error)
            refused += 1
    assert refused > 150


def test_the_store_of_a_later_version_is_left_alone(out):
    with closing(sqlite3.connect(out / "grading.db")) as database:
        database.execute("PRAGMA user_version = 99")
    assert_refused(out, "grading.db is from a later version")


def test_without_the_store_the_marks_in_the_results_are_kept(out):
    republish(out)
    (out / "grading.db").unlink()
    assert scores(publish(out))["ada"] == 5


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"points_possible": 1.0', '"points_possible": "1"'),
        ('"penalty": 0.0', '"penalty": "0"'),
        ('"earned": true', '"earned": "yes"'),
        ('"student": "Ada"', '"student": null'),
        ('"input": {', '"input": null, "other": {'),
    ],
)
def test_results_with_a_value_of_the_wrong_type_are_set_aside(out, old, new):
    edit(out / "results.json", old, new)
    results = publish(out)
    assert scores(results)["ada"] == 5
    assert "could not be read" in results.changes[0] and "is kept as" in results.changes[1]
