"""Make a sample class from the reference and the known mistakes, and grade it."""

import argparse
import tempfile
from pathlib import Path

from autograder.api import grade
from autograder.authoring.sample_class import make_sample_class
from autograder.base.records import Results
from autograder.cli.grading import add_run_arguments, conclude


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--students", type=int, default=30, metavar="N", help="default: 30")
    add("--exercise", metavar="NAME", help="default: the kit's exercise with the most stars")
    add("--keep", type=Path, metavar="DIR", help="keep the submissions, in this new folder")
    add_run_arguments(parser)


def run(options: argparse.Namespace) -> int:
    return conclude(options, _grade_a_sample)


def _grade_a_sample(options: argparse.Namespace) -> Results:
    with tempfile.TemporaryDirectory(prefix="grade-") as scratch:
        folder = options.keep or Path(scratch, "sample-class")
        exercise = make_sample_class(folder, options.students, options.exercise, kit=options.kit)
        return grade(
            folder,
            exercise,
            out=options.out,
            jobs=options.jobs,
            kit=options.kit,
            take_as="class",
            show_progress=True,
        )
