"""The zip, unpacked and run by its own scripts. `setup.sh` needs a package index."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from autograder.cli import main
from tests.delivery.gradescope.spec import checked, failed, is_unjudged, scored
from tests.execution.sandbox.world import needs_root
from tests.kit import changed, reference, write_class

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux"),
]
WEAK = {"AUTOGRADER_WITHOUT": "landlock,seccomp,audit"}


@pytest.fixture(scope="module")
def image():
    # Not pytest's own temporary folder, which `nobody` cannot enter.
    with tempfile.TemporaryDirectory(prefix="gradescope test ") as name:
        (folder := Path(name)).chmod(0o755)
        main(["gradescope", "twenty_one", "--out", f"{name}/a.zip", "--bonus-worth", "0.5"])
        with zipfile.ZipFile(folder / "a.zip") as archive:
            archive.extractall(folder / "source")
        (folder / "a.zip").unlink()
        subprocess.run(["bash", folder / "source/setup.sh"], cwd="/", check=True)
        yield folder


@pytest.fixture
def root(image):
    """A container of the image, with the permissions at their most open."""
    root = Path(tempfile.mkdtemp(dir=image))
    shutil.copytree(image / "source", root / "source")
    shutil.copy(root / "source/run_autograder", root)
    (root / "submission_metadata.json").write_text("{}")
    for name in ("", "source", "submission", "results"):
        (root / name).mkdir(exist_ok=True)
        (root / name).chmod(0o777 if name else 0o755)
    return root


def run(root, files, script="run_autograder", cwd=None, **environment):
    write_class(root, {"submission": files})
    environment = os.environ | {"TMPDIR": str(root)} | environment
    subprocess.run(["bash", root / script], cwd=cwd or root, env=environment, check=True)
    assert os.listdir(root / "results") == ["results.json"]
    return checked((root / "results/results.json").read_text())


def limit(root, **limits):
    path = root / "source/settings.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | limits))


def with_statements(code):
    return changed(bust=reference()["bust.py"] + code)


def is_bust_that(body):
    return changed(bust=f"def is_bust(score):\n    {body}\n")


def running_in(root):
    """Student code starts in a scratch folder under `root`."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            found += [process.name] * os.readlink(process / "cwd").startswith(str(root))
        except OSError:
            continue
    return found


def test_the_reference_earns_every_point(root):
    results = run(root, reference())
    assert results["score"] == 10.5 and len(scored(results)) == 11
    at_once = [test for test in results["tests"] if test["visibility"] == "visible"]
    assert len(at_once) == 11 and not any("score" in test for test in at_once)
    assert {test["status"] for test in results["tests"]} == {"passed"}


def test_a_mistake_costs_its_own_star_and_its_text_stays_text(root):
    results = run(root, is_bust_that("raise ValueError('<b>é\\x1b[2J')"), **WEAK)
    assert failed(results) == {"task2c"} and results["score"] == 9.5
    assert any("<b>é\\x1b[2J" in test["output"] for test in results["tests"])


def test_a_notebook_is_graded(root):
    code = "\n".join(reference()[name] for name in ("folds.py", "parsing.py"))
    cell = {"cell_type": "code", "source": code, "metadata": {}, "outputs": []}
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell]}
    results = run(root, {"work.ipynb": json.dumps(notebook)}, **WEAK)
    assert [test["score"] for test in scored(results)[:3]] == [1, 1, 0]


def test_an_endless_loop_costs_its_own_star(root):
    assert failed(run(root, is_bust_that("while True: pass"), **WEAK)) == {"task2c"}


def test_allocating_without_end_stays_within_the_memory_limit(root):
    results = run(root, with_statements("kept = [b'x' * 2**20 for _ in iter(int, 1)]"), **WEAK)
    assert results["score"] == 10.5 and "too much memory" in results["output"]


@pytest.mark.parametrize(
    ("files", "cause"),
    [({}, "No Python file"), ({"work.pdf": "%PDF"}, "work.pdf"), ({"a.ipynb": "{"}, "damaged")],
)
def test_what_cannot_be_read_needs_attention(root, files, cause):
    results = run(root, files)
    assert is_unjudged(results) and cause in results["output"]


