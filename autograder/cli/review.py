"""Mark by hand, and answer the grader's questions, in a browser."""

import argparse
import threading
import webbrowser
from collections.abc import Callable
from pathlib import Path

from autograder.base.console import say
from autograder.base.errors import UsageError
from autograder.base.output_names import RESULTS, TERM_PAGE
from autograder.grading.steps import regrade
from autograder.results.reports.results_file import read_results
from autograder.results.review.serving import serve


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "out",
        nargs="?",
        type=Path,
        default=Path("grades"),
        metavar="DIR",
        help="the folder that the class or the term was graded into (default: ./grades)",
    )
    add("--port", type=int, default=0, metavar="N", help="default: any free port")
    add("--no-browser", action="store_true", help="print the address, and do not open a browser")


def run(options: argparse.Namespace) -> int:
    def announce(address: str) -> None:
        say(f"Reviewing {options.out} at {address}")
        say("Each mark is saved at once. Press Ctrl-C to stop.")
        if not options.no_browser:  # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    if (options.out / TERM_PAGE).exists():
        _review_term(options, announce)
    else:
        serve(options.out, options.port, announce, regrade)
    say(f"Stopped. The pages and tables in {options.out} include all your marks.")
    return 0


def _review_term(options: argparse.Namespace, announce: Callable[[str], None]) -> None:
    from autograder.cli.term import bring_up_to_date, show
    from autograder.term.outputs import term_file_of
    from autograder.term.term_file import DEFAULT_FILE

    folders = sorted(path.parent for path in options.out.glob(f"*/{RESULTS}"))
    if not folders:
        raise UsageError(f"No homework has been graded into {options.out} yet.")
    first = next((each for each in folders if read_results(each).needs_attention), folders[0])
    serve(first, options.port, announce, regrade, folders)
    say("Every mark is saved. Updating the term's totals.")
    show(bring_up_to_date(term_file_of(options.out) or DEFAULT_FILE, options.out, options.kit))
