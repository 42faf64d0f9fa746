import json
import subprocess
import sys

import pytest

from autograder.authoring.new import starting
from autograder.cli import main
from tests.authoring.kits import Draft
from tests.folders import contents


@pytest.fixture
def draft(tmp_path):
    return Draft.started(tmp_path / "my kit")


def test_a_new_exercise_is_sound_and_the_audit_leaves_it_as_it_was(draft, capsys):
    before = contents(draft.root)
    assert draft.run("verify") == 0
    assert capsys.readouterr().out.endswith("words passed all checks.\n")
    assert contents(draft.root) == before


@pytest.mark.slow
def test_a_new_exercise_has_a_demo(draft, tmp_path):
    assert draft.run("demo", "--students", 4, "--out", tmp_path / "out") == 0
    graded = json.loads((tmp_path / "out/results.json").read_bytes())["submissions"]
    assert [(each["exercise"], each["possible"]) for each in graded] == [("words", 3)] * 4


def test_a_new_exercise_has_a_handout(draft, tmp_path):
    assert draft.run("handout", "words", "--out", tmp_path / "out") == 0
    (sheet,) = (tmp_path / "out").rglob("README.md")
    assert sheet.read_text(encoding="utf-8").startswith("# Words\n")


def test_plain_pytest_runs_its_suites_on_the_reference(draft):
    command = [sys.executable, "-m", "pytest", "-q", "-Werror", "solutions/words"]
    ran = subprocess.run(command, cwd=draft.root, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout


def test_a_kit_takes_a_second_exercise(draft):
    assert draft.run("new", "Week-2_lab") == 0
    assert Draft(draft.root, "Week-2_lab").exercise.title == "Week 2 lab"


@pytest.mark.parametrize(
    "name", ["", ".", "..", "../up", "a/b", "a\\b", "a b", "2nd", 'a"', "a\n", "NUL", "x" * 61]
)
def test_a_bad_name_is_refused(name, tmp_path, capsys):
    assert main(["new", name, "--kit", str(tmp_path / "kit")]) == 2
    assert "cannot name an exercise" in capsys.readouterr().err
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["words", "WORDS"])
def test_an_existing_exercise_is_left_alone(draft, name, capsys):
    draft.write("solutions/words.py", "mine")
    before = contents(draft.root)
    assert draft.run("new", name) == 2
    assert "exists already" in capsys.readouterr().err
    assert contents(draft.root) == before


def test_solutions_without_an_exercise_are_left_alone(tmp_path):
    (tmp_path / "solutions/words").mkdir(parents=True)
    assert main(["new", "words", "--kit", str(tmp_path)]) == 2
    assert not (tmp_path / "exercises").exists()


def test_the_kit_must_be_named_and_be_a_folder(tmp_path, capsys):
    (tmp_path / "file").touch()
    assert main(["new", "words"]) == main(["new", "words", "--kit", str(tmp_path / "file")]) == 2
    without, not_a_folder = capsys.readouterr().err.splitlines()
    assert "--kit" in without and "is a file" in not_a_folder


def test_a_failed_write_leaves_no_half_exercise(tmp_path, monkeypatch):
    def write_files(name, kit, files):
        (kit / "exercises" / name / "part.py").touch()
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(starting, "write_files", write_files)
    assert main(["new", "words", "--kit", str(tmp_path)]) == 2
    assert not list(tmp_path.glob("*/words"))
