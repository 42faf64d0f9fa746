"""Parse the command line. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import gc
import importlib
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from autograder import __version__
from autograder.base import slow_imports
from autograder.base.console import Console, say
from autograder.base.errors import UsageError, sentence_for
from autograder.cli import WRONG_CALL

COMMANDS = {
    "demo": "make a sample class, and grade it",
    "review": "mark by hand, and answer the grader's questions, in a browser",
    "term": "grade every homework of a term, and add up the totals",
    "fetch": "get a term's submissions from Canvas",
    "post": "send a term's grades and feedback to Canvas",
    "handout": "write the files that students receive",
    "verify": "check an exercise for faults before you hand it out",
    "new": "start an exercise of your own",
    "gradescope": "make an autograder to upload to Gradescope",
    "nbgrader": "put an exercise into an nbgrader course",
}

_EPILOG = "\n".join(
    [
        "other commands (each has its own --help):",
        *(f"  grade {name:<12}{purpose}" for name, purpose in COMMANDS.items()),
        "",
        "exit status: 0 if everyone was graded, 1 if a submission needs attention, 2 for bad input",
    ]
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[0].upper()}{message[1:]} (see {self.prog} --help).")

    def print_help(self, file: object = None) -> None:
        with suppress(OSError):  # The pipe may be closed. Python 3.11 and later ignore that too.
            super().print_help()


def run(arguments: list[str]) -> int:
    _open_closed_streams()
    slow_imports.skip_unused()
    gc.set_threshold(200_000)  # Few objects here become garbage, so collect less often.
    try:
        return _run(arguments)
    except (UsageError, OSError) as error:
        say(f"grade: {sentence_for(error)}", error=True)
        return WRONG_CALL
    except UnicodeEncodeError as error:
        say(f"grade: This locale cannot encode {error.object}: set PYTHONUTF8=1.", error=True)
        return WRONG_CALL
    finally:
        with suppress(OSError):  # Flush argparse's output now, in case the pipe is closed.
            Console(sys.stdout).show([])


def _open_closed_streams() -> None:
    """In this order, so that descriptors 0, 1 and 2 are taken before any results file opens."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115


def _run(arguments: list[str]) -> int:
    name = _take_command(arguments)
    command = importlib.import_module(f"{__package__}.{name or 'grading'}")
    parser = _Parser(
        prog=f"grade {name}".strip(),
        description=command.__doc__,
        epilog=None if name else _EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    command.add_arguments(parser)
    parser.add_argument(
        "--kit", type=Path, metavar="DIR", help="a folder with your own exercises/ and solutions/"
    )
    parser.add_argument("--version", action="version", version=f"grade {__version__}")
    return int(command.run(parser.parse_intermixed_args(arguments)))


def _take_command(arguments: list[str]) -> str:
    """Remove the subcommand, which comes first or right after `--kit DIR`."""
    first = arguments[0] if arguments else ""
    index = 2 if first == "--kit" else 1 if first.startswith("--kit=") else 0
    return arguments.pop(index) if arguments[index:] and arguments[index] in COMMANDS else ""
