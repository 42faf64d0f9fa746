"""Mark by hand, and answer the grader's questions, in a browser."""

import argparse
import threading
import webbrowser
from pathlib import Path

from autograder.base.console import say
from autograder.grading.steps import regrade
from autograder.results.review.serving import serve


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "out",
        nargs="?",
        type=Path,
        default=Path("grades"),
        metavar="DIR",
        help="the folder that the class was graded into (default: ./grades)",
    )
    add("--port", type=int, default=0, metavar="N", help="default: any free port")
    add("--no-browser", action="store_true", help="only print the address")


def run(options: argparse.Namespace) -> int:
    def announce(address: str) -> None:
        say(f"Reviewing {options.out} at {address}")
        say("Each mark is saved at once. Press Ctrl-C to stop.")
        if not options.no_browser:  # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    serve(options.out, options.port, announce, regrade)
    say(f"Stopped. The pages and tables in {options.out} have every mark.")
    return 0
