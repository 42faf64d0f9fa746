"""A class of notebooks that use NumPy and matplotlib, graded by `grade` and by nbgrader."""

import json
import random
from pathlib import Path
from statistics import fmean, median

from benchmarks.classes import Json, code_cell, notebook
from benchmarks.tables import Figure
from benchmarks.timing import SCRIPTS, BenchmarkError, run
from benchmarks.tools import run_grade

GIVEN = """\
%matplotlib inline
import matplotlib.pyplot as plt
import numpy as np
rolls = np.random.default_rng(21).integers(1, 7, size=(2000, 2))"""
# An answer, a slip in it, and its test.
QUESTIONS = [
    ("sums = rolls.sum(axis=1)", ("axis=1", "axis=0"), "assert sums.shape == (2000,)"),
    (
        "def scaled(values):\n    return (values - values.mean()) / values.std()",
        ("std", "var"),
        "np.testing.assert_allclose(scaled(np.array([1.0, 5.0])), [-1, 1])",
    ),
    (
        "def running_mean(values):\n    return values.cumsum() / np.arange(1, len(values) + 1)",
        ("+ 1", "+ 2"),
        "assert running_mean(np.array([2, 4, 9])).tolist() == [2, 3, 5]",
    ),
    (
        "fig, ax = plt.subplots()\nax.plot(rolls[:, 0].cumsum())\nax.set_xlabel('roll')",
        ("xlabel", "ylabel"),
        "assert len(ax.lines) == 1 and ax.get_xlabel() == 'roll'",
    ),
    (
        "fig, ax = plt.subplots()\nax.hist(rolls[:, 1], bins=6)\nplt.show()",
        ("bins=6", "bins=5"),
        "assert len(ax.patches) == 6",
    ),
]


def notebook_class(students: int, repeats: int, folder: Path) -> list[Figure]:
    """Each student has a slip in a quarter of the answers, and a line of their own."""
    from nbgrader.api import Gradebook

    source, chance = folder / "source/dice/dice.ipynb", random.Random(21)
    _save(source, [answer for answer, _, _ in QUESTIONS])
    for number in range(students):
        answers = [a.replace(*slip) if chance.random() < 0.25 else a for a, slip, _ in QUESTIONS]
        answers[0] += f"\nme = {number}"
        _save(folder / f"submitted/student{number}/dice/dice.ipynb", answers)
    run([SCRIPTS / "grade", "new", "dice", "--kit", "kit", "--from", source], folder)
    run([SCRIPTS / "nbgrader", "generate_assignment", "dice"], folder)
    ours, theirs = [], []
    for number in range(repeats + 1):
        out, kit = folder / f"out{number}", str(folder / "kit")
        done, results = run_grade(folder / "submitted", out, students, "--kit", kit)
        ours.append(done.seconds)
        if number < repeats:
            command: list[str | Path] = [SCRIPTS / "nbgrader", "autograde", "dice", "--force"]
            theirs.append(run(command, folder).seconds)
    with Gradebook(f"sqlite:///{folder / 'gradebook.db'}") as book:
        scores = {each.student.id: each.score for each in book.assignment_submissions("dice")}
    if scores != {grade.student: grade.points for grade in results.grades}:
        raise BenchmarkError("nbgrader and grade gave different points.")
    ratios = [seconds / fmean(ours[n : n + 2]) for n, seconds in enumerate(theirs)]
    what = f"nbgrader against `grade`, on {students} notebooks with NumPy and matplotlib"
    measured = f"{median(theirs):.0f} s against {median(ours):.1f} s"
    return [Figure.of(what, measured, ratios, "×", at_least=8)]


def _save(path: Path, answers: list[str]) -> None:
    def cell(name: str, text: str, **marks: object) -> Json:
        plain = dict.fromkeys(("grade", "solution", "locked", "task"), False)
        return code_cell(
            name, text, nbgrader={"schema_version": 3, "grade_id": name} | plain | marks
        )

    cells = [cell("given", GIVEN, locked=True)]
    for number, (answer, (_, _, test)) in enumerate(zip(answers, QUESTIONS, strict=True)):
        cells.append(cell(f"answer{number}", answer, solution=True))
        cells.append(cell(f"test{number}", test, grade=True, locked=True, points=1))
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(notebook(cells)), encoding="utf-8")
