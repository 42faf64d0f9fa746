"""Make submissions out of the reference, and grade them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from autograder.base.records import SourceFile, Submission
from autograder.exercise.kit import Kit
from autograder.exercise.mistakes import read_reference
from autograder.judging.pool import Pool
from tests.folders import write_files

GRADE = [sys.executable, "-m", "autograder"]
KIT = Kit.at()


def reference(exercise="twenty_one"):
    return {file.path: file.text for file in read_reference(KIT.exercise(exercise))}


def stubs(exercise="twenty_one"):
    return {file.path: file.text for file in KIT.exercise(exercise).stubs}


def copy_of_kit(root, exercise, name):
    """A kit in `root` that a test may change, with one built-in exercise under `name`."""
    for part in ("exercises", "solutions"):
        shutil.copytree(KIT.root / part / exercise, root / part / name)
    return root


def changed(exercise="twenty_one", **modules):
    """The reference with some modules replaced, added or, for None, left out."""
    files = reference(exercise) | {f"{name}.py": text for name, text in modules.items()}
    return {path: text for path, text in files.items() if text is not None}


def grade_all(work, exercise="twenty_one", jobs=2, kit=KIT):
    """Grade {student: {file: text}} without touching the disk."""
    submissions = [
        Submission(name, name, tuple(_source(path, text) for path, text in files.items()))
        for name, files in work.items()
    ]
    with Pool(kit.exercise(exercise), min(jobs, len(work))) as pool:
        return {grade.id: grade for _, grade in pool.grade(submissions)}


def _source(path, text):
    return text if isinstance(text, SourceFile) else SourceFile(path, text)


def lost(grade):
    return {result.id for result in grade.criteria if not result.earned}


def criterion(grade, criterion_id):
    return next(result for result in grade.criteria if result.id == criterion_id)


def write_class(folder, work):
    for student, files in work.items():
        write_files(Path(folder, student), files)
    return folder


def run_grade(*arguments, cwd=None, **environment):
    return subprocess.run(
        [*GRADE, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        stdin=subprocess.DEVNULL,
        cwd=cwd,
        env=os.environ | {"PYTHONUTF8": "1"} | environment,
    )
