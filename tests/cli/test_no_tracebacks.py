"""Odd locales, closed streams and Ctrl-C end in a status and a sentence."""

import os
import subprocess
import sys
import zipfile

import pytest

import autograder
from tests.kit import GRADE, run_grade, write_class

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell and signals"),
]
PDF = {"answers.pdf": "%PDF-1.4"}  # Reported without being judged, which is quick.
ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_any_name_is_written_under_an_ascii_locale(tmp_path):
    with zipfile.ZipFile(tmp_path / "班.zip", "w") as archive:
        for name in ("李明", "Zoë"):
            archive.writestr(f"{name}/answers.pdf", "%PDF-1.4")
    for more in ([], ["--update"]):
        run = run_grade("班.zip", "--class", "--out", "成绩", *more, cwd=tmp_path, **ASCII)
        assert (run.returncode, run.stderr) == (1, "")
    assert "李明" in (tmp_path / "成绩/feedback/李明.html").read_text(encoding="utf-8")
    assert autograder.read_results(tmp_path / "成绩").changes == ()


@pytest.mark.parametrize("redirect", ["<&- >&- 2>&-", "1</dev/null"])
def test_results_are_written_though_nothing_can_be_shown(tmp_path, redirect):
    write_class(tmp_path, {"ada": PDF})
    command = ["sh", "-c", f'"$@" {redirect}', "sh", *GRADE, "ada"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert (run.returncode, run.stderr) == (1, b"")
    assert autograder.read_results(tmp_path / "grades").grades[0].id == "ada"


def test_help_into_a_broken_pipe_is_quiet():
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        run = subprocess.run([*GRADE, "--help"], stdout=pipe, stderr=subprocess.PIPE)
    assert (run.returncode, run.stderr) == (0, b"")


INTERRUPTING = """
import signal, sys
def hook(event, arguments):
    if event == watched[0] and str(arguments[0]).endswith(watched[1]) and not done:
        done.append(True)
        signal.raise_signal(signal.SIGINT)
done, watched = [], sys.argv[1:3]
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(hook)
from autograder.cli import main
sys.argv = ["grade", "ada"]
sys.exit(main())
"""


@pytest.mark.parametrize(
    ("event", "name", "is_written"),
    [
        ("import", "dataclasses", False),
        ("os.rename", "new/results.json", False),
        ("os.remove", "journal.json", True),
    ],
)
def test_ctrl_c_leaves_all_results_or_none(tmp_path, event, name, is_written):
    write_class(tmp_path, {"ada": PDF})
    command = [sys.executable, "-c", INTERRUPTING, event, name]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 130
    assert run.stderr == "grade: Stopped.\n"
    assert (tmp_path / "grades/report.html").exists() == is_written
