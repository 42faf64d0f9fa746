"""Add an exercise to a new or existing nbgrader course, with the rubric's points."""

import argparse
import shlex
from pathlib import Path

from autograder.authoring.verify.leaks import refuse_leaks
from autograder.base.console import say
from autograder.delivery.nbgrader.course import add_to_course
from autograder.delivery.nbgrader.course_settings import CONFIG, SAFEGUARDS
from autograder.exercise.kit import Kit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("name", metavar="NAME", help="the exercise, and the name of the assignment")
    add("--course", type=Path, required=True, metavar="DIR", help="created if it does not exist")
    add("--allow-leaks", action="store_true", help="go on even if the files give away an answer")


def run(options: argparse.Namespace) -> int:
    exercise = Kit.at(options.kit).exercise(options.name)
    if not options.allow_leaks:
        refuse_leaks(exercise)
    added = add_to_course(exercise, options.course, options.kit)
    for path in added.written:
        say(f"Wrote {path}")
    if added.is_kept:
        say(
            f"{added.notebook} was written by another version of the grader, and is kept as it is:"
            " it is still graded. To write it afresh, move its folder away and run this again."
        )
    elif not added.written:
        say(f"{added.notebook} is up to date.")
    if not added.has_safeguards:
        say(f"The course's settings were left alone. Consider adding these to {CONFIG}:")
        for line in SAFEGUARDS.splitlines():
            say(f"    {line}")
    say(f"Next, in {options.course}: nbgrader generate_assignment {shlex.quote(exercise.name)}")
    return 0
