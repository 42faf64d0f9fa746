"""An output folder that was edited by hand gives a message or a new run, and keeps its marks."""

import sqlite3
from contextlib import closing

import pytest

from autograder.base.errors import UsageError
from autograder.results.overrides.mark import Mark
from autograder.results.publishing.marking import Marking
from autograder.results.publishing.publisher import republish
from autograder.results.publishing.saved_answers import read_answers
from tests.results.publishing.runs import publish, scores


@pytest.fixture
def out(tmp_path):
    publish(tmp_path)
    Marking(tmp_path).save([Mark("ada", "style", points=1)])
    return tmp_path


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("verdicts.json", '"earned": true', '"earned": false'),
        ("run.json", '"task1"', '"other"'),
        ("work.jsonl", "best", "worst"),
    ],
)
def test_a_stored_run_that_was_changed_gives_no_grades(out, name, old, new):
    edit(out / ".autograder/run" / name, old, new)
    with pytest.raises(UsageError, match="is damaged: grade everyone again"):
        republish(out)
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


def test_a_damaged_mark_or_answer_is_named(out):
    with closing(sqlite3.connect(out / "marks.db")) as database, database:
        database.execute("UPDATE marks SET mark = '{'")
    with pytest.raises(UsageError, match="holds a damaged mark"):
        publish(out)
    answer = '{"exercise": "", "path": [], "question": "", "answer": {"action": "ignore"}}'
    (out / "review-answers.json").write_text(f"[{answer}]")
    with pytest.raises(UsageError, match="Cannot read the answers"):
        read_answers(out)