@pytest.mark.parametrize(
    ("limits", "cause"), [({"most_seconds": 1}, "1 seconds"), ({"most_megabytes": 50}, "50 MB")]
)
def test_grading_past_a_limit_is_stopped_and_says_so(root, limits, cause):
    limit(root, **limits)
    results = run(root, is_bust_that("__import__('threading').Event().wait()"))
    assert is_unjudged(results) and cause in results["output"]
    assert not running_in(root)


def test_a_broken_grader_does_not_pass_for_wrong_work(root):
    (root / "source/autograder/judging/pool.py").write_text("raise RuntimeError('secret')")
    results = run(root, reference())
    assert is_unjudged(results) and "secret" not in str(results)


def test_there_are_results_even_without_python(root):
    (root / "source/python-path").write_text(str(root / "gone"))
    with pytest.raises(subprocess.CalledProcessError):
        run(root, reference())
    assert is_unjudged(checked((root / "results/results.json").read_text()))


def test_the_trial_in_setup_fails_when_the_reference_does(root):
    (root / "source/autograder/kit/solutions/twenty_one/bust.py").write_text("is_bust = bool")
    python = (root / "source/python-path").read_text().strip()
    command = [python, "-m", "autograder.delivery.gradescope.trial"]
    trial = subprocess.run(command, cwd=root / "source", capture_output=True, text=True)
    assert trial.returncode == 1 and "task2c" in trial.stdout


@pytest.mark.parametrize("script", ["run_autograder", "source/run_autograder"])
def test_the_root_is_found_from_the_script(root, script):
    assert "work.pdf" in run(root, {"work.pdf": "%PDF"}, script, cwd="/")["output"]


def test_the_root_is_found_from_the_working_folder_or_the_variable(root, image):
    script, files = image / "source/run_autograder", {"work.pdf": "%PDF"}
    assert "work.pdf" in run(root, files, script)["output"]
    (root / "results/results.json").unlink()
    assert "work.pdf" in run(root, files, script, cwd="/", AUTOGRADER_ROOT=str(root))["output"]


@needs_root
def test_without_landlock_student_code_reaches_neither_solutions_nor_results(root):
    attempts = [
        (f"{root}/source/autograder/kit/solutions/twenty_one/bust.py", "r"),
        (f"{root}/submission_metadata.json", "r"),
        (f"{root}/submission/bust.py", "a"),
        (f"{root}/results/results.json", "w"),
        (f"{root}/results/other.json", "w"),
    ]
    code = "".join(f"open({path!r}, {mode!r})\n" for path, mode in attempts)
    code += "raise ValueError(__import__('os').getresuid())\n"
    output = run(root, with_statements(code), **WEAK)["output"]
    assert output.count("PermissionError") == len(attempts)
    assert "(65534, 65534, 65534)" in output


def test_without_seccomp_no_process_outlives_the_run(root):
    (marks := root / "marks").mkdir()
    marks.chmod(0o777)
    code = (
        "import subprocess\n"
        f"subprocess.run('touch started; sleep 60 &', shell=True, cwd={str(marks)!r},"
        " start_new_session=True)\n"
    )
    assert run(root, with_statements(code), **WEAK)["score"] == 10.5
    assert (marks / "started").exists() and not running_in(root)


def test_setup_turns_to_apt_when_there_is_no_python(root):
    (tools := root / "tools").mkdir()
    for name in ("bash", "chmod", "dirname", "readlink", "stat"):
        (tools / name).symlink_to(shutil.which(name))
    (tools / "apt-get").write_text('#!/bin/sh\necho "apt-get $*"\n')
    (tools / "apt-get").chmod(0o755)
    command = [tools / "bash", root / "source/setup.sh"]
    setup = subprocess.run(command, env={"PATH": str(tools)}, capture_output=True, text=True)
    assert "python3-venv" in setup.stdout
    assert setup.returncode == 1 and "Python 3.10 or later" in setup.stderr
