"""Where running apart would not be plain Python, the verdict is still plain pytest's."""

from pathlib import Path

import pytest

from autograder.exercise.kit import Kit
from autograder.exercise.tables import TomlTable
from tests.folders import write_files
from tests.judging.crossing.oracle import Case, graded, lost_by_plain_pytest, write_exercise

CASES = TomlTable.read(Path(__file__).with_name("gaps.toml")).values
QUICK = ("many_callbacks", "the_students_own_equality", "answers_that_cannot_cross")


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
    exercise = write_exercise(tmp_path, as_case(case), "seconds = 1", given=case.get("given"))
    write_files(exercise.folder, {"work.py": case["stub"]})
    results, _ = graded(Kit.at(tmp_path).exercise("cases"), students_of(case))
    verdicts = {student: own["work"].earned for student, own in results.items()}
    assert verdicts == {student: student.startswith("right") for student in results}


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [n for n, case in CASES.items() if case.get("plain", True) and "endless" not in n]
)
def test_plain_pytest_confirms_the_labels(tmp_path, name):
    case = CASES[name]
    for student, files in students_of(case).items():
        lost = lost_by_plain_pytest(tmp_path / student, as_case(case), files, case.get("given"))
        assert bool(lost) == student.startswith("wrong")
