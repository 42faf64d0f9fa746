"""Grade every homework of a term, and work out each student's total."""

import argparse
import sys
from pathlib import Path

from autograder.base.console import Console, Line, say
from autograder.base.output_names import TERM_PAGE
from autograder.base.phrases import counted
from autograder.cli.grading import add_run_arguments
from autograder.results.reports.terminal import file_lines, section
from autograder.term import outputs, overview
from autograder.term.running import Term, grade_term
from autograder.term.term_file import DEFAULT_FILE, read_term_file, starter


def add_arguments(parser: argparse.ArgumentParser) -> None:
    told = "default: term.toml. If it does not exist, one is written for you to fill in"
    parser.add_argument(
        "file", nargs="?", type=Path, default=DEFAULT_FILE, metavar="FILE", help=told
    )
    add_run_arguments(parser)


def run(options: argparse.Namespace) -> int:
    if not options.file.exists():
        text = starter(options.kit and options.kit.resolve())
        with options.file.open("x", encoding="utf-8") as file:
            file.write(text)
        say(f"Wrote {options.file}. Fill in your homeworks there, and run `grade term` again.")
        return 0
    return show(bring_up_to_date(options.file, options.out, options.kit, options.jobs))


def bring_up_to_date(path: Path, out: Path, kit: Path | None, jobs: int | None = None) -> Term:
    file = read_term_file(path, kit)
    with outputs.locked(out, file):
        term = grade_term(file, out, jobs)
        outputs.write(term)
    return term


def show(term: Term) -> int:
    """Print the term, and give the exit status."""
    summaries = list(overview.by_homework(term))
    graded = f"{len(term.results)} of {counted(len(summaries), 'homework')} graded"
    width = max(len(name) for name in ("Homework", *(h.name for h in term.file.homeworks)))
    lines = [Line(f"{counted(len(term.standings), 'student')}, {graded}", "bold"), Line()]
    lines.append(Line(f"{'Homework':<{width}}  Graded  Late  Missing  Waiting  Mean", "bold"))
    for each in summaries:
        states, percents = each.states, each.percents
        mean = f"{sum(percents) / len(percents):.0f}%" if percents else "-"
        row = (
            f"{states['scored']:8}{each.late:6}{states['missing']:9}{states['waiting']:9}{mean:>6}"
        )
        has_work = states["missing"] or each.homework.name in (*term.results, *term.errors)
        lines.append(Line(f"{each.homework.name:<{width}}{row if has_work else '  No work yet'}"))
    lines += section("Notes", term.notes)
    waiting = [f"{name}{': ' * bool(name)}{message}" for name, message in overview.waiting(term)]
    lines += section("Waiting for you", waiting)
    files = {"Report": TERM_PAGE, "Students": outputs.STUDENTS, "Totals": outputs.TERM_TABLE}
    lines += file_lines(term.out, files, term.uploads)
    Console(sys.stdout).show(lines)
    return int(bool(waiting))
