"""`python check.py`, run as a student runs it."""

import queue
import shutil
import subprocess
import sys
import threading
import zipfile

import pytest

import autograder
from tests.delivery.handout.student import NAMES, Student


def row(output, title):
    return next(line for line in output.splitlines() if title in line)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.slow
def test_from_no_stars_to_the_same_full_marks_as_grade(name, unzip):
    student = unzip(name)
    possible = sum(not each.is_bonus for each in student.exercise.criteria)
    fresh = student.check()
    assert (fresh.returncode, fresh.stderr) == (1, "")
    assert f": 0 of {possible} stars" in fresh.stdout
    assert "Next: Task 1" in fresh.stdout
    assert "Its first example" in fresh.stdout
    assert "hidden tests try more inputs" in fresh.stdout

    solved = student.solve().check()
    assert solved.returncode == 0, solved.stdout
    assert f": {possible} of {possible} stars" in solved.stdout
    assert "(provisional)" in solved.stdout
    tests = student.run("-m", "pytest", "--strict-markers", "-v")
    assert tests.returncode == 0, tests.stdout
    assert "_checker" not in tests.stdout

    assert student.check("--zip").returncode == 0
    packed = student.folder / f"{name}-handin.zip"
    stubs = sorted(stub.path for stub in student.exercise.stubs)
    assert zipfile.ZipFile(packed).namelist() == stubs
    (grade,) = autograder.grade(packed, jobs=1).grades
    assert grade.exercise == name
    assert all(result.earned for result in grade.criteria)


@pytest.mark.slow
def test_the_bonus_is_optional(unzip):
    student = unzip("twenty_one")
    student.solve(*(stub.path for stub in student.exercise.stubs if stub.path != "optimal.py"))
    done = student.check()
    assert done.returncode == 0
    assert "Optional bonus: Task 5" in done.stdout


def test_a_slip_shows_its_example_and_later_tasks_wait_on_it(unzip):
    student = unzip("twenty_one").solve()
    student.write("card_values.py", "def values(card):\n    return [2]\n")
    done = student.check()
    assert done.returncode == 1
    assert "not earned yet" in row(done.stdout, "An ace has two values")
    assert "waiting on Task 2B" in row(done.stdout, "The best value is optimistic")
    assert "returned [2], expected" in done.stdout.partition("Next: Task 2B")[2]


@pytest.mark.parametrize("without", ["", "fork,sandbox"])
def test_an_endless_loop_costs_its_own_star(unzip, without):
    student = unzip("twenty_one").solve()
    student.write("optimal.py", "def determine_optimal_hand_value(hand):\n    while True: pass\n")
    done = student.check(AUTOGRADER_WITHOUT=without)
    assert "10 of 10 stars so far" in done.stdout
    assert "took too long" in row(done.stdout, "(bonus")


def test_stray_modules_and_edits_to_given_files_change_nothing(unzip, tmp_path):
    student = unzip("dealing").solve()
    for name in ("argparse", "json", "autograder", "card", "test_examples"):
        student.write(f"{name}.py", "raise SystemExit('mine')\n")
    student.write("rubric.toml", "[")
    student.write("pytest.ini", "[")
    done = student.check(cwd=tmp_path, PYTHONPATH=str(student.folder))
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Rename json.py" in done.stdout


def test_an_old_windows_console_gets_plain_text_and_no_escapes(unzip):
    student = unzip("twenty_one")
    code = "def max_of(numbers):\r\n    raise ValueError('\x1b[2J\u2660')\r\n"
    (student.folder / "folds.py").write_bytes(code.encode("utf-16"))
    done = student.check(PYTHONIOENCODING="cp1252")
    assert (done.returncode, done.stderr) == (1, "")
    assert "- Task 1 " in done.stdout
    assert r"\u2660" in done.stdout
    assert "\x1b" not in done.stdout


