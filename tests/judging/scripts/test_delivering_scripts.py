"""Scripts, and suites that run together, in the audit, the demo and all that is handed out."""

import subprocess
import sys

import pytest

from tests.folders import write_files
from tests.judging.scripts.script_kit import RIGHT, write_kit
from tests.kit import run_grade

pytestmark = pytest.mark.slow


def python(folder, *arguments):
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize("runs", ["apart", "together"])
def test_a_handout_checks_scripts(tmp_path, runs):
    write_kit(tmp_path, runs)
    assert run_grade("handout", "scripts", "--kit", ".", "--out", "o", cwd=tmp_path).returncode == 0
    folder = tmp_path / "o/scripts"
    write_files(folder, RIGHT | {"greet.py": RIGHT["greet.py"].replace("!", "?")})
    checked = python(folder, "check.py").stdout
    assert "2 of 3 stars" in checked and "Name: Eve" in checked and "first difference" in checked
    assert "1 failed, 1 passed" in python(folder, "-m", "pytest").stdout


def test_the_audit_tries_mutants_of_a_script_and_finds_a_leak(tmp_path):
    write_kit(tmp_path)
    with (tmp_path / "exercises/scripts/README.md").open("a") as sheet:
        sheet.write(RIGHT["greet.py"])
    audit = run_grade("verify", "--kit", tmp_path, "--jobs", 1).stdout
    assert "README.md holds the reference's greet.py" in audit
    assert audit.count("FAIL") == 1, audit


@pytest.mark.parametrize("command", [("handout", "--notebook", "--out"), ("nbgrader", "--course")])
def test_a_notebook_is_refused_with_the_reason(tmp_path, command):
    write_kit(tmp_path)
    done = run_grade(command[0], "scripts", *command[1:], "o", "--kit", ".", cwd=tmp_path)
    assert done.returncode == 2 and "greet.py is graded by running it" in done.stderr
    assert not (tmp_path / "o").exists()


def test_the_demo_works_and_the_report_says_what_together_gives_up(tmp_path):
    write_kit(tmp_path, "together")
    done = run_grade("demo", "--kit", ".", "--students", 4, "--jobs", 1, "--out", "o", cwd=tmp_path)
    assert done.returncode == 0, done.stdout
    (report,) = tmp_path.glob("o/**/report.html")
    assert "forge their verdict" in report.read_text(encoding="utf-8")
    pages = (page.read_text(encoding="utf-8") for page in report.parent.glob("feedback/*.html"))
    assert any("<kbd>Ada</kbd>" in page for page in pages)
