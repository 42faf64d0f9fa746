"""An imported notebook, in each of the ways that it reaches students and comes back."""

import json
import subprocess
import sys
import time
import zipfile

import nbformat
import pytest

import autograder
from autograder.cli import main
from tests.delivery.notebook_handout.notebooks import jupyter_environment
from tests.delivery.notebook_handout.test_in_a_kernel import Editor, manager
from tests.folders import write_files
from tests.judging.notebook.notebooks import imported, points_of

pytestmark = pytest.mark.slow

HIDDEN = "### BEGIN HIDDEN TESTS\nassert {}\n### END HIDDEN TESTS"
CELLS = [
    ("text", "title", "# Stock"),
    ("given", "given", "from nose.tools import eq_\nstock = open('stock.txt').read().split()"),
    ("answer", "counting", "total = len(stock)"),
    (1, "counted", "eq_(total, 3)\n" + HIDDEN.format("type(total) is int")),
    ("answer", "spelling", "total = 'z'.join(stock)"),
    (2, "spelt", HIDDEN.format("total == 'azbzc'")),
    ("written", "why", "It has three words."),
]
ANSWERS = {name: text for kind, name, text in CELLS if kind == "answer"}


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    return imported(tmp_path_factory.mktemp("kit"), CELLS, {"stock.txt": "a b c"})


@pytest.fixture
def handout(kit, tmp_path):
    assert main(["handout", "hw", "--kit", str(kit), "--out", str(tmp_path), "--notebook"]) == 0
    return tmp_path


def filled_in(path, answers):
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    for cell in notebook.cells:
        cell.source = answers.get(cell.id, cell.source)
    nbformat.write(notebook, path)
    return notebook


def test_the_audit_finds_no_fault(kit):
    assert main(["verify", "hw", "--kit", str(kit)]) == 0


def test_the_notebook_alone_checks_itself_and_follows_unsaved_edits(kit, handout):
    notebook = filled_in(handout / "hw.ipynb", ANSWERS | {"counting": "total = 4"})
    time.sleep(0.03)  # A file's clock is coarse.
    environment = jupyter_environment(handout / "jupyter")
    kernel, client = manager.start_new_kernel(startup_timeout=120, cwd=handout, env=environment)
    try:
        editor = Editor(client, handout / "hw.ipynb", sends_ids=True)
        for cell in notebook.cells[:-1]:
            if cell.cell_type == "code" and cell.source:
                editor.run(cell.id, cell.source)
        first = editor.check()
        editor.run("counting", ANSWERS["counting"])
        second = editor.check()
    finally:
        client.stop_channels()
        kernel.shutdown_kernel()
    assert "0 of 2 stars, and 1 not checked" in first and "4 is not 3" in first
    assert "1 of 2 stars, and 1 not checked" in second and "save before you hand in" in second
    (grade,) = autograder.grade(handout / "hw.ipynb", kit=kit).grades
    assert points_of(grade) == [0, 2] and not grade.notes


def test_the_folder_is_checked_packed_and_graded(kit, handout):
    filled_in(handout / "hw/hw.ipynb", ANSWERS)
    command = [sys.executable, "check.py", "--zip"]
    done = subprocess.run(command, cwd=handout / "hw", capture_output=True, text=True)
    assert "1 of 2 stars" in done.stdout, done.stdout + done.stderr
    for work in (handout / "hw", handout / "hw/hw-handin.zip"):
        (grade,) = autograder.grade(work, kit=kit).grades
        assert points_of(grade) == [1, 2] and not grade.notes


def test_gradescope(kit, handout):
    assert main(["gradescope", "hw", "--kit", str(kit), "--out", str(handout / "a.zip")]) == 0
    zipfile.ZipFile(handout / "a.zip").extractall(source := handout / "root/source")
    filled_in(handout / "hw.ipynb", ANSWERS | {"spelling": "total = 'abc'"})
    write_files(handout / "root", {"submission/mine.ipynb": (handout / "hw.ipynb").read_bytes()})

    def run(module):
        command = [sys.executable, "-m", f"autograder.delivery.gradescope.{module}", source.parent]
        return subprocess.run(command, cwd=source, check=True, capture_output=True).stdout

    assert b"3 of 3 points" in run("trial")
    tests = json.loads(run("grade_submission"))["tests"]
    assert [each["score"] for each in tests if "score" in each] == [1, 0]
    visible = [each for each in tests if each.get("visibility") == "visible"]
    assert visible and "azbzc" not in json.dumps(visible)
