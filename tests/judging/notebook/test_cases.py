"""Each test cell is judged where it stands."""

from pathlib import Path

import pytest

from autograder.exercise.tables import TomlTable
from tests.judging.notebook.notebooks import graded, points_of

CASES = TomlTable.read(Path(__file__).with_name("cases.toml")).values["cases"]
QUICK = ("student_uses_a_name_again", "cells_are_found_again", "what_a_kernel_gives_a_cell")


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=() if n in QUICK else pytest.mark.slow) for n in CASES]
)
def test_each_student_gets_the_labelled_points(tmp_path, name):
    case = CASES[name]
    for package in case.get("needs", ()):
        pytest.importorskip(package)
    students = case["students"]
    grades = graded(tmp_path, case["cells"], students, case.get("files", ()), case.get("seconds"))
    assert {name: points_of(grade) for name, grade in grades.items()} == {
        name: student["points"] for name, student in students.items()
    }
