"""Write what students receive: a folder with the sheet, stubs and self-check, and a zip of it."""

import argparse
from pathlib import Path

from autograder.base.console import say
from autograder.delivery.handout.writing import write_handout
from autograder.exercise.kit import Kit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("name", metavar="NAME", help="the exercise")
    add("--out", type=Path, required=True, metavar="DIR", help="for NAME/ and NAME.zip")
    add("--notebook", action="store_true", help="also write the exercise as one NAME.ipynb")


def run(options: argparse.Namespace) -> int:
    exercise = Kit.at(options.kit).exercise(options.name)
    notebook = None
    if options.notebook:
        from autograder.delivery.handout.notebook import notebook_bytes

        notebook = notebook_bytes(exercise)
    for path in write_handout(exercise, options.out, notebook):
        say(f"Wrote {path}")
    return 0
