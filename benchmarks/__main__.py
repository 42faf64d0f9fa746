"""Time `grade` against its peers and its targets, and print the figures as Markdown."""

import argparse
import sys
import tempfile
from importlib.metadata import PackageNotFoundError
from pathlib import Path

from autograder.authoring.sample_class import MAX_STUDENTS
from benchmarks import machine, parts, tables, term_parts, time_shares
from benchmarks.browser_page import browser_page
from benchmarks.each_exercise import ROWS, each_exercise
from benchmarks.notebook_class import notebook_class
from benchmarks.timing import BenchmarkError
from benchmarks.tools import OURS, PEERS, Tool

USUAL_PARTS = ("peers", "cores", "cold", "check", "loop", "exercises", "profile")
LONG_PARTS = ("notebooks", "scale", "regrade", "similar", "term", "browser")
SCALE_STUDENTS = 500
LARGER = 10  # The class for two cores, so that starting up does not dominate.


def main() -> int:
    parser = _parser()
    options = parser.parse_args()
    if sys.platform != "linux":
        parser.error("the benchmark needs Linux, to pin commands to a core")
    if not 2 <= options.students <= MAX_STUDENTS // LARGER:
        parser.error(f"--students must be from 2 to {MAX_STUDENTS // LARGER}")
    if options.repeats < 1:
        parser.error("--repeats must be 1 or more")
    named = [*USUAL_PARTS, *LONG_PARTS] if options.all else options.only
    chosen = list(dict.fromkeys([*named, *["scale"] * options.scale]))
    peers = [tool for name, tool in PEERS.items() if name in options.peers and "peers" in chosen]
    tools = [OURS, *peers]
    try:
        print(machine.describe(dict.fromkeys(name for tool in tools for name in tool.packages)))
    except PackageNotFoundError as error:
        parser.error(f"{error.name} is not installed; run `pip install -e '.[bench]'`")
    try:
        with tempfile.TemporaryDirectory(prefix="benchmark-") as scratch:
            _measure(chosen, tools, options, Path(scratch))
    except (BenchmarkError, OSError) as error:
        print(f"benchmarks: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("--students", type=int, default=40, metavar="N", help="the class's size (default: 40)")
    add("--repeats", type=int, default=3, metavar="N", help="runs for each median (default: 3)")
    add("--only", nargs="+", choices=[*USUAL_PARTS, *LONG_PARTS], default=USUAL_PARTS, help="parts")
    add("--peers", nargs="+", choices=list(PEERS), default=list(PEERS), help="tools to compare")
    add("--exercises", nargs="+", choices=list(ROWS), default=list(ROWS), help="rows to time")
    add("--all", action="store_true", help="run every part")
    add("--scale", action="store_true", help="also grade 500 and 5,000 submissions")
    return parser


def _measure(
    chosen: list[str], tools: list[Tool], options: argparse.Namespace, scratch: Path
) -> None:
    students, repeats = options.students, options.repeats
    print("Warming up", file=sys.stderr)
    for number, tool in enumerate(tools):
        parts.warm_up(tool, scratch / f"warm{number}")
    cores, figures = len(machine.best_cores()), []
    try:
        for part in chosen:
            print(f"Measuring: {part}", file=sys.stderr)
            folder = scratch / part
            match part:
                case "peers":
                    graded = parts.same_class(tools, students, repeats, folder)
                    print(f"\n{tables.comparison(students, graded)}", flush=True)
                case "cores" if cores < 2:
                    print("\nTwo cores were not measured: only one CPU is usable.")
                case "cores":
                    figures += parts.two_cores(LARGER * students, repeats, folder)
                case "cold":
                    figures += parts.cold_start(3 * repeats, folder)
                case "check":
                    figures += parts.self_check(3 * repeats, folder)
                case "browser":
                    figures += browser_page(repeats, folder)
                case "loop":
                    figures += parts.endless_loops(repeats, folder)
                case "exercises":
                    figures += each_exercise(options.exercises, students, repeats, folder)
                case "profile":
                    shares = time_shares.profile(students, repeats, folder)
                    print(f"\n{tables.profile(shares)}", flush=True)
                case "notebooks":
                    figures += notebook_class(students, repeats, folder)
                case "regrade":
                    figures += term_parts.regrade(SCALE_STUDENTS, cores, repeats, folder)
                case "similar":
                    figures += term_parts.similar_work(10 * SCALE_STUDENTS, cores, folder)
                case "term":
                    figures += term_parts.unchanged_term(10, 300, cores, repeats, folder)
                case "scale":
                    figures += parts.scale(SCALE_STUDENTS, cores, folder)
    finally:
        if figures:  # Minutes of work are not lost to a later part's failure.
            print(f"\n{tables.figures(figures)}")


if __name__ == "__main__":
    sys.exit(main())
