"""The marks that an output folder keeps, and publishing them without grading."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from autograder.base.errors import UsageError
from autograder.base.records import Cell, Origin, SourceFile
from autograder.intake.notebook_document import kept_cells
from autograder.results.overrides.mark import Mark
from autograder.results.publishing.marking import Marking
from autograder.results.publishing.writing import republish
from autograder.results.reports import pages
from autograder.results.store.history import OutOfDate
from tests.results.publishing.runs import (
    CODE,
    RUBRIC,
    overrides_file,
    page_of,
    publish,
    save_marks,
    scores,
    work,
)
from tests.results.reports.samples import snapshot

HALF = Mark("ada", "style", points=1, reason="Short names")
AT_LINE = Mark("ada", reason="Why 0?", file="folds.py", line=2)
BOOK = 'Student,ID,SIS Login ID,Section,Sample (91)\nPoints Possible,,,,7\n"Sample, Ada",41,as,A,\n'


@pytest.fixture
def out(tmp_path):
    publish(tmp_path / "out")
    return tmp_path / "out"


def test_publishing_without_a_mark_changes_nothing(out):
    before = snapshot(out)
    republish(out)
    assert snapshot(out) == before


def test_a_mark_gives_the_outputs_of_a_new_run_and_only_its_page_is_made(out, monkeypatch):
    save_marks(Marking(out), [HALF, AT_LINE])
    made, real = [], pages.feedback_page
    monkeypatch.setattr(
        pages, "feedback_page", lambda g, *rest: made.append(g.id) or real(g, *rest)
    )
    published = republish(out)
    assert (scores(published), made) == ({"ada": 5, "bob": None}, ["ada"])
    assert list(published.grades) == Marking(out).grades()
    before = snapshot(out)
    publish(out)
    assert snapshot(out) == before and made == ["ada"]


def test_the_gradebook_follows_though_its_file_is_gone(tmp_path):
    book, out = tmp_path / "book.csv", tmp_path / "out"
    book.write_text(BOOK)
    publish(out, replace(work("ada"), origin=Origin("canvas", "41")), gradebook=book)
    assert (out / "book.csv").read_text() == BOOK
    book.unlink()
    for points, cell in ((1, "5"), (2, "6")):
        save_marks(Marking(out), [replace(HALF, points=points)])
        republish(out)
        assert (out / "book.csv").read_text().endswith(f",A,{cell}\n")


def test_undo_takes_back_whole_actions_in_turn(out):
    marking = Marking(out)
    save_marks(marking, [HALF, replace(HALF, student="bob")])
    save_marks(marking, [replace(HALF, points=2)])
    save_marks(marking, remove=[HALF])
    seen = [scores(republish(out))["ada"]]
    while marking.history.undo():
        seen.append(scores(republish(out))["ada"])
    assert seen == [None, 6, 5, None]
    assert marking.history.refresh().current(Mark) == []


def test_a_second_tab_cannot_replace_a_mark_that_it_has_not_seen(out):
    one, two = Marking(out), Marking(out)
    seen = two.history.version
    first = save_marks(one, [HALF], seen=seen)
    save_marks(two, [replace(HALF, student="bob")], seen=seen)
    with pytest.raises(OutOfDate, match="another tab"):
        save_marks(two, [AT_LINE, replace(HALF, points=2)], seen=seen)
    assert AT_LINE not in one.history.refresh().current(Mark)
    save_marks(two, [replace(HALF, points=2)], seen=first)
    with pytest.raises(OutOfDate):
        one.history.undo(first)


def test_marks_saved_at_the_same_time_are_all_kept(out):
    marking = Marking(out)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda n: save_marks(marking, [Mark("ada", reason=str(n))]), range(12)))
    assert len(marking.history.refresh().current(Mark)) == 12


SAVER = """
import itertools, pathlib, sys
from autograder.results.overrides.mark import Mark
from autograder.results.store.database import Store
from autograder.results.store.history import History
history = History(Store(pathlib.Path(sys.argv[1])), "sample")
for n in itertools.count():
    pair = [Mark(name, reason=str(n)) for name in ("ada", "bob")]
    print(history.save("", pair), flush=True)
