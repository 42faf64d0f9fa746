"""The `grade` command, as an instructor meets it."""

import json
import os

import pytest

import autograder
from autograder.base.slow_imports import UNUSED
from tests.folders import write_files
from tests.kit import KIT, changed, grade_all, lost, reference, run_grade, write_class


@pytest.mark.parametrize("exercise", KIT.names)
def test_the_reference_earns_everything_and_the_stubs_nothing(exercise):
    (full,) = autograder.grade(KIT.root / "solutions" / exercise).grades
    (none,) = autograder.grade(KIT.root / "exercises" / exercise).grades
    assert (full.exercise, lost(full), full.notes) == (exercise, set(), ())
    assert (none.exercise, none.stars, none.bonus) == (exercise, 0, 0)
    assert {result.outcome for result in none.criteria} == {autograder.Outcome.NOT_STARTED}


@pytest.mark.parametrize("exercise", KIT.names)
@pytest.mark.slow
def test_the_reference_earns_full_marks_every_time(exercise):
    times = 200 if os.environ.get("CI") else 10
    grades = grade_all({str(number): reference(exercise) for number in range(times)}, exercise)
    assert [lost(grade) for grade in grades.values()] == [set()] * times


def test_one_student_sees_the_reason_for_each_lost_star(tmp_path):
    write_class(tmp_path, {"ada": changed(bust="def is_bust(value):\n    return value >= 21\n")})
    run = run_grade("ada", cwd=tmp_path)
    assert run.returncode == 0
    assert "9 of 10 stars" in run.stdout
    assert "is_bust(21) returned True, expected False" in run.stdout
    assert "\x1b" not in run.stdout
    (entry,) = json.loads((tmp_path / "grades/results.json").read_text())["submissions"]
    assert (entry["id"], entry["stars"], entry["possible"], entry["bonus"]) == ("ada", 9, 10, 1)


def test_someone_who_needs_attention_gives_status_1_and_the_others_are_written(tmp_path):
    write_class(tmp_path / "class", {"ada": reference(), "bo": {"answers.pdf": "%PDF-1.4"}})
    assert run_grade("class", cwd=tmp_path).returncode == 1
    results = autograder.read_results(tmp_path / "grades/results.json")
    assert [grade.stars for grade in results.grades] == [10, None]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["nowhere"], "nowhere"),
        (["empty"], "empty"),
        (["ada", "--exercise", "poker"], "no exercise 'poker'"),
        (["ada", "--out", "ada/folds.py/out"], "folds.py"),
        (["ada", "--jobs", "0"], "--jobs"),
        (["ada", "--colour"], "--colour"),
        (["ada", "--kit", "empty"], "not a kit"),
        (["ada", "--overrides", "none.csv"], "none.csv"),
        (["ada", "--gradebook", "none.csv"], "none.csv"),
        (["ada", "--column", "Lab 3"], "--gradebook"),
        (["demo", "--students", "0"], "students"),
        (["demo", "--keep", "ada"], "not empty"),
        ([], "PATH"),
    ],
)
def test_a_wrong_call_gets_one_sentence_and_status_2(tmp_path, arguments, words):
    write_class(tmp_path, {"ada": reference()})
    (tmp_path / "empty").mkdir()
    run = run_grade(*arguments, cwd=tmp_path)
    assert run.returncode == 2
    assert words in run.stderr
    assert len(run.stderr.splitlines()) == 1
    assert not (tmp_path / "grades/results.json").exists()


@pytest.mark.parametrize(
    "command", ["", "demo", "handout", "verify", "new", "gradescope", "nbgrader"]
)
def test_every_command_has_help_and_takes_a_kit(command):
    run = run_grade(*command.split(), "--help")
    assert run.returncode == 0
    assert "--kit" in run.stdout


def test_the_version_is_shown():
    assert run_grade("--version").stdout == f"grade {autograder.__version__}\n"


def test_the_demo_grades_a_varied_class_the_same_way_each_time(tmp_path):
    for out in ("one", "two"):
        assert run_grade("demo", "--students", 12, "--out", tmp_path / out).returncode == 0
    one, two = (autograder.read_results(tmp_path / out / "results.json") for out in ("one", "two"))
    assert one == two
    assert len(one.grades) == 12
    assert len({grade.stars for grade in one.grades}) > 2


@pytest.mark.slow
def test_the_demo_replaces_only_an_earlier_demo(tmp_path):
    (tmp_path / "ada.py").write_text("def max_of(numbers):\n    return max(numbers)\n")
    run_grade("ada.py", cwd=tmp_path)
    before = (tmp_path / "grades/grading.db").read_bytes()
    for _ in range(2):
        assert "goes into demo-grades" in run_grade("demo", "--students", 1, cwd=tmp_path).stdout
    for call in (["--out", "grades"], ["--term", "--out", "demo-grades"]):
        assert "holds other results" in run_grade("demo", *call, cwd=tmp_path).stderr
    assert (tmp_path / "grades/grading.db").read_bytes() == before


def test_the_rule_can_be_run_on_a_piece_of_source():
    assert [each.line for each in autograder.find_reassignments("a = 1\na = 2\n")] == [2]
    with pytest.raises(autograder.UsageError, match="Line 1"):
        autograder.find_reassignments("a = (")


def test_a_notebook_is_read_without_the_slow_imports_that_jupyter_brings(tmp_path):
    cell = {"cell_type": "code", "source": reference("dealing")["dealing.py"]}
    (tmp_path / "ada.ipynb").write_text(json.dumps({"cells": [cell], "nbformat": 4}))
    write_files(tmp_path / "site", {f"{name}.py": "raise SystemExit(9)" for name in UNUSED})
    run = run_grade("ada.ipynb", cwd=tmp_path, PYTHONPATH=str(tmp_path / "site"))
    assert "7 of 8 stars" in run.stdout, run.stderr
