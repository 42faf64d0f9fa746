"""Points, weights and overrides files, on their way to every output."""

import csv
import json

import pytest

from autograder.base.errors import UsageError
from autograder.results.reports import terminal
from tests.results.publishing.runs import overrides_file, page_of, publish, scores, work


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_unmarked_work_has_no_score_and_marked_work_has_one_everywhere(out, tmp_path, capsys):
    results = publish(out, files=[overrides_file(tmp_path / "o.csv", 'ada,style,,"1,5"')])
    ada, bob = json.loads((out / "results.json").read_text())["submissions"]
    keys = ("status", "stars", "points", "points_possible", "penalty", "score")
    assert [ada[key] for key in keys] == ["graded", 1, 5.5, 7, 0, 5.5]
    assert [bob[key] for key in keys] == ["needs_attention", None, None, 7, 0, None]
    assert [each["points"] for each in bob["criteria"]] == [1, 3, None, 1]
    with (out / "grades.csv").open(encoding="utf-8-sig") as file:
        cells = [(row["score"], row["points_task2"]) for row in csv.DictReader(file)]
    assert cells == [("5.5", "3"), ("", "3")]
    assert "5.5 of 7 points" in page_of(out, "ada")
    assert "3 of 4 tests passed" in page_of(out, "ada")
    assert "not fully marked (4 of 5 points so far)" in page_of(out, "bob")
    terminal.show(results, out)
    shown = capsys.readouterr().out
    assert "5.5/7" in shown and "style: Title of style (1 submission still to mark" in shown
    assert "Needs attention" not in shown


def test_a_criterion_can_be_dropped_or_reweighted(out):
    assert scores(publish(out, drop=("style",), points={"task2": 10})) == {"ada": 8.5, "bob": 8.5}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"drop": ("styl",)}, "did you mean `style`"),
        ({"points": {"task1": -1}}, "from 0 to"),
        ({"points": {"task1": float("nan")}}, "from 0 to"),
        ({"drop": ("task1", "task2", "style")}, "leave nothing"),
    ],
)
def test_wrong_weights_are_refused(out, options, words):
    with pytest.raises(UsageError, match=words):
        publish(out, **options)


def test_files_add_up_and_a_conflict_names_both(out, tmp_path):
    mine = overrides_file(tmp_path / "mine.csv", "ada,style,yes,,,,Clear")
    theirs = overrides_file(tmp_path / "theirs.csv", "bob,style,,1", "ada,style,,2,,,Tidy")
    assert scores(publish(out, files=[mine, theirs])) == {"ada": 6, "bob": 5}
    assert "Clear" in page_of(out, "ada") and "Tidy" in page_of(out, "ada")
    overrides_file(theirs, "ada,style,,1")
    with pytest.raises(UsageError, match="theirs.csv, row 2 contradicts row 2 of .*mine.csv"):
        publish(out, files=[mine, theirs])


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("ada,style,,3", "`3` under points, not a number from 0 to 2"),
        ("ada,style,,-1", "`-1` under points"),
        ("ada,style,,nan", "`nan` under points"),
        ("ada,,,1", "names no criterion"),
        ("ada,,,,folds.py,two,Hm", "`two` under line"),
    ],
)
def test_an_unclear_row_is_refused(out, tmp_path, row, words):
    with pytest.raises(UsageError, match=words):
        publish(out, files=[overrides_file(tmp_path / "o.csv", row)])


def test_a_misspelt_heading_does_not_turn_marks_into_comments(out, tmp_path):
    file = overrides_file(tmp_path / "o.csv", "ada,style,yes,Hm", head="student,task,erned,note\n")
    with pytest.raises(UsageError, match="`erned`"):
        publish(out, files=[file])


def test_a_comment_stands_under_its_line_on_its_students_page_alone(out, tmp_path):
    rows = ["ada,,,,folds.py,2,Why <b>0</b>?", "ada,,,,,,Well done", "ada,,,,folds.py,99,Gone"]
    results = publish(out, files=[overrides_file(tmp_path / "o.csv", *rows)])
    page = page_of(out, "ada")
    assert page.index('id="f0-2"') < page.rindex("Why &lt;b&gt;0") < page.index('data-n="3"')
    assert "Well done" in page and "Gone" in page and "Well done" not in page_of(out, "bob")
    assert "ada, folds.py, line 99" in results.warnings[0]


def test_each_row_that_is_taken_out_of_a_file_is_named_once(out, tmp_path):
    class_ = [work(f"s{number:02}") for number in range(40)]
    rows = [f"{each.id},task1,no" for each in class_]
    file = overrides_file(tmp_path / "o.csv", *rows, "s00,,,,,,Hello")
    publish(out, *class_, files=[file])
    assert publish(out, *class_).warnings == ()
    overrides_file(file)
    warnings = publish(out, *class_).warnings
    assert warnings[0].startswith("This run drops 41 overrides")
    assert all(f"{each.id} task1 (not earned)" in " ".join(warnings) for each in class_)
    assert publish(out, *class_).warnings == ()
