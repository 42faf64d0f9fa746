"""Write what students receive: a folder with the sheet, stubs and self-check, and a zip of it."""

import argparse
import os
from pathlib import Path

from autograder.authoring.verify.leaks import refuse_leaks
from autograder.base.console import say
from autograder.delivery.handout.writing import write_handout
from autograder.exercise.kit import Kit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("name", metavar="NAME", help="the exercise")
    add("--out", type=Path, required=True, metavar="DIR", help="where NAME/ and NAME.zip go")
    add("--notebook", action="store_true", help="also write the exercise as one NAME.ipynb")
    add("--browser", action="store_true", help="also write NAME.html, which needs only a browser")
    add(
        "--runtime",
        default=os.environ.get("GRADE_BROWSER_RUNTIME"),
        metavar="SOURCE",
        help="a folder or a mirror from which --browser takes Python and the editor",
    )
    add("--allow-leaks", action="store_true", help="go on even if the files give away an answer")


def run(options: argparse.Namespace) -> int:
    exercise = Kit.at(options.kit).exercise(options.name)
    if not options.allow_leaks:
        refuse_leaks(exercise)
    notebook = page = None
    if options.notebook:
        from autograder.delivery.handout.notebook import notebook_bytes

        notebook = notebook_bytes(exercise)
    if options.browser:
        from autograder.delivery.browser.page import page_bytes

        page = page_bytes(exercise, options.runtime)
    for path in write_handout(exercise, options.out, notebook, page):
        say(f"Wrote {path}")
    return 0
