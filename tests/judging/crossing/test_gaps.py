"""Where running apart would not be plain Python, the verdict is still plain pytest's."""

import sys
from pathlib import Path

import pytest

from autograder.exercise.kit import Kit
from autograder.exercise.tables import TomlTable
from tests.folders import write_files
from tests.judging.crossing.oracle import (
    Case,
    graded,
    lost_by_plain_pytest,
    with_more_rubric,
    write_exercise,
)

CASES = {
    name: case
    for file in ("gaps.toml", "course_idioms.toml")
    for name, case in TomlTable.read(Path(__file__).with_name(file)).values.items()
}
QUICK = ("many_callbacks", "the_students_own_equality", "answers_that_cannot_cross")
QUICK += ("reload_hides_a_crash", "settings_in_pyproject_toml", "skip_optional_bonus")


def students_of(case):
    """The wrong ones come first, so that they meet the suite before the right ones do."""
    kinds = ("wrong", "right")
    return {f"{k} {n}": {"work.py": code} for k in kinds for n, code in enumerate(case[k])}


def as_case(case):
    return {"work": Case(" ".join(case["judges"]), case["right"][0], (), case["suite"])}


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name not in QUICK)) for name in CASES]
)
def test_right_work_earns_the_star_and_wrong_work_loses_it(tmp_path, name):
    case = CASES[name]
    hidden, given = case.get("hidden"), case.get("given")
    exercise = write_exercise(tmp_path, as_case(case), "seconds = 1", hidden, given)
    write_files(exercise.folder, {"work.py": case["stub"]} | case.get("data", {}))
    results, _ = graded(Kit.at(tmp_path).exercise("cases"), students_of(case))
    verdicts = {student: own["work"].earned for student, own in results.items()}
    assert verdicts == {student: student.startswith("right") for student in results}


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [n for n, case in CASES.items() if case.get("plain", True) and "endless" not in n]
)
def test_plain_pytest_confirms_the_labels(tmp_path, name):
    case = CASES[name]
    others = case.get("given", {}) | case.get("hidden", {}) | case.get("data", {})
    for student, files in students_of(case).items():
        lost = lost_by_plain_pytest(tmp_path / student, as_case(case), files, others)
        assert bool(lost) == student.startswith("wrong")


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse other things.")
def test_right_work_that_the_sandbox_refuses_is_a_question(tmp_path):
    suite = "from work import save\ndef test(tmp_path): assert save(tmp_path / 'a') == 1"
    right = "def save(path):\n    return path.write_text('x')\n"
    private = right.replace("return", "path.touch(); path.chmod(0o600); return")
    exercise = write_exercise(tmp_path, {"work": Case("save", right, (), suite)})
    result = graded(exercise, {"ada": {"work.py": private}})[0]["ada"]["work"]
    assert result.earned is None and "uses chmod, which the sandbox" in result.message


def test_a_comparison_that_should_raise_is_named_together(tmp_path):
    suite = """from work import Size
def test(tmp_path):
    with pytest.raises(TypeError):
        Size() < Size()
"""
    right = "class Size:\n    value = 1\n"
    exercise = write_exercise(tmp_path, {"work": Case("Size", right, (), suite)})
    wrong = f"{right}    def __lt__(self, other):\n        return True\n"
    result = graded(exercise, {"ada": {"work.py": wrong}})[0]["ada"]["work"]
    assert "Size() < Size() raised no error" in result.message


def test_a_patch_through_the_students_import_is_a_question(tmp_path):
    suite = """import work
def test(monkeypatch):
    monkeypatch.setattr("work.random.randint", lambda low, high: 40)
    assert work.roll() == 40
"""
    right = "import random\ndef roll():\n    return random.randint(1, 6)\n"
    other = "from random import *\ndef roll():\n    return randint(1, 6)\n"
    exercise = write_exercise(tmp_path, {"work": Case("roll", right, (), suite)})
    result = graded(exercise, {"ada": {"work.py": other}})[0]["ada"]["work"]
    assert result.earned is None and "imports random another way" in result.message


def test_a_suite_may_assume_that_no_other_suite_has_run(tmp_path):
    code = "pile = []\ndef add(card): pile.append(card)\ndef size(): return len(pile)\n"
    fills = "from work import add\ndef test(tmp_path): assert add(1) is None"
    exercise = write_exercise(tmp_path, {"work": Case("add", code, (), fills)})
    is_empty = "from work import size\ndef test(): assert size() == 0"
    write_files(exercise.solutions, {"test_size.py": is_empty})
    more = '[[criteria]]\nid = "size"\ntitle = "Size"\nsuite = "test_size.py"\njudges = ["size"]'
    students = {"ada": {"work.py": code}, "bo": {"work.py": code.replace("len(pile)", "1")}}
    results, _ = graded(with_more_rubric(exercise, more), students)
    assert [results[name]["size"].earned for name in students] == [True, False]


def test_a_missing_method_is_named_when_a_test_only_looks_it_up(tmp_path):
    suite = "from work import Box\ndef test(tmp_path): Box().size"
    right = "class Box:\n    def size(self):\n        return 0\n"
    exercise = write_exercise(tmp_path, {"work": Case("Box", right, (), suite)})
    stub = right.replace("return 0", "raise NotImplementedError")
    write_files(exercise.folder, {"work.py": stub})
    students = {"ada": {"work.py": right.replace("size", "count")}}
    result = graded(Kit.at(tmp_path).exercise("cases"), students)[0]["ada"]["work"]
    assert result.message == "Box has no method size"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux limits the address space.")
def test_too_many_threads_are_a_question(tmp_path):
    right = "def one():\n    return 1\n"
    crowd = "import threading\ndef one():\n    for _ in range(300):\n"
    crowd += "        threading.Thread(target=threading.Event().wait).start()\n    return 1\n"
    suite = "from work import one\ndef test(): assert one() == 1"
    exercise = write_exercise(tmp_path, {"work": Case("one", right, (), suite)})
    result = graded(exercise, {"ada": {"work.py": crowd}})[0]["ada"]["work"]
    assert result.earned is None and "limit on threads" in result.message
