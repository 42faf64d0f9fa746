"""Download the class list and new submissions from the Canvas course named in term.toml."""

import argparse
from pathlib import Path

import filelock

from autograder.base.console import say
from autograder.base.errors import UsageError
from autograder.base.phrases import counted
from autograder.term.canvas.client import Canvas, Refused
from autograder.term.canvas.fetching import fetch, roster
from autograder.term.term_file import DEFAULT_FILE, read_term_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("exercise", nargs="?", metavar="EXERCISE", help="default: every homework on Canvas")
    add("--term", type=Path, default=DEFAULT_FILE, metavar="FILE", help="default: term.toml")


def run(options: argparse.Namespace) -> int:
    file = read_term_file(options.term, options.kit)
    homeworks, canvas, status = file.on_canvas(options.exercise), Canvas(file), 0
    students = roster(canvas)
    say(f"{counted(len(students), 'student')} in {canvas.address}")
    for homework in homeworks:
        try:
            with filelock.FileLock(file.fetched / ".lock", timeout=0):
                index, new = fetch(canvas, homework, students)
        except filelock.Timeout:
            raise UsageError("Another `grade fetch` is running: wait for it to end.") from None
        except Refused as error:
            say(f"{homework.name} was not fetched. {error}")
            status = 1
            continue
        handed_in = counted(sum(bool(each.attempt) for each in index.entries), "submission")
        say(f"{homework.name}: {handed_in}, {new:,} new")
        for entry in (each for each in index.entries if each.problem):
            say(f"  {entry.name}: {entry.problem}")
            status = 1
    say(f"The work is in {file.fetched}. Grade it with `grade term`.")
    return status
