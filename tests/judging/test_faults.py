"""What goes wrong outside a submission is never a student's zero, and loses nothing."""

import json
import os
import pickle
import signal
import subprocess
import sys

import pytest

from autograder import Finding, Outcome, grade, make_sample_class
from autograder.base.records import Submission
from autograder.base.result_text import explain
from autograder.execution.host.trouble import trouble_from
from autograder.exercise.kit import Kit
from autograder.judging.pool import Pool
from autograder.results.reports.pages import feedback_page
from tests.execution.processes import running, survivors, wait_until
from tests.kit import (
    GRADE,
    KIT,
    changed,
    copy_of_kit,
    criterion,
    grade_all,
    reference,
    run_grade,
    write_class,
)

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
A_TEST = "import pytest\n@pytest.mark.criterion('task1')\ndef test_it():\n    "
BROKEN_SUITES = {
    "syntax_error": "def test_it(:\n",
    "import_error": "import no_such_module\n",
    "no_test": "",
    "wrong_mark": A_TEST.replace("task1", "task9") + "assert True",
    "fails_the_reference": A_TEST + "1 / 0",
    "skips_everything": A_TEST + "pytest.skip()",
}


@pytest.mark.parametrize("name", BROKEN_SUITES)
def test_a_broken_suite_is_a_grader_error_for_right_and_wrong_work(tmp_path, name):
    copy_of_kit(tmp_path, "twenty_one", "twenty_one")
    (tmp_path / "solutions/twenty_one/test_folds.py").write_text(BROKEN_SUITES[name])
    work = {"right": reference(), "wrong": changed(folds=None)}
    for graded in grade_all(work, jobs=1, kit=Kit.at(tmp_path)).values():
        result = criterion(graded, "task1")
        assert (result.outcome, result.earned) == (Outcome.GRADER_ERROR, None)
        assert (graded.status, graded.stars) == ("needs_attention", None)
        assert criterion(graded, "task2b").earned
        told = feedback_page(graded, Submission(graded.id, graded.student), "Title")
        told += "".join(line for each in graded.unjudged for line in explain(each))
        assert "test_folds.py" in result.message and "test_folds" not in told
        assert "its hidden tests do not work" in told


def test_an_errors_own_words_and_the_cure_are_for_the_instructor_alone():
    trouble = pickle.loads(pickle.dumps(trouble_from("a step failed", KeyError("/home/secret"))))
    assert trouble.for_the_student == "The grader could not judge this: a step failed."
    assert str(trouble).endswith("a step failed (KeyError: '/home/secret'). Grade again.")


def test_an_output_folder_that_is_yet_to_be_made_is_private_too(tmp_path):
    assert tmp_path / "out" in Pool(KIT.exercise("dealing"), 0, [tmp_path / "out"])._private


def test_a_submission_that_cannot_be_judged_keeps_its_notes():
    submission = Submission("ada", "ada", notes=("Attempt 2 of 2.",), problem="It is a PDF.")
    with Pool(KIT.exercise("twenty_one"), 1) as pool:
        [(_, graded)] = pool.grade([submission])
    assert (graded.stars, graded.notes) == (None, (Finding("Attempt 2 of 2."),))


@pytest.mark.slow
def test_the_grades_do_not_depend_on_the_number_of_jobs_or_on_load(tmp_path):
    make_sample_class(tmp_path, 16)
    alone = grade(tmp_path, jobs=1)
    burners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(4)]
    try:
        crowded = grade(tmp_path, jobs=4)
    finally:
        for burner in burners:
            burner.kill()
            burner.wait()
    assert crowded == alone
    assert len({each.stars for each in alone.grades}) > 2


