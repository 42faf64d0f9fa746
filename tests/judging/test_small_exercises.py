"""What a script leaves behind, what `forbid` lists, and limits that are the grader's own."""

import json
import subprocess
import sys

import pytest

from tests.folders import write_files
from tests.judging.crossing.oracle import Case, graded, with_more_rubric, write_exercise

TOTAL = "def total(numbers):\n    return sum(numbers)\n"
TOTALS = {"it": Case("total", TOTAL, ("", ""), "from work import *\ndef test(): assert total([1])")}


def test_the_seed_of_a_script_ends_with_its_run(tmp_path):
    script = "import random\nprint(random.random())\nrandom.seed(1)\n"
    suite = """from autograder.testing import run_script
def test_varies():
    assert len({run_script("work.py").output for _ in range(3)}) == 3
"""
    exercise = write_exercise(tmp_path, {"it": Case("it.py", script, ("", ""), suite)})
    fixed = "import random\nrandom.seed(1)\nprint(random.random())\n"
    results, _ = graded(exercise, {"ada": {"it.py": script}, "bob": {"it.py": fixed}})
    assert [results[name]["it"].earned for name in ("ada", "bob")] == [True, False]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("assert total([1])", "returned 0, and the check"),
        ("assert total([1]) + 1 == 2", "got 1 after total"),
    ],
)
def test_a_hint_can_match_the_sentence_that_the_student_reads(tmp_path, body, words):
    suite = f"from work import total\ndef test_it_adds():\n    {body}\n"
    mistake = f"""[[mistakes]]
id = "zero"
title = "Always 0"
hint = "Add them."
lost = ["it"]
edit = [["it.py", "sum(numbers)", "0"]]
when = "'{words}' in message"
"""
    cases = {"it": Case("total", TOTAL, (), suite)}
    exercise = write_exercise(tmp_path, cases, hidden={"mistakes.toml": mistake})
    results, _ = graded(exercise, {"ada": {"it.py": TOTAL.replace("sum(numbers)", "0")}})
    result = results["ada"]["it"]
    assert 'the check "it adds"' in result.message and result.diagnosis.id == "zero"


def test_each_forbidden_line_is_listed(tmp_path):
    exercise = with_more_rubric(write_exercise(tmp_path, TOTALS), 'forbid = ["loops", "call len"]')
    code = "def total(row):\n    for n in row:\n        pass\n    return len(row)\n"
    results, _ = graded(exercise, {"ada": {"it.py": code}})
    assert [each.line for each in results["ada"]["it"].findings] == [2, 4]


def test_a_reference_that_looks_like_a_stub_gives_nobody_a_zero(tmp_path):
    code = "def total(numbers):\n    'Add them up.'\n"
    suite = "from work import total\ndef test(): assert total.__doc__"
    exercise = write_exercise(tmp_path, {"it": Case("total", code, (), suite)})
    results, warnings = graded(exercise, {"ada": {"it.py": code}})
    assert results["ada"]["it"].earned is None
    assert any("total is not written yet" in each for each in warnings)


def test_a_suite_that_cannot_be_read_is_not_called_broken(tmp_path):
    exercise = write_exercise(tmp_path, TOTALS, hidden={"conftest.py": "raise OSError(5, 'I/O')"})
    results, warnings = graded(exercise, {"ada": {"it.py": TOTAL}})
    assert results["ada"]["it"].earned is None
    assert not any("broken" in each for each in warnings)


@pytest.mark.skipif(sys.platform != "linux", reason="Only there is the limit enforced.")
def test_a_low_limit_on_the_grader_s_memory_costs_no_star(tmp_path):
    write_exercise(tmp_path / "kit", TOTALS)
    hungry = TOTAL.replace("return", "bytes(450 * 2**20)\n    return")
    write_files(tmp_path, {"ada/it.py": hungry})
    grade = [sys.executable, "-m", "autograder", "ada", "--kit", "kit", "--exercise", "cases"]
    limited = ["sh", "-c", 'ulimit -v 450000 && exec "$@"', "sh", *grade, "--jobs", "1"]
    subprocess.run(limited, cwd=tmp_path, capture_output=True, check=False)
    (entry,) = json.loads((tmp_path / "grades/results.json").read_text())["submissions"]
    assert entry["stars"] is None and "ulimit -v" in entry["criteria"][0]["message"]
