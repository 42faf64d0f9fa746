"""What an instructor may bring: folders with tests, and nbgrader notebooks."""

import json
from pathlib import Path

from autograder.exercise.tables import TomlTable

FOLDERS = TomlTable.read(Path(__file__).with_name("folders.toml")).values


def cell(source, id="", kind="code", **marks):
    metadata = {"nbgrader": {"grade_id": id, **marks}} if id else {}
    return {"cell_type": kind, "source": source.splitlines(keepends=True), "metadata": metadata}


def write_notebook(path, cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"cells": cells, "nbformat": 4, "metadata": {}}), encoding="utf-8")
    return path


NOTEBOOK = [
    cell("# Scores\n\nAdd up what is in `scores.txt`.", kind="markdown"),
    cell(
        "%matplotlib inline\nfrom nose.tools import assert_equal\nimport rounding\n"
        "SCORES = [int(each) for each in open('scores.txt')]\nSCORES",
        "set-up",
        locked=True,
    ),
    cell(
        'def mean(values):\n    """The mean, rounded."""\n    ### BEGIN SOLUTION\n'
        "    return rounding.tidy(sum(values) / len(values))\n    ### END SOLUTION",
        "mean",
        solution=True,
    ),
    cell("%time mean([1, 2])"),
    cell(
        '"""The mean is right."""\nassert_equal(mean([2, 4]), 3)\n### BEGIN HIDDEN TESTS\n'
        "def close(a, b):\n    return abs(a - b) < 0.01\nassert close(mean([7001, 1]), 3501)\n"
        "### END HIDDEN TESTS",
        "mean-test",
        grade=True,
        points=2.5,
    ),
    cell("Now the best, and how far it lies above the mean.", kind="markdown"),
    cell(
        "### BEGIN SOLUTION\nbest = sorted(SCORES)[-1]\nlead = best - mean(SCORES)\n"
        "### END SOLUTION\nprint(lead)",
        "lead",
        solution=True,
    ),
    cell(
        "### BEGIN HIDDEN TESTS\nassert close(lead, 4)\nassert best == max(SCORES)\n"
        "### END HIDDEN TESTS",
        "cell-0a1b",
        grade=True,
        points=1,
    ),
    cell("def doubled(values):\n    return [2 * each for each in values]", "whole", solution=True),
    cell("assert doubled(SCORES) == [2, 10, 18]", "doubled", grade=True, points=1),
    cell("Because of outliers.", "why", "markdown", grade=True, solution=True, points=3),
    cell(
        "Draw it.\n=== BEGIN MARK SCHEME ===\nOne for the axes.\n=== END MARK SCHEME ===",
        "plot",
        "markdown",
        task=True,
        points=2,
    ),
]
BESIDE_THE_NOTEBOOK = {
    "scores.txt": "1\n5\n9\n",
    "rounding.py": "def tidy(number):\n    return round(number, 2)\n",
    "notes.txt": "For me alone.",
}
