"""`grade new --from`. Most of it is reading and cutting, which these tests do without a run."""

import os
import re
import subprocess
import sys

import pytest

from autograder import grade
from autograder.authoring.new import starting, to_do_list
from autograder.authoring.new.from_folder import draft_from_folder
from autograder.cli import main
from autograder.judging.way import way_for
from tests.authoring.kits import Draft
from tests.authoring.sources import FOLDERS, NOTEBOOK, cell, write_notebook
from tests.folders import contents, write_files

SOME = ["package_with_tests_folder", "a_script_run_as_a_process"]  # With THOROUGH set, all.
DOUBLE = "def double(n):\n    return 2 * n\n"
TEST = "from work import double\n\ndef test_two():\n    assert double(2) == 4\n"


def new(tmp_path, source):
    if isinstance(source, dict):
        source = write_files(tmp_path / "source", source)
    return main(["new", "ex", "--kit", str(tmp_path / "kit"), "--from", str(source)])


def outline(draft):
    return [
        " ".join([f"{each.id}:", *each.judges, *["<"] * bool(each.builds_on), *each.builds_on])
        for each in draft.criteria
    ]


def handed_out(draft):
    return "\n".join(map(str, draft.files("ex")["exercises"].values()))


def earned(tmp_path, files):
    work = write_files(tmp_path / "work", files)
    (graded,) = grade(work, kit=tmp_path / "kit", take_as="single", jobs=1).grades
    return {each.id: each.earned for each in graded.criteria}


@pytest.mark.parametrize("name", FOLDERS)
def test_a_folder_gives_its_criteria_and_leaks_nothing(name, tmp_path):
    case = FOLDERS[name]
    draft = draft_from_folder(write_files(tmp_path, case["files"]), "Title")
    assert outline(draft) == case["criteria"]
    assert [each for each in case["secrets"] if each in handed_out(draft)] == []
    if not any("were rewritten" in each for each in draft.to_check):
        originals = [text.encode() for text in case["files"].values()]
        assert all(draft.hidden[each.suite] in originals for each in draft.criteria)


@pytest.mark.slow
@pytest.mark.parametrize("name", FOLDERS if os.environ.get("THOROUGH") else SOME)
def test_a_folder_gives_an_exercise_that_grades_rightly(name, tmp_path):
    assert new(tmp_path, FOLDERS[name]["files"]) == 0


@pytest.mark.slow
def test_a_slip_costs_only_its_own_star_and_plain_pytest_runs_the_suite(tmp_path, capsys):
    files = FOLDERS["flat"]["files"]
    assert new(tmp_path, files) == 0
    assert re.search(r"\d\. Write `hints` for is_prime", capsys.readouterr().out)
    slip = {"mine.py": files["solution.py"].replace("n > 1 and", "n > 0 and")}
    assert earned(tmp_path, slip) == {"is_prime": False, "primes_below": True, "limit": True}
    command = [sys.executable, "-m", "pytest", "-q", "-Werror", "solutions/ex"]
    assert subprocess.run(command, cwd=tmp_path / "kit", capture_output=True).returncode == 0


CHECKS = "    assert double(7001) == 14002\n    assert double(2) == 4\n"
SUITE = "import pytest\nfrom work import *\n\n{}def test_{}():\n" + CHECKS


@pytest.mark.parametrize(
    "files",
    [
        {"test_hidden.py": SUITE.format("", "it")},
        {"private/test_work.py": SUITE.format("", "it")},
        {"test_work.py": SUITE.format("", "secret_cases")},
        {"test_work.py": SUITE.format("@pytest.mark.hidden\n", "it")},
        {"test_work.py": SUITE.format("### BEGIN HIDDEN TESTS\n", "it")},
        {"test_work.py": TEST + "    open('cases.json')", "cases.json": "[7001]"},
        {"test_work.py": TEST, "README.md": "Double it.\n\n## Solution\n\n7001"},
        {
            "work.py": "picks = [7001]\n",
            "test_work.py": "from work import picks\n\ndef test_picks():\n"
            "    assert sorted(picks) == [7001]\n    assert len(picks) == 1\n",
        },
        {
            "work.py": "def pick():\n    return 7001\n",
            "test_work.py": "from work import pick\n\ndef test_pick():\n"
            "    assert pick() == 7001\n    assert type(pick()) is int\n",
        },
    ],
)
def test_no_hidden_case_and_no_whole_answer_is_handed_out(tmp_path, files):
    draft = draft_from_folder(write_files(tmp_path, {"work.py": DOUBLE} | files), "Title")
    assert "7001" not in handed_out(draft)