"""


def test_a_kill_loses_no_saved_mark_and_leaves_no_half_action(out):
    command, root = [sys.executable, "-c", SAVER, out], Path(__file__).parents[3]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE) as saver:
        saved = [saver.stdout.readline() for _ in range(5)]
        saver.kill()
        saved += saver.stdout.readlines()
    ada, bob = republish(out).grades
    assert len(ada.comments) == len(bob.comments) >= len(saved)


def test_a_mark_saved_during_a_run_is_in_that_runs_outputs(out):
    marking = Marking(out)
    results = publish(out, work("ada"), meanwhile=lambda: save_marks(marking, [HALF]))
    assert scores(results) == {"ada": 5}
    assert "Short names" in page_of(out, "ada")
    assert marking.is_outdated and not Marking(out).is_outdated


@pytest.mark.parametrize(("code", "line"), [(f"# New\n{CODE}", 3), (CODE.replace("0", "1"), 0)])
def test_changed_code_is_said_and_a_comment_follows_its_line_or_stands_apart(out, code, line):
    save_marks(Marking(out), [HALF, AT_LINE])
    results = publish(out, work("ada", code))
    assert [(each.line, each.code_changed) for each in results.grades[0].comments] == [(line, True)]
    assert "1 of 2 points. The code has changed since" in page_of(out, "ada")
    assert "ada style" in results.warnings[0]
    save_marks(Marking(out), [HALF])
    assert not republish(out).grades[0].criteria[2].override.code_changed


@pytest.mark.parametrize(
    ("text", "output", "has_changed"), [("Yes", "2", False), ("No", "1", True)]
)
def test_a_new_written_answer_is_a_change_and_a_new_output_is_not(out, text, output, has_changed):
    def notebook(text, output):
        answer = {"nbgrader": {"grade": True, "solution": True, "grade_id": "style"}}
        outputs = [{"data": {"text/plain": output}}]
        cells = kept_cells(
            [
                {"cell_type": "code", "source": CODE, "outputs": outputs},
                {"cell_type": "markdown", "source": text, "metadata": answer},
            ]
        )
        file = SourceFile("folds.ipynb", CODE, (Cell(1, 1),), json.dumps({"cells": cells}))
        return replace(work("ada"), files=(file,))

    publish(out, notebook("Yes", "1"))
    save_marks(Marking(out), [HALF])
    (grade,) = publish(out, notebook(text, output)).grades
    assert grade.criteria[2].override.code_changed is has_changed


def test_a_mark_that_cannot_apply_is_named_and_kept(out):
    save_marks(Marking(out), [HALF])
    assert "ada style (1 point)" in publish(out, work("bob")).warnings[0]
    assert "ada style (1 point)" in publish(out, drop=("style",)).warnings[0]
    assert scores(publish(out, rubric=replace(RUBRIC, name="other")))["ada"] is None
    assert scores(publish(out, points={"style": 10}))["ada"] == 9


def test_a_mark_that_overrules_a_file_is_named(out, tmp_path):
    save_marks(Marking(out), [HALF])
    results = publish(out, files=[overrides_file(tmp_path / "ta.csv", "ada,style,no")])
    assert scores(results)["ada"] == 5
    assert "from grade review, over not earned from ta.csv, row 2" in results.warnings[0]


def test_exported_marks_give_the_same_grades_in_another_folder(out, tmp_path):
    marking, awkward = Marking(out), '=1+1; -2, "né"\n- a second line'
    save_marks(marking, [HALF, AT_LINE, Mark("bob", "task1", False, reason=awkward)])
    (tmp_path / "ta.csv").write_bytes(marking.export())
    assert b"'=1+1" in marking.export()
    assert list(publish(tmp_path / "other", files=[tmp_path / "ta.csv"]).grades) == marking.grades()
    assert publish(out, files=[tmp_path / "ta.csv"]).warnings == ()


@pytest.mark.parametrize(
    "change",
    [{"student": "cy"}, {"criterion": "x"}, {"points": 3}, {"file": "folds.py", "line": 9}],
)
def test_an_impossible_mark_is_refused(out, change):
    with pytest.raises(UsageError):
        save_marks(Marking(out), [AT_LINE, replace(HALF, **change)])
    assert Marking(out).history.refresh().current(Mark) == []
