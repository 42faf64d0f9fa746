"""Grade small exercises, and ask plain pytest, run afresh, for the right verdicts."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from textwrap import dedent

from autograder.base.records import SourceFile, Submission
from autograder.exercise.kit import Kit
from autograder.judging.pool import Pool
from tests.folders import write_files

HAS_TESTS = '[[criteria]]\nid = "tests"\ntitle = "Tests"\ncheck = "has_tests"\nat_least = 1'


@dataclass(frozen=True)
class Case:
    """One criterion, with a suite and a module of its own. `work` in the suite is that module.

    The slip turns the right code into wrong code.
    """

    judges: str
    right: str
    slip: tuple[str, str]
    suite: str

    @property
    def wrong(self):
        assert self.slip[0] in self.right
        return self.right.replace(*self.slip)


def files_of(cases, wrong=()):
    return {
        f"{name}.py": dedent(case.wrong if name in wrong else case.right)
        for name, case in cases.items()
    }


def suites_of(cases):
    return {
        f"test_{name}.py": "import pytest\n" + dedent(case.suite).replace("work", name)
        for name, case in cases.items()
    }


def write_exercise(root, cases, rubric="", hidden=None, given=None):
    given = given or {}
    criteria = "".join(
        f'[[criteria]]\nid = "{name}"\ntitle = "{name}"\nsuite = "test_{name}.py"\n'
        f"judges = {json.dumps(case.judges.split())}\n"
        for name, case in cases.items()
    )
    stubs = dict.fromkeys(files_of(cases), "# Your code goes here.\n")
    head = f'title = "Cases"\nstubs = {json.dumps([*stubs])}\n{rubric}\n'
    head += f"given = {json.dumps([*given])}\n" if given else ""
    public = {"rubric.toml": head + criteria, "test_examples.py": "", "README.md": "# Cases\n"}
    write_files(root / "exercises/cases", stubs | public | given)
    write_files(root / "solutions/cases", files_of(cases) | suites_of(cases) | (hidden or {}))
    return Kit.at(root).exercise("cases")


def with_more_rubric(exercise, text):
    with (exercise.folder / "rubric.toml").open("a") as rubric:
        rubric.write(f"{text}\n")
    return Kit.at(exercise.folder.parents[1]).exercise(exercise.name)


def graded(exercise, students, jobs=1, way=""):
    """Each student's results by criterion, and the warnings. All must have run in that `way`."""
    submissions = [
        Submission(name, name, tuple(SourceFile(*file) for file in files.items()))
        for name, files in students.items()
    ]
    with Pool(exercise, jobs) as pool:
        grades = {grade.id: grade for _, grade in pool.grade(submissions)}
    for grade in grades.values() if way else ():
        assert f"ran {way}" in grade.how_tests_ran, grade.how_tests_ran
    results = {name: {each.id: each for each in grade.criteria} for name, grade in grades.items()}
    return results, list(pool.warnings)


def lost_by_plain_pytest(folder, cases, files, others=None):
    write_files(folder, files | suites_of(cases) | (others or {}))
    (folder / "setup.cfg").write_text("[tool:pytest]")  # So that pytest looks no further up.
    command = [sys.executable, "-m", "pytest", "-q", "--tb=no", "-rfE", "-pno:cacheprovider"]
    done = subprocess.run(
        [*command, "--continue-on-collection-errors"],
        cwd=folder,
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
        env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "COLUMNS": "300"},
    )
    assert done.returncode in (0, 1), done.stdout
    failures = [x for x in done.stdout.splitlines() if x.startswith(("FAILED", "ERROR", "SUBFAIL"))]
    return {name for name in cases if any(f"test_{name}.py" in line for line in failures)}
