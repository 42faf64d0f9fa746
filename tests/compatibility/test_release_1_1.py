"""A results folder of version 1.1.0 must open whole. Never regenerate `release_1_1/course.zip`.

It holds a kit, a class, emailed work, the instructor's files and `grades/`, all once in `/course`.
The folder has marks, an undone mark, comments, a waiting conflict, two answers and two updates.
"""

import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import autograder
from autograder.base.errors import UsageError
from autograder.base.ledger import digest_of
from autograder.cli import main
from autograder.judging.stars import ungraded
from autograder.results.overrides.mark import Mark
from autograder.results.publishing.marking import Marking
from autograder.results.publishing.writing import republish
from autograder.results.store.decisions import Imported, SavedAnswer
from tests.folders import contents
from tests.results.publishing.runs import without_workers

FROZEN = Path(__file__).parent / "release_1_1/course.zip"
SCORES = {"ada": 6.5, "bob": 5, "cy": 5.3, "di": 5, "eve": 0, "zed": None}


@pytest.fixture
def out(tmp_path, monkeypatch):
    """As on another computer, where none of the paths in it exist."""
    shutil.unpack_archive(FROZEN, tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "grades"


@pytest.fixture
def in_place(out):
    """As on the computer where it was made."""
    run, ledger = out / ".autograder/run/run.json", out / ".autograder/written.json"
    before = digest_of(run)
    run.write_text(run.read_text().replace('"/course', json.dumps(str(out.parent))[:-1]))
    ledger.write_text(ledger.read_text().replace(before, digest_of(run)))
    return out


def scores(out):
    return {grade.id: grade.score for grade in autograder.read_results(out).grades}


def decisions(results):
    return [
        (g.id, g.people, g.penalty, g.comments, [(c.points, c.override) for c in g.criteria])
        for g in results.grades
    ]


def test_its_outputs_are_made_again_from_the_store_alone(out):
    old, before = autograder.read_results(out), contents(out)
    new = republish(out)
    assert new.grades == old.grades and scores(out) == SCORES
    assert (new.warnings, new.changes, new.uploads) == (old.warnings, old.changes, old.uploads)
    after = contents(out)
    assert all(after[name] == before[name] for name in ("grades.csv", "book.csv"))
    assert after[".autograder/version-1.1/marks.db"] == before["marks.db"]
    assert "marks.db" not in after and b"Why a generator?" in after["feedback/ada.html"]


def test_its_history_goes_on(out):
    marking = Marking(out)
    history = marking.history
    assert history.current(Imported) == [
        Imported(Mark("ada", "style", points=1, reason="Too terse"), waits=True)
    ]
    assert [(each.path, each.answer.action) for each in history.current(SavedAnswer)] == [
        ("di", "grade_version"),
        ("words.py", "ignore"),
    ]
    assert not marking.awaits_regrade
    undone = []
    while step := history.undo():
        undone.append(sorted({key[0] for key in step.changes}))
    assert undone == [["di"], ["eve"], ["bob"], ["ada"], ["bob", "di"], ["ada"]]
    assert history.current(Mark) == []


def test_it_is_graded_again_without_any_of_its_files(out, capsys):
    old = autograder.read_results(out)
    assert main(["--out", "grades"]) == 2 and "pass --kit" in capsys.readouterr().err
    assert decisions(autograder.grade(out=out, kit="kit", jobs=1)) == decisions(old)


def test_a_full_run_keeps_its_options_answers_and_updates(in_place):
    old = autograder.read_results(in_place)
    new = autograder.grade("class", out=in_place, jobs=1)
    assert decisions(new) == decisions(old) and not new.ledger.questions
    answers = Marking(in_place).history.current(SavedAnswer)
    assert len(answers) == 2 and all(each.about != each.path for each in answers)
    assert autograder.grade("class", out=in_place, jobs=1) == replace(new, changes=())


def test_its_zero_for_no_work_is_a_question_once_work_comes(in_place):
    shutil.copy("class/ada/words.py", "class/eve/words.py")
    asked = autograder.grade("class", out=in_place, jobs=1).ledger.open_questions
    # Version 1.1 did not record which work of bob's his update replaced.
    assert {q.submission: q.kind for q in asked} == {"bob": "which_version", "eve": "new_work"}


def test_an_update_judges_the_others_only_after_a_change_to_the_tests(in_place):
    def adas_vowels():
        results = autograder.grade("mail/zed.py", out=in_place, update=True, jobs=1)
        return results.grades[0].criteria[0].earned

    with without_workers(lambda work, exercise: ungraded(work, exercise, "Judged again")):
        assert adas_vowels() is True
        Path("kit/solutions/words/note.txt").write_text("Changed")
        assert adas_vowels() is None


@pytest.mark.slow
def test_it_asks_if_the_download_may_have_changed_since_an_update(in_place):
    os.utime("class/bob/words.py", (2**32, 2**32))
    (question,) = autograder.grade("class", out=in_place, jobs=1).ledger.questions
    assert question.submission == "bob" and scores(in_place) == SCORES | {"bob": None}


@pytest.mark.parametrize("name", ["marks.db", "review-answers.json", ".autograder/run/work.jsonl"])
def test_a_damaged_file_is_named_and_nothing_is_half_imported(out, name):
    (out / name).write_text("damaged" * 20)
    before = contents(out)
    with pytest.raises(UsageError, match=Path(name).parts[0].replace(".", r"\.") + ".* is damaged"):
        republish(out)
    assert contents(out) == before


def test_a_copy_without_the_hidden_folder_keeps_each_mark_once(out):
    old = autograder.read_results(out)
    shutil.rmtree(out / ".autograder")
    new = republish(out)
    assert scores(out) == SCORES
    assert [len(each.comments) for each in new.grades] == [len(e.comments) for e in old.grades]
