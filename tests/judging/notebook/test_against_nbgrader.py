"""Generated notebooks get the points that `nbgrader autograde` gives them."""

import json
import os
import random
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.delivery.notebook_handout.notebooks import jupyter_environment
from tests.folders import write_files
from tests.judging.notebook.notebooks import graded, handed_in, source

# A right answer, and a test of it. {x} is one of a few names, so that questions share them.
QUESTIONS = [
    ("{x} = {n} * 2", "assert {x} == {n} + {n}"),
    ("def {x}(k):\n    return k + {n}", "assert {x}(1) == {n} + 1\n<assert {x}(-{n}) == 0>"),
    ("def {x}(k):\n    return k * {n}", "got = 0\ngot += {x}(0) == 0\n<got += {x}(1) == {n}>\ngot"),
    ("{x} = {n} / 9", "min(abs({x} / ({n} / 9)), 2) * 0.75"),
    ("stock.append({n})", "assert stock[-1] == {n}\nstock.pop()\nNone"),
    ("import math as {x}", "<assert {x}.floor({n}.5) == {n}>"),
    ("{n} + 100", "assert _ == 10{n}"),
    ("{x} = [{n}]", "{x}[0] == {n}"),
    ("{x} = {n}", "-abs({x})"),
    ("{x} = {n}", "assert {x} == {n}\n{x} * 100;"),
    ("{x} = '{n}'", "import sys\nif {x} != '{n}':\n    print('no', file=sys.stderr)"),
    ("%time {x} = {n}", "%%time\nassert {x} == {n}"),
    ("class {x}:\n    size = {n}", "kept = {x}\ndel {x}\nassert kept.size == {n}"),
]
SLIPS = [
    "{other}",
    "{other}",
    "raise NotImplementedError()",
    "{right}\n1 / 0",
    "1 / 0\n{right}",
    "{right}\nif",
    "{right}\nimport sys\nsys.exit()",
    "{right}\n{x} = None",
    "for _ in range(2):\n    pass\n{right}",
    "!true\n{right}",
    "",
]
SQL = """select a.student_id, c.name, g.auto_score from grade g
    join base_cell c on c.id = g.cell_id join submitted_notebook n on n.id = g.notebook_id
    join submitted_assignment a on a.id = n.assignment_id"""


def generated(seed, students):
    chance, cells, others = random.Random(seed), [("given", "given", "stock = [0]")], {}
    for number, (answer, test) in enumerate(chance.sample(QUESTIONS * 2, len(QUESTIONS) * 2)):
        x, n = chance.choice("xyz"), chance.randint(2, 8)
        test = test.replace("<", "### BEGIN HIDDEN TESTS\n").replace(">", "\n### END HIDDEN TESTS")
        cells += [("answer", f"a{number}", answer.format(x=x, n=n))]
        cells += [(chance.choice([2, 2.5]), f"t{number}", test.format(x=x, n=n))]
        others[f"a{number}"] = {"right": cells[-2][2], "other": answer.format(x=x, n=n - 1), "x": x}
    work = {"right": {}}
    for number in range(students):
        slips = {a: chance.choice(SLIPS).format(**others[a]) for a in chance.sample([*others], 14)}
        edits = {name: "pass" for _, name, _ in chance.sample(cells[::2], 3)}
        added = {name: f"{chance.choice('xyz')} = 3" for _, name, _ in chance.sample(cells, 5)}
        work[f"student{number}"] = {"answers": slips | edits, "after": added}
    return cells, work


def by_nbgrader(course, cells, students):
    files = {"source/hw/hw.ipynb": source(cells)}
    files |= {f"submitted/{n}/hw/hw.ipynb": handed_in(cells, **s) for n, s in students.items()}
    write_files(course, {path: json.dumps(each) for path, each in files.items()})
    environment = jupyter_environment(course / "jupyter")
    for step in ("generate_assignment", "autograde"):
        command = [sys.executable, "-m", "nbgrader", step, "hw"]
        subprocess.run(command, cwd=course, env=environment, check=True, capture_output=True)
    with closing(sqlite3.connect(course / "gradebook.db")) as database:
        return {(student, name): points for student, name, points in database.execute(SQL)}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6 if os.environ.get("THOROUGH") else 1))
def test_every_test_cell_gives_what_nbgrader_gives(tmp_path, seed):
    pytest.importorskip("nbgrader")
    cells, students = generated(seed, 5)
    grades = graded(tmp_path, cells, students)
    ours = {(name, each.id): each.points for name in grades for each in grades[name].criteria}
    assert ours == pytest.approx(by_nbgrader(tmp_path / "course", cells, students))
    assert len(set(ours.values())) > 4
