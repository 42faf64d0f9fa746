"""A class full of accidents is graded to the end, and each costs only its own criteria."""

import sys

import pytest

from autograder import Outcome
from tests.execution.processes import marked_environment, survivors
from tests.kit import changed, criterion, grade_all, lost, reference

BODIES = {
    "endless_loop": ("while True: pass", Outcome.TIMED_OUT, "values(2) did not finish in time"),
    "catches_everything": (
        "while True:\n        try:\n"
        "            while True: pass\n        except BaseException: pass",
        Outcome.TIMED_OUT,
        "did not finish in time",
    ),
    "prints_for_ever": ("while True: print('x' * 999)", Outcome.TIMED_OUT, "card_values.py, line"),
    "sleeps_for_ever": (
        "import time\n    while True: time.sleep(9)",
        Outcome.TIMED_OUT,
        "did not finish in time",
    ),
    "loops_inside_c": (
        "import itertools\n    return max(itertools.count())",
        Outcome.TIMED_OUT,
        "did not finish in time",
    ),
    "endless_recursion": ("return values(card)", Outcome.CRASHED, "raised RecursionError"),
    "hard_exit": ("import os\n    os._exit(0)", Outcome.CRASHED, "ended the program"),
    "soft_exit": ("exit()", Outcome.CRASHED, "raised SystemExit"),
    "interrupt": ("raise KeyboardInterrupt", Outcome.CRASHED, "raised KeyboardInterrupt"),
    "asks": ("return [int(input())]", Outcome.CRASHED, "raised EOFError"),
    "huge_number": ("return [10**100_000]", Outcome.FAILED, "<a huge number>"),
    "huge_list": ("return [0] * 10**7", Outcome.FAILED, "a list of 10000000 items"),
    "holds_itself": ("both = []\n    both.append(both)\n    return both", Outcome.FAILED, "[[["),
    "closes_its_files": ("import os\n    os.closerange(0, 99)", Outcome.CRASHED, "values"),
}
if sys.platform == "linux":
    BODIES |= {
        "ten_gigabytes": ("return bytearray(10**10)", Outcome.CRASHED, "used too much memory"),
        "segfault": ("import ctypes\n    ctypes.string_at(0)", Outcome.CRASHED, "segmentation"),
        "kills_itself": ("import os\n    os.kill(os.getpid(), 9)", Outcome.CRASHED, "was killed"),
        "leaves_a_child": (
            "import subprocess\n    subprocess.Popen(['sleep', '600'])",
            Outcome.GRADER_ERROR,
            "uses subprocess, which the sandbox does not allow",
        ),
        "writes_to_the_shared_folder": (
            "open('/tmp/card-values.log', 'a')",
            Outcome.GRADER_ERROR,
            "uses /tmp, which the sandbox does not allow",
        ),
        "writes_nonsense_to_the_grader": (
            "import os\n    for fd in range(3, 30):\n        try: os.write(fd, b'\\0\\0\\0\\2[]')"
            "\n        except OSError: pass\n    return [card]",
            Outcome.CRASHED,
            "values",
        ),
    }

STRAYS = {
    "endless_loop": "while True: pass",
    "menu_loop": "while True:\n    try: int(input())\n    except: pass",
    "hard_exit": "import os\nos._exit(0)",
    "soft_exit": "exit()",
    "input": "name = input('Who? ')",
    "failing_print": "print(1 / 0)",
    "syntax_error": "print 'hello'",
    "misplaced_return": "return 5",
    "closes_the_console": "import sys\nsys.stdout.close()\n1 / 0",
}

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    work = {"right": reference()}
    for name, (body, _, _) in BODIES.items():
        work[name] = changed(card_values=f"def values(card):\n    {body}\n")
    for name, stray in STRAYS.items():
        bust = reference()["bust.py"]
        work[f"stray {name}"] = changed(bust=f"{stray}\n{bust}\nprint(is_bust(3))\n")
    work["right again"] = reference()
    with marked_environment(tmp_path_factory.mktemp("mark")) as mark:
        return grade_all(work), mark


@pytest.mark.parametrize("name", BODIES)
def test_an_accident_in_a_function_costs_its_own_star(graded, name):
    grade, (_, outcome, words) = graded[0][name], BODIES[name]
    result = criterion(grade, "task2b")
    assert lost(grade) == {"task2b"}
    assert result.outcome == outcome
    assert result.earned is (None if outcome is Outcome.GRADER_ERROR else False)
    assert words in result.message
    assert len(result.message) < 500
    assert criterion(grade, "task2c").by_follow_through


@pytest.mark.parametrize("name", STRAYS)
def test_a_stray_statement_is_only_a_note(graded, name):
    grade = graded[0][f"stray {name}"]
    assert lost(grade) == set()
    assert [note.file for note in grade.notes] == ["bust.py"]


def test_nobody_else_is_affected(graded):
    assert lost(graded[0]["right"]) == lost(graded[0]["right again"]) == set()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_no_process_or_scratch_folder_is_left(graded):
    assert survivors(graded[1]) == []
    assert list(graded[1].iterdir()) == []