@pytest.mark.slow
def test_cases_that_a_test_finds_by_listing_its_folder_still_count(tmp_path):
    suite = """\
import pathlib
from work import double

def test_it():
    assert double(2) == 4
    for path in pathlib.Path(__file__).parent.glob("*.txt"):
        assert double(int(path.stem)) == int(path.read_text())
"""
    assert new(tmp_path, {"work.py": DOUBLE, "tests/test_it.py": suite, "tests/3.txt": "6"}) == 0
    assert earned(tmp_path, {"work.py": "def double(n):\n    return n * n\n"}) == {"double": False}


def test_doctests_may_be_saved_in_any_encoding(tmp_path):
    text = ">>> from work import double\r\n>>> double('é')\r\n'éé'\r\n"
    files = {"work.py": DOUBLE, "test_work.txt": text.encode("utf-16")}
    assert outline(draft_from_folder(write_files(tmp_path, files), "Title")) == ["double: double"]


def test_of_two_tests_with_one_name_the_last_counts_as_in_pytest(tmp_path):
    suite = "from work import *\ndef test_it(): assert double(1)\ndef test_it(): assert half(1)\n"
    files = {"work.py": f"{DOUBLE}def half(n):\n    return n / 2\n", "test_work.py": suite}
    assert outline(draft_from_folder(write_files(tmp_path, files), "Title")) == ["half: half"]


def test_a_kit_or_a_handout_in_the_folder_is_no_source(tmp_path):
    made = ("exercises/a/rubric.toml", "solutions/a/test_work.py", "a/test_a.py", "a/_checker/x")
    write_files(tmp_path, {"work.py": DOUBLE, "test_work.py": TEST} | dict.fromkeys(made, TEST))
    assert outline(draft_from_folder(tmp_path, "Title")) == ["double: double"]


def test_a_constant_that_tests_only_compare_with_is_given(tmp_path):
    files = {
        "work.py": "WIN = 'won'\nMOST = 21\n\ndef play():\n    return WIN\n",
        "test_work.py": "from work import *\n\n"
        "def test_play():\n    result = play()\n    assert result == WIN\n    assert MOST == 21\n",
    }
    stub = draft_from_folder(write_files(tmp_path, files), "Title").public["work.py"]
    assert "WIN = 'won'" in stub and "MOST = ..." in stub


def test_a_shipped_exercise_is_copied(tmp_path, monkeypatch):
    monkeypatch.setattr(to_do_list, "audit", lambda *_, **__: [])  # The original has its own.
    assert new(tmp_path, "dealing") == 0
    copy = Draft(tmp_path / "kit", "ex")
    assert copy.exercise.title == "Dealing" and "exercises/ex" in copy.read("solutions/pytest.ini")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("poker", "or one of classes, dealing, twenty_one"),
        ({"work.py": DOUBLE}, "has no tests"),
        ({"test_work.py": TEST}, "has no solution"),
        ({"work.py": "def double(n):\n    pass\n", "test_work.py": TEST}, "is a stub"),
        ({"work.py": "def double(n)\n", "test_work.py": TEST}, "work.py, line 1"),
        ({"queue.py": DOUBLE, "test_a.py": TEST.replace("work", "queue")}, "Rename queue.py"),
        ({"a.ipynb": "[1]"}, "not a notebook"),
        ({"a.ipynb": "{}", "b.ipynb": "{}"}, "name one of a.ipynb, b.ipynb"),
        ([cell("x = 1", "a", solution=True)], "no nbgrader test cell"),
        ([cell("# YOUR CODE HERE", "a", solution=True), NOTEBOOK[9]], "source folder"),
        ([cell("### BEGIN SOLUTION\nx = 1", "a", solution=True)], "without its END SOLUTION"),
        ([cell("### AUTOTEST x", "a", grade=True)], "--source_with_tests"),
    ],
)
def test_a_source_that_cannot_be_used_is_refused(source, cause, tmp_path, capsys):
    if isinstance(source, list):
        source = write_notebook(tmp_path / "a.ipynb", source)
    assert new(tmp_path, source) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "kit").exists()


