"""The commands as people on Windows use them: cp1252 output, and spaces and accents in paths."""

import json
import os
import re
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from autograder.results.review.marked_class import MarkedClass
from tests.folders import write_files
from tests.intake import downloads
from tests.kit import GRADE, reference
from tests.results.gradebooks.books import rows_of, saved
from tests.results.gradebooks.test_end_to_end import enrolled

SUITE = """import pytest
from autograder.testing import run_script
from doubling import double

@pytest.mark.criterion("double")
def test_double():
    assert double(2) == 4

@pytest.mark.criterion("greet")
def test_greet():
    run = run_script("greet.py", typed=["Zoë"])
    assert (run.output, run.exit_status) == ("Name? Hello, Zoë ★\\n", 0)
"""
RUBRIC = """title = "Twice"
stubs = ["doubling.py", "greet.py"]
runs = "{runs}"
[[criteria]]
id = "double"
title = "A number is doubled"
suite = "test_twice.py"
judges = ["double"]
hint = "Try 2."
[[criteria]]
id = "greet"
title = "A person is greeted"
suite = "test_twice.py"
judges = ["greet.py"]
hint = "Run it."
"""
RIGHT = {
    "doubling.py": "def double(n):\n    return 2 * n\n",
    "greet.py": "print(f\"Hello, {input('Name? ')} ★\")\n",
}
WRONG = {"doubling.py": "def double(n):\n    while True:\n        pass\n", "greet.py": "print(1)\n"}
STUBS = {"doubling.py": "def double(n):\n    raise NotImplementedError\n", "greet.py": "# Here.\n"}
NAMES = ("Inés Madeup", "Иван Sämple")


@pytest.fixture(autouse=True)
def folder(monkeypatch):
    """The working folder. Its temporary folder must be left empty."""
    with tempfile.TemporaryDirectory(prefix="Zoë's cours ") as name:
        (temporary := Path(name, "temp é 花")).mkdir()
        with monkeypatch.context() as patch:
            patch.chdir(name)
            patch.setenv("PYTHONIOENCODING", "cp1252")
            for variable in ("TMPDIR", "TEMP", "TMP"):
                patch.setenv(variable, str(temporary))
            yield Path(name)
        assert not list(temporary.glob("grade-*"))


def start(*command):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen(list(map(str, command)), encoding="cp1252", **pipes)


def run(*command, status=0):
    with start(*command) as process:
        output = process.communicate()[0]
    assert process.returncode == status and "Traceback" not in output, output
    return output


def grade(*arguments, status=0):
    return run(*GRADE, *arguments, status=status)


def results(field, out="grades"):
    stored = json.loads(Path(out, "results.json").read_bytes())
    return {each["student"]: each[field] for each in stored["submissions"]}


def write_kit(folder, runs="apart"):
    given = {**STUBS, "rubric.toml": RUBRIC.format(runs=runs), "README.md": "# Twice\n"}
    given["test_examples.py"] = ""
    write_files(folder / "my kit/exercises/twice", given)
    write_files(folder / "my kit/solutions/twice", {**RIGHT, "test_twice.py": SUITE})
    return "--kit", "my kit", "--exercise", "twice"


def test_the_demo_grades_its_class():
    output = grade("demo", "--students", 2, "--jobs", 1, "--out", "la démo")
    fewer, more = sorted(results("stars", "la démo").values())
    assert 0 < fewer < more
    assert "la démo" in output
    assert sys.platform == "linux" or output.count("protections are off") == 1


def test_a_zipped_download_fills_in_its_gradebook_by_a_policy_and_again(folder):
    works = dict(zip(NAMES, (RIGHT, RIGHT | {"greet.py": "print(1)\n"}), strict=True))
    students = [enrolled(person, "blackboard") for person in downloads.roster(works)]
    Path("mes élèves.csv").write_bytes(saved(rows_of("blackboard", students, {}), bom="\ufeff"))
    policy = 'due = 2026-03-09T23:59:00\ntimezone = "Europe/Berlin"\npenalty_per_day = 0.5\n'
    Path("règles.toml").write_text(policy, encoding="utf-8")
    call = [downloads.write("blackboard", works, folder), *write_kit(folder), "--jobs", 1]
    call += ["--gradebook", "mes élèves.csv", "--column", "Lab 3: Twenty-one"]
    for more, scores in (([], (2, 1)), (["--policy", "règles.toml"], (1, 0))):
        grade(*call, *more)
        assert results("score") == dict(zip(NAMES, scores, strict=True))
        points = {student: 10 * score for student, score in zip(students, scores, strict=True)}
        filled = saved(rows_of("blackboard", students, points), bom="\ufeff")
        assert Path("grades/mes élèves.csv").read_bytes() == filled
    if sys.platform == "win32":
        with open("grades/grades.csv", "rb"):  # As a spreadsheet holds it.
            before = Path("grades/results.json").read_bytes()
            assert "grades.csv" in grade(*call, "--forget", "policy", status=2)
        assert Path("grades/results.json").read_bytes() == before


@pytest.mark.parametrize("runs", ["apart", "together"])
def test_wildcards_find_functions_and_scripts(folder, runs):
    for name, files in zip(NAMES, (RIGHT, WRONG), strict=True):
        write_files(folder / "la classe" / f"{name} 1", files)
    write_files(folder / "la classe/Not Meant 2", RIGHT)
    grade(os.path.join("la cl?sse", "* 1"), *write_kit(folder, runs), "--jobs", 1)
    assert results("stars") == {f"{NAMES[0]} 1": 2, f"{NAMES[1]} 1": 0}
    hung = results("criteria")[f"{NAMES[1]} 1"][0]
    assert (hung["outcome"], hung["findings"][0]["line"]) == ("timed_out", 2)


def test_a_handout_checks_and_watches_the_work(folder, monkeypatch):
    grade("handout", "twenty_one", "--out", "à faire")
    (check,) = folder.glob("à faire/**/check.py")
    assert "0 of 10 stars" in run(sys.executable, check, status=1)
    for variable in ("TMPDIR", "TEMP", "TMP"):  # A killed process leaves its scratch folder.
        monkeypatch.setenv(variable, str(folder))
    with start(sys.executable, check, "--watch") as watching:
        try:
            assert any(line.startswith("0 of 10 stars at") for line in watching.stdout)
            write_files(check.parent, {"folds.py": reference()["folds.py"]})
            assert next(line for line in watching.stdout if " stars at" in line)[:2] == "2 "
        finally:
            watching.terminate()
            watching.communicate()


def test_a_mark_from_the_review_counts_in_the_next_run(folder):
    call = [write_files(folder / "Inés", RIGHT), *write_kit(folder), "--jobs", 1]
    grade(*call)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in grade("review", "--port", taken.getsockname()[1], status=2)
    (student,) = MarkedClass(Path("grades")).by_id.values()
    browser = build_opener(ProxyHandler({}))
    with start(*GRADE, "review", "--no-browser") as server:
        try:
            origin, query = re.search(r"(http://\S+)/\?(\S+)", server.stdout.readline()).groups()
            with browser.open(f"{origin}/?{query}") as page:
                assert "A person is greeted" in page.read().decode()
            form = urlencode({"student": student.form_value, "points": 0}).encode()
            address = f"{origin}/points?{query}&criterion=greet"
            browser.open(Request(address, form, {"Origin": origin})).close()
            grade(*call)  # While the review has the folder open.
        finally:
            server.terminate()
            server.communicate()
    assert results("score") == {"Inés": 1}