def test_the_zip_has_helpers_and_data_but_no_clutter(unzip):
    student = unzip("dealing").solve()
    helper = b"# caf\xe9\r\nRULES = 'rules.txt'\r\n"
    (student.folder / "helper.py").write_bytes(helper)
    for name in ("rules.txt", "diary.txt", "sheet.pdf", "dealing-handin.zip"):
        student.write(name, name)
    student.write("try.ipynb", '{"cells": [{"cell_type": "code", "source": "print(1)"}]}')
    done = student.check("--zip")
    packed = zipfile.ZipFile(student.folder / "dealing-handin.zip")
    assert packed.namelist() == [
        "dealing.py",
        "helper.py",
        "rules.txt",
        "test_mine.py",
        "try.ipynb",
    ]
    assert packed.read("helper.py") == helper
    assert "Packed 5 files" in done.stdout


@pytest.mark.slow
def test_unfinished_work_is_packed_with_a_warning(unzip):
    done = unzip("classes").check("--zip")
    assert done.returncode == 0
    assert "Not finished yet: 0 of" in done.stdout


def test_a_file_that_cannot_be_read_is_named_and_not_packed(unzip):
    student = unzip("dealing")
    student.write("dealing.py", "{\\rtf1 def draw(): pass}")
    checked, packed = student.check(), student.check("--zip")
    assert (checked.returncode, packed.returncode) == (1, 2)
    assert "dealing.py is rich text" in checked.stdout
    assert "dealing.py is rich text" in packed.stderr
    assert not list(student.folder.glob("*.zip"))


@pytest.mark.slow
def test_a_hint_is_for_the_star_of_the_task_that_is_still_open(unzip):
    student = unzip("twenty_one").solve()
    student.write(
        "strategies.py",
        "from hand_value import determine_hand_value\n"
        "def optimistic_f(hand): return sum(hand)\n"
        "def pessimistic_f(hand): return sum(1 if card == 11 else card for card in hand)\n",
    )
    first, second = student.exercise.criterion("partial_application").hints[:2]
    asked = student.check("--hint", "2d").stdout
    assert first in asked
    assert second not in asked
    assert second in student.check("--hint").stdout


def test_watching_checks_again_after_each_save(unzip):
    student = unzip("twenty_one")
    lines = queue.SimpleQueue()
    watching = subprocess.Popen(**student.command("check.py", "--watch"), stdout=subprocess.PIPE)
    reader = threading.Thread(target=lambda: [*map(lines.put, watching.stdout), lines.put(None)])

    def wait_for(score):
        while not lines.get(timeout=120).startswith(f"{score} at "):
            pass

    with watching:
        reader.start()
        try:
            wait_for("0 of 10 stars")
            student.solve("folds.py")
            wait_for("2 of 10 stars")
            student.solve()
            wait_for("10 of 10 stars + 1 bonus")
        finally:
            watching.terminate()
            reader.join()
    assert watching.returncode == 0 or sys.platform == "win32"


def test_what_is_missing_is_said_in_one_line(unzip, tmp_path, python_without_pytest):
    student = unzip("classes")
    pretend = "import sys; sys.version_info = 3, 9; import check; check.launch()"
    runs = {
        "needs 3.10 or later": student.run("-c", pretend),
        "pip install pytest": Student("classes", tmp_path / "b", python_without_pytest).check(),
        "There is no task '9'; choose 1A": student.check("--hint", "9"),
    }
    student.write("_checker/self-check.dat", "cut short")
    runs["_checker is damaged"] = student.check()
    shutil.rmtree(student.folder / "_checker")
    runs["Unzip the whole handout"] = student.check()
    for words, done in runs.items():
        assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
        assert words in done.stderr


def test_the_check_runs_where_it_cannot_keep_its_files(unzip, tmp_path):
    student = unzip("dealing")
    student.write("_checker/__pycache__", "a file, so that no folder can be made")
    (tmp_path / "temporary").mkdir()
    assert "0 of 8 stars" in student.check(TMPDIR=str(tmp_path / "temporary")).stdout
    assert list((tmp_path / "temporary").iterdir()) == []


def test_a_module_runs_on_its_own_and_pytest_from_above_skips_the_checker(unzip):
    student = unzip("classes")
    assert student.run("team.py").returncode == 0
    found = student.run("-m", "pytest", "--collect-only", "-q", cwd=student.folder.parent)
    assert found.returncode == 0, found.stdout
    assert "test_examples.py" in found.stdout
    assert "_checker" not in found.stdout
