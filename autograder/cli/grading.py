"""Grade one submission or a whole class, and write feedback pages and a table of grades."""

import argparse
from functools import partial
from pathlib import Path

from autograder.api import grade
from autograder.base.records import Results
from autograder.results.reports import terminal
from autograder.results.store.options import FORGETTABLE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "paths",
        nargs="*",
        type=Path,
        metavar="PATH",
        help="a .py file, notebook, zip or folder; a folder of them; or a course site's download."
        " Leave it out to regrade the work stored in DIR",
    )
    add("--exercise", metavar="NAME", help="default: recognised from the submissions")
    add_run_arguments(parser)
    kind = parser.add_mutually_exclusive_group()
    for name, meaning in (("single", "one submission"), ("class", "a class")):
        told = f"treat the input as {meaning}"
        kind.add_argument(f"--{name}", action="store_const", dest="take_as", const=name, help=told)
    add("--update", action="store_true", help="regrade these students, and keep the others in DIR")
    add("--fresh", action="store_true", help="regrade everyone, even if their work is unchanged")
    repeated = partial(add, action="append", default=[])
    repeated("--overrides", type=Path, metavar="FILE", help="a CSV of your marks; may be repeated")
    repeated(
        "--points", type=_weight, metavar="ID=N", help="set a criterion's points; may be repeated"
    )
    repeated("--drop", metavar="ID", help="leave out a criterion; may be repeated")
    repeated(
        "--forget",
        choices=FORGETTABLE,
        metavar="WHAT",
        help=f"stop using an option that DIR remembers: {', '.join(FORGETTABLE)}; may be repeated",
    )
    add("--policy", type=Path, metavar="FILE", help="a TOML file of the deadline and late penalty")
    add("--people", type=Path, metavar="FILE", help="a CSV that matches submissions to students")
    add("--gradebook", type=Path, metavar="FILE", help="fill in a copy of this gradebook")
    add(
        "--column", metavar="NAME", help="the gradebook column to fill in (default: the exercise's)"
    )
    add(
        "--bonus-worth",
        type=float,
        metavar="STARS",
        help="how many stars a bonus star counts for in the gradebook (default: 0)",
    )


def _weight(text: str) -> tuple[str, float]:
    criterion, _, points = text.partition("=")
    try:
        return criterion.strip(), float(points)
    except ValueError:
        raise argparse.ArgumentTypeError(f"write it as in task1=2.5, not {text!r}") from None


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--out",
        type=Path,
        default=Path("grades"),
        metavar="DIR",
        help="where the results go (default: ./grades)",
    )
    add("--jobs", type=int, metavar="N", help="how many to grade at once (default: all cores)")


def run(options: argparse.Namespace) -> int:
    options.points = dict(options.points)
    return show(grade(**vars(options), show_progress=True), options.out)


def show(results: Results, out: Path) -> int:
    """Print the results, and give the exit status."""
    terminal.show(results, out)
    return int(results.needs_attention)
