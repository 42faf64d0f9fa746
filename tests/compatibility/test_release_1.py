"""What version 1.0.0 handed out must go on working. Never regenerate the files in `release_1/`.

They are as that version wrote them, but each checker holds only four of the grader's modules.
The kit that it wrote is in `format_1/`.
"""

import shutil
import zipfile
from pathlib import Path

import nbformat
import pytest

import autograder
from autograder import testing
from autograder.base.records import SourceFile
from autograder.cli import main
from tests.delivery.notebook_handout.notebooks import answered
from tests.folders import contents, write_files
from tests.kit import KIT, criterion, grade_all, lost, reference

RELEASED = Path(__file__).parent / "release_1"
DEALING = KIT.exercise("dealing")
SLIP = ("min(num, len(deck))", "num")  # It costs the star of `draw`.


def unzipped(name, folder):
    shutil.unpack_archive(RELEASED / name, folder)
    return folder


def released(name, path):
    with zipfile.ZipFile(RELEASED / f"handouts/{name}.zip") as archive:
        return archive.read(f"{name}/{path}").decode()


def with_a_slip(notebook):
    files = reference("dealing")
    files["dealing.py"] = files["dealing.py"].replace(*SLIP)
    return answered(notebook, DEALING, [SourceFile(*each) for each in files.items()])


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "jupyter"))
    return unzipped("course.zip", tmp_path / "course")


def test_old_and_new_handouts_are_recognised_when_they_come_back(tmp_path):
    group = tmp_path / "class"
    write_files(unzipped("handouts/dealing.zip", group / "old") / "dealing", reference("dealing"))
    unzipped("handouts/dealing.zip", group / "untouched")
    assert main(["handout", "dealing", "--out", str(tmp_path / "out")]) == 0
    write_files(shutil.copytree(tmp_path / "out/dealing", group / "new"), reference("dealing"))
    shutil.make_archive(group / "zipped", "zip", group / "new")
    blank = nbformat.read(unzipped("notebook.zip", tmp_path / "single") / "dealing.ipynb", 4)
    nbformat.write(with_a_slip(blank), group / "ada.ipynb")

    grades = autograder.grade(group, jobs=1).grades

    assert {each.student: (each.status, each.stars, each.notes) for each in grades} == {
        **dict.fromkeys(("old", "new", "zipped"), ("graded", 8, ())),
        "untouched": ("graded", 0, ()),
        "ada": ("graded", 7, ()),
    }


@pytest.mark.parametrize("name", KIT.names)
def test_the_released_examples_and_stubs_count_as_given(name):
    examples, untested = released(name, "test_examples.py"), reference(name)
    untested["test_mine.py"] = released(name, "test_mine.py")
    work = {
        "as it was": untested | {"test_examples.py": examples},
        "saved again": untested | {"test_examples.py": f"{examples}\n# Read.\n"},
        "pasted": untested | {"test_mine.py": untested["test_mine.py"] + examples},
    }
    for grade in grade_all(work, name, jobs=1).values():
        assert lost(grade) == {"has_tests"}, grade.id
        assert criterion(grade, "has_tests").outcome == "not_started", grade.id


def test_a_released_handout_is_brought_up_to_date(tmp_path):
    old = unzipped("notebook.zip", unzipped("handouts/dealing.zip", tmp_path / "old"))
    shutil.copy(RELEASED / "handouts/dealing.zip", old)
    write_files(old, {"dealing/_checker/autograder/selfcheck/__pycache__/command.pyc": "run once"})
    for out in (old, tmp_path / "fresh"):
        assert main(["handout", "dealing", "--out", str(out), "--notebook"]) == 0
    assert contents(old) == contents(tmp_path / "fresh")
    assert not [path for path in (old / "dealing/_checker").iterdir() if path.is_dir()]


def test_a_released_course_keeps_its_assignment_and_takes_another(course, capsys):
    before = contents(course)
    assert main(["nbgrader", "dealing", "--course", str(course)]) == 0
    assert "is kept as it is" in capsys.readouterr().out
    assert contents(course) == before
    assert main(["nbgrader", "classes", "--course", str(course)]) == 0
    assert contents(course).items() > before.items()


@pytest.mark.slow
def test_a_released_course_is_autograded(course, tmp_path):
    from tests.delivery.nbgrader.test_commands import Course

    term = Course(tmp_path)
    term.submit("ada", "dealing", with_a_slip(term.released("dealing")))
    term.nbgrader("autograde", "dealing")
    assert term.scores("ada", "dealing") == {c.id: c.id != "draw" for c in DEALING.criteria}


def test_the_names_that_released_files_call_stay():
    from autograder.nbgrader_course.kernel import star, start

    assert start.__code__.co_varnames[:2] == ("exercise", "kit")
    assert star.__code__.co_varnames[:3] == ("criterion", "exercise", "kit")
    names = """Call assert_adds_up_by_fold assert_fold assert_made_by check_all fresh_process
    is_started one_of printed raises replaced result run_all sequence show table works"""
    assert all(callable(getattr(testing, name)) for name in names.split())
    assert set(names.split()) <= set(testing.__all__)
