"""The notebook that students receive, and what `grade` makes of it."""

import io
import json
import zipfile

import nbformat
import pytest

import autograder
from autograder.delivery.handout.files import packed_checker
from autograder.delivery.handout.notebook import notebook_bytes
from autograder.exercise.kit import Kit
from tests.delivery.notebook_handout.notebooks import answered, works, write_odd_kit
from tests.kit import KIT, lost


def handout(exercise):
    return nbformat.reads(notebook_bytes(exercise).decode(), 4)


@pytest.mark.parametrize("name", KIT.names)
def test_each_task_has_its_text_and_then_its_check(name):
    exercise = KIT.exercise(name)
    notebook = handout(exercise)
    nbformat.validate(notebook)
    assert notebook_bytes(exercise) == notebook_bytes(exercise)
    order = []
    for cell in notebook.cells:
        if cell.source.startswith("## Task "):
            order.append(cell.source.split()[2].rstrip(":"))
        elif "\nself_check('" in cell.source:
            order.append(cell.source.split("'")[1])
    assert order[::2] == order[1::2]
    assert sorted(order[::2]) == sorted({criterion.task for criterion in exercise.criteria})
    text = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    assert "python check.py" not in text
    assert "__main__" not in code
    assert not [stub for stub in exercise.stubs if f"from {stub.path[:-3]} import" in code]


@pytest.mark.parametrize("name", KIT.names)
def test_the_packed_self_check_holds_nothing_of_the_solutions(name):
    exercise = KIT.exercise(name)
    with zipfile.ZipFile(io.BytesIO(packed_checker(exercise))) as archive:
        packed = {archive.read(member) for member in archive.namelist()}
    assert exercise.examples.text.encode() in packed
    assert not packed & {path.read_bytes() for path in exercise.solutions.glob("*.py")}


@pytest.mark.parametrize("name", KIT.names)
@pytest.mark.slow
def test_a_notebook_earns_the_stars_of_the_same_work_in_files(name, tmp_path):
    exercise = KIT.exercise(name)
    blank, expected = handout(exercise), {"stubs": {each.id for each in exercise.criteria}}
    notebooks = {"stubs": blank}
    for student, (files, stars) in works(exercise).items():
        notebooks[student], expected[student] = answered(blank, exercise, files), stars
    for student, notebook in notebooks.items():
        (tmp_path / student).mkdir()
        (tmp_path / student / f"{name}.ipynb").write_text(json.dumps(notebook))

    grades = {each.student: each for each in autograder.grade(tmp_path, take_as="class").grades}

    assert {student: lost(grade) for student, grade in grades.items()} == expected
    assert grades["reference"].notes == grades["stubs"].notes == ()


def test_an_exercise_of_another_shape(tmp_path):
    exercise = Kit.at(write_odd_kit(tmp_path / "kit")).exercise("odd")
    notebook = handout(exercise)
    nbformat.validate(notebook)
    starts = [cell.source.split("\n")[0] for cell in notebook.cells]
    assert [line for line in starts if not line.startswith("# Self-check")] == [
        *("# Odd shapes", "## How to work"),
        *("## Task 10: Twice as much", "# sizes.py"),
        *("## Task 1: A label", "# labels.py"),
        *("## Halving, which the sheet forgot", "# sizes.py"),
        *("## Before you hand in", "## Given: `units.py`"),
    ]
    assert "![A ruler](attachment:0.svg)" in notebook.cells[0].source
    assert "image/svg+xml" in notebook.cells[0].attachments["0.svg"]

    nbformat.write(
        answered(notebook, exercise, works(exercise)["reference"][0]), tmp_path / "a.ipynb"
    )
    assert autograder.grade(tmp_path / "a.ipynb", kit=tmp_path / "kit").grades[0].stars == 3