@pytest.mark.parametrize("exercise", KIT.names)
@pytest.mark.slow
def test_a_system_without_fork_or_sandbox_gives_the_same_stars(tmp_path, monkeypatch, exercise):
    make_sample_class(tmp_path, 4, exercise)
    if exercise == "twenty_one":
        looping = changed(card_values="def values(card):\n    while True: pass\n")
        write_class(tmp_path, {"looping": looping})
    usual = grade(tmp_path)
    monkeypatch.setenv("AUTOGRADER_WITHOUT", "fork,sandbox")
    plain = grade(tmp_path)
    assert [[(c.earned, c.outcome) for c in each.criteria] for each in plain.grades] == [
        [(c.earned, c.outcome) for c in each.criteria] for each in usual.grades
    ]
    assert len([line for line in plain.warnings if "protections are off" in line]) == 1


class SlowRun:
    """`grade` on right work that lingers in a stray loop, after an earlier run into `out`."""

    def __init__(self, tmp_path):
        self.mark, self.out = tmp_path / "tmp", tmp_path / "out"
        self.mark.mkdir()
        slow = changed(bust="for _ in range(10**15): pass\n" + reference()["bust.py"])
        self.arguments = [
            write_class(tmp_path / "class", {"a": slow, "b": slow}),
            "--out",
            self.out,
        ]
        grade(write_class(tmp_path / "earlier", {"z": reference()}), out=self.out)
        self.earlier = self.outputs()
        self.process = subprocess.Popen(
            [*GRADE, *self.arguments],
            env=os.environ | {"TMPDIR": str(self.mark)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.student = wait_until(self._looping_student)
        self.fork_server = running(self.mark)[self.student]
        self.worker = running(self.mark)[self.fork_server]

    def _looping_student(self):
        parents = running(self.mark)
        students = [pid for pid in parents if parents.get(parents[pid]) in parents]
        return next((pid for pid in students if _cpu_ticks(pid) > 40), None)

    def outputs(self):
        paths = (path for path in self.out.rglob("*") if ".autograder" not in path.parts)
        return {path: path.read_bytes() for path in paths if path.is_file()}

    def stars(self):
        entries = json.loads((self.out / "results.json").read_text())["submissions"]
        return {entry["id"]: entry["stars"] for entry in entries}


def _cpu_ticks(pid):
    try:
        with open(f"/proc/{pid}/stat") as stat:
            return int(stat.read().rpartition(")")[2].split()[11])
    except OSError:
        return 0


@on_linux
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
@pytest.mark.slow
def test_an_interrupted_run_leaves_no_process_and_can_be_run_again(tmp_path, name):
    run = SlowRun(tmp_path)
    run.process.send_signal(getattr(signal, name))
    assert "Traceback" not in run.process.communicate()[1]
    assert run.process.returncode == (-9 if name == "SIGKILL" else 130)
    assert survivors(run.mark) == []
    assert list(run.mark.iterdir()) == []
    assert run.outputs() == run.earlier
    assert run_grade(*run.arguments).returncode == 0
    assert run.stars() == {"a": 10, "b": 10}


@on_linux
@pytest.mark.parametrize("victim", ["worker", "fork_server", "student"])
@pytest.mark.slow
def test_a_process_killed_from_outside_is_retried(tmp_path, victim):
    run = SlowRun(tmp_path)
    os.kill(getattr(run, victim), signal.SIGKILL)
    run.process.communicate()
    assert run.process.returncode == 0
    assert run.stars() == {"a": 10, "b": 10}
    assert "was killed" not in (run.out / "results.json").read_text()
    assert survivors(run.mark) == []


@on_linux
@pytest.mark.slow
def test_a_second_run_into_the_same_folder_is_refused(tmp_path):
    run = SlowRun(tmp_path)
    run.process.send_signal(signal.SIGSTOP)
    second = run_grade(tmp_path / "earlier", "--out", run.out)
    run.process.send_signal(signal.SIGCONT)
    run.process.communicate()
    assert (second.returncode, run.process.returncode) == (2, 0)
    assert run.stars() == {"a": 10, "b": 10}


def test_grading_works_from_a_script_in_site_packages_such_as_a_kernel(monkeypatch):
    monkeypatch.setattr(sys, "argv", [os.path.join(pytest.__path__[0], "..", "launcher.py")])
    assert grade_all({"ada": reference()})["ada"].stars == 10
