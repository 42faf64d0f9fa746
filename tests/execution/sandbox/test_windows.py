"""A student's process on Windows: its time, its limits and its end."""

import os
import subprocess
import sys
from dataclasses import replace
from textwrap import indent

import pytest

from autograder import Outcome
from autograder.base.records import SourceFile, Submission
from autograder.exercise.kit import Kit
from autograder.judging.pool import Pool
from tests.kit import KIT, changed, copy_of_kit

if sys.platform != "win32":
    pytest.skip("needs Windows, or tests/windows/wine.sh", allow_module_level=True)

import _winapi

from autograder.execution.win32.process_list import IS_WINE, figures_of

needs_limits = pytest.mark.skipif(IS_WINE, reason="Wine ignores a job's limits")
RIGHT = "return [1, 11] if card == 11 else [card]"
GRADER = """import sys
from pathlib import Path
from autograder.execution.interpreter import start_python
child = start_python("tests.execution.sandbox.test_windows", "stay", Path.cwd())
print(child.pid, child.stdout.readline().decode(), flush=True)
sys.stdin.read()
"""


@pytest.fixture(scope="module")
def pool(tmp_path_factory):
    """For one criterion, as each process is slow to start."""
    root = copy_of_kit(tmp_path_factory.mktemp("kit"), "twenty_one", "mine")
    (root / "solutions/mine/mistakes.toml").unlink()
    whole = Kit.at(root).exercise("mine")
    with Pool(replace(whole, seconds=0.5, criteria=(whole.criterion("task2b"),)), 1) as pool:
        yield pool


def result_of(pool, body):
    source = f"def values(card):\n{indent(body, '    ')}\n"
    files = tuple(SourceFile(*each) for each in changed(card_values=source).items())
    ((_, grade),) = pool.grade([Submission("ada", "ada", files)])
    return grade.criteria[0]


@pytest.mark.parametrize(
    "loop", ["while card:\n    card += 0", "for _ in range(10**15):\n    abs(card)"]
)
def test_a_hang_names_its_loop(pool, loop):
    result = result_of(pool, f"abs(card)\n{loop}")
    assert (result.outcome, result.findings[0].line) == (Outcome.TIMED_OUT, 3)


@pytest.mark.parametrize("body", ["9**9**9", "import threading\nthreading.Event().wait()"])
def test_a_call_that_no_alarm_reaches_is_timed_out(pool, body):
    assert result_of(pool, body).outcome is Outcome.TIMED_OUT


def test_time_without_a_core_is_not_counted(pool):
    """Short spells of work, which take four times `seconds` on the clock."""
    slow = """import threading, time
if not vars(values):
    values.is_warm, start = True, time.process_time()
    for spell in range(1, 21):
        threading.Event().wait(0.1)
        while time.process_time() < start + spell * 0.015: pass
"""
    assert result_of(pool, slow + RIGHT).earned


def test_a_crash_is_called_one(pool):
    result = result_of(pool, "import faulthandler\nfaulthandler._read_null()")
    assert "crashed Python" in result.message


def test_a_read_only_file_is_not_left_for_the_next_student(pool):
    leave = "import os\nif not os.path.exists('left'): open('left', 'x').close()\n"
    assert result_of(pool, f"{leave}os.chmod('left', 0o400)\n{RIGHT}").earned
    assert result_of(pool, f"import os\nassert not os.path.exists('left')\n{RIGHT}").earned


def test_the_warning_names_the_limits_only_where_they_are_ignored(pool):
    assert result_of(pool, RIGHT).earned
    (warning,) = [each for each in pool.warnings if "protections are off" in each]
    assert "reading other files" in warning and "grader is killed" not in warning
    assert ("memory limit" in warning) == ("starting processes" in warning) == IS_WINE


@needs_limits
def test_memory_is_limited(pool):
    assert result_of(pool, f"bytes(300 * 2**20)\n{RIGHT}").earned
    assert "memory" in result_of(pool, f"bytes(700 * 2**20)\n{RIGHT}").message.lower()


@needs_limits
def test_no_process_starts(pool):
    start = "import subprocess, sys\nsubprocess.run([sys.executable, '-V'], check=True)"
    assert result_of(pool, f"{start}\n{RIGHT}").outcome is Outcome.GRADER_ERROR


@pytest.mark.skipif(IS_WINE, reason="Wine gives no states of threads")
def test_a_running_thread_is_not_taken_for_a_waiting_one():
    assert figures_of(os.getpid()).states[0] == "R"


def stay():
    print(os.getpid(), sys.prefix.encode().hex(), flush=True)
    _winapi.WaitForSingleObject(_winapi.GetCurrentProcess(), 600_000)


def test_a_child_has_no_launcher_before_it_and_ends_with_a_killed_grader(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    environment = os.environ | {"PYTHONPATH": str(KIT.root)}
    command = [sys.executable, "-c", GRADER]
    with subprocess.Popen(command, cwd=tmp_path, env=environment, **pipes) as grader:
        started, own, prefix = grader.stdout.readline().split()
        child = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, int(own))
        grader.kill()
    assert _winapi.WaitForSingleObject(child, 60_000) == _winapi.WAIT_OBJECT_0
    assert (started, bytes.fromhex(prefix).decode()) == (own, sys.prefix)
