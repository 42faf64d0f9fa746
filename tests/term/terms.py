"""Small terms on a kit of three-line exercises, which are quick to grade."""

import csv
import json
from datetime import datetime, timedelta

from autograder.cli import main
from tests.folders import write_files

NAMES = ("one", "two", "three")
DUE = {name: datetime(2026, 3, 9, 23, 59) + timedelta(7 * week) for week, name in enumerate(NAMES)}
TASKS = ("double", "triple")
CRITERION = """
[[criteria]]
id = "{task}"
title = "It can {task}"
suite = "test_sums.py"
judges = ["{task}"]
"""
SUITE = """import pytest
from sums import double, triple

@pytest.mark.criterion("double")
def test_double():
    assert double(5) == 10

@pytest.mark.criterion("triple")
def test_triple():
    assert triple(5) == 15
"""


def answer(right=2):
    """With so many of the two tasks right."""
    bodies = ["2 * n" if right > 0 else "n", "3 * n" if right > 1 else "n"]
    text = "".join(f"def {t}(n):\n    return {b}\n\n\n" for t, b in zip(TASKS, bodies, strict=True))
    return {"sums.py": text}


def write_kit(folder):
    criteria = "".join(CRITERION.format(task=task) for task in TASKS)
    stub = "".join(f"def {task}(n):\n    raise NotImplementedError\n\n\n" for task in TASKS)
    for name in NAMES:
        rubric = f'title = "Homework {name}"\nstubs = ["sums.py"]\n{criteria}'
        files = {
            f"exercises/{name}/rubric.toml": rubric,
            f"exercises/{name}/sums.py": stub,
            f"exercises/{name}/test_examples.py": "",
            f"solutions/{name}/sums.py": answer()["sums.py"],
            f"solutions/{name}/test_sums.py": SUITE,
        }
        write_files(folder, files)


def hand_in(folder, homework, **right):
    for student, count in right.items():
        write_files(folder / "downloads" / homework / student, answer(count))


def homework(name, more="", **days_late):
    times = (f'"{s}" = {(DUE[name] + timedelta(d)).isoformat()}' for s, d in days_late.items())
    return (
        f'\n[[homework]]\nexercise = "{name}"\nsubmissions = "downloads/{name}"\n'
        f"due = {DUE[name].isoformat()}\nhanded_in = {{ {', '.join(times)} }}\n{more}\n"
    )


def write_term(folder, *parts):
    if not (folder / "kit").exists():
        write_kit(folder / "kit")
    text = 'kit = "kit"\ntimezone = "Europe/Berlin"\n' + "\n".join(parts)
    (folder / "term.toml").write_text(text, encoding="utf-8")
    return folder / "term.toml"


def run_term(folder):
    return main(["term", str(folder / "term.toml"), "--out", str(folder / "grades"), "--jobs", "1"])


def table(folder):
    with (folder / "grades/term.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


def column(folder, name):
    return {key: row[name] for key, row in table(folder).items()}


def submissions(folder, name):
    results = json.loads((folder / "grades" / name / "results.json").read_text(encoding="utf-8"))
    return {each["id"]: each for each in results["submissions"]}