def test_ctrl_c_leaves_nothing_behind(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(starting, "to_do_list_for", interrupt)
    source = write_files(tmp_path / "source", {"work.py": DOUBLE, "test_work.py": TEST})
    before = contents(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        starting.start_exercise("ex", tmp_path / "new/kit", str(source))
    assert contents(tmp_path) == before and not (tmp_path / "new").exists()


@pytest.mark.slow
def test_a_solution_that_fails_its_tests_is_the_first_thing_to_mend(tmp_path, capsys):
    assert new(tmp_path, {"work.py": DOUBLE.replace("2", "3"), "test_work.py": TEST}) == 1
    said = capsys.readouterr().out
    assert "1. The solution fails its own tests" in said and "test_work.py, line 4" in said
    assert not Draft(tmp_path / "kit", "ex").exercise.runs


@pytest.mark.slow
def test_a_suite_that_cannot_run_apart_runs_together(tmp_path):
    test = "import inspect\n" + TEST + "    assert '*' in inspect.getsource(double)\n"
    assert new(tmp_path, {"work.py": DOUBLE, "test_work.py": test}) == 0
    assert way_for(Draft(tmp_path / "kit", "ex").exercise).is_together


@pytest.mark.slow
def test_the_audit_notices_a_suite_that_tests_its_own_copy_of_the_work(tmp_path, capsys):
    assert new(tmp_path, {"work.py": DOUBLE, "test_work.py": TEST + DOUBLE}) == 1
    assert "test_work.py passes code that does nothing" in capsys.readouterr().out


@pytest.mark.slow
def test_a_slow_solution_gets_more_time_and_a_false_example_is_dropped(tmp_path, capsys):
    slow = (
        'import time\ndef double(n):\n    """\n    >>> double(0)\n    1\n    """\n'
        "    end = time.process_time() + n / 2\n"
        "    while time.process_time() < end:\n        sum(range(50_000))\n    return 2 * n\n"
    )
    assert new(tmp_path, {"work.py": slow, "test_work.py": TEST}) == 0
    assert Draft(tmp_path / "kit", "ex").exercise.seconds == 10
    assert '"not checked" for double' in capsys.readouterr().out


@pytest.mark.slow
def test_the_self_check_gives_no_star_for_a_task_without_an_example(tmp_path):
    assert new(tmp_path, {"work.py": DOUBLE, "test_work.py": TEST}) == 0
    assert main(["handout", "ex", "--kit", str(tmp_path / "kit"), "--out", str(tmp_path)]) == 0

    def check():
        command = [sys.executable, "check.py"]
        return subprocess.run(command, cwd=tmp_path / "ex", capture_output=True, encoding="utf-8")

    untouched = check()
    assert untouched.returncode == 1 and "(not started, not checked)" in untouched.stdout
    (tmp_path / "ex/work.py").write_text("def double(n):\n    return 0\n")
    assert "0 of 1 star so far, and 1 not checked" in check().stdout


STUB = "def double(n):\n    pass\n"
BY_PATH = """\
import importlib.util, os
from pathlib import Path
HERE = Path(__file__).resolve().parent

def load(file):
    path = {}
    assert os.path.exists(path)
    spec = importlib.util.spec_from_file_location("work", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module

work = load("work.py")
"""
EITHER = "try:\n    {}\nexcept ImportError:\n    {}\n"
BOTH = {"work.py": STUB, "solution.py": DOUBLE}
LAYOUTS = {
    "joined": (BY_PATH.format('os.path.join(os.path.dirname(__file__), "..", "work.py")'), BOTH),
    "relative": (BY_PATH.format('"../work.py"'), {"work.py": DOUBLE}),
    "by_argument": (BY_PATH.format("HERE.parent / file"), {"work.py": DOUBLE}),
    "in_src": (BY_PATH.format('HERE.parents[0] / "src" / "work.py"'), {"src/work.py": DOUBLE}),
    "solution_first": (EITHER.format("import solution as work", "import work"), BOTH),
    "solution_last": (EITHER.format("import work", "import solution as work"), BOTH),
    "no_stub": (EITHER.format("import solution as work", "import work"), {"work.py": DOUBLE}),
    "in_a_folder": (
        EITHER.format("from solutions import work", "import work"),
        {"work.py": STUB, "solutions/work.py": DOUBLE},
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", LAYOUTS)
def test_a_suite_reaches_the_students_file_however_it_loads_it(name, tmp_path):
    head, files = LAYOUTS[name]
    suite = f"{head}\ndef test_two():\n    assert work.double(2) == 4\n"
    assert new(tmp_path, files | {"tests/test_it.py": suite}) == 0
    class_ = {"right/work.py": DOUBLE, "wrong/work.py": DOUBLE.replace("2", "3")}
    results = grade(write_files(tmp_path / "in", class_), kit=tmp_path / "kit", jobs=1)
    assert {each.id: each.stars for each in results.grades} == {"right": 1, "wrong": 0}


def test_other_paths_and_fallbacks_are_left_alone(tmp_path):
    paths = 'MODEL = Path(__file__).parent / "../solution/work.py"\nCOPY = scratch / "work.py"\n'
    paths += 'COMMAND = "python ./work.py"\n'
    paths += EITHER.format("import reference", "import warnings; reference = None")
    files = {"work.py": STUB, "solution/work.py": DOUBLE, "tests/test_work.py": TEST + paths}
    draft = draft_from_folder(write_files(tmp_path, files), "Title")
    assert draft.hidden["test_work.py"] == (TEST + paths).encode()
