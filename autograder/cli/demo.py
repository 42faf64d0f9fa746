"""Make up a class from an exercise's reference solution and known mistakes, and grade it."""

import argparse
import tempfile
from pathlib import Path

from autograder.api import grade
from autograder.authoring.sample_class import is_made_up, make_sample_class
from autograder.base.console import say
from autograder.base.errors import UsageError
from autograder.base.output_names import RESULTS, STORE
from autograder.base.records import Results
from autograder.cli.grading import add_run_arguments, show
from autograder.results.reports.results_file import read_results
from autograder.term.outputs import term_file_of
from autograder.term.term_file import DEFAULT_FILE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--students", type=int, default=30, metavar="N", help="the size of the class (default: 30)")
    add("--exercise", metavar="NAME", help="default: the kit's exercise with the most stars")
    add("--keep", type=Path, metavar="DIR", help="save the made-up submissions in this new folder")
    add("--term", action="store_true", help="make up a whole term, with one homework per exercise")
    add_run_arguments(parser)
    parser.set_defaults(out=None)


def run(options: argparse.Namespace) -> int:
    usual = [Path("grades"), Path("term-demo" if options.term else "demo-grades")]
    places = [options.out] if options.out else usual
    options.out = next((each for each in places if _is_free(each, options)), None)
    if options.out is None:
        raise UsageError(f"{places[-1]} holds other results: choose another --out for the demo.")
    if options.out != places[0]:
        say(f"{places[0]} holds other results, so the demo goes into {options.out}.")
    return _run_a_term(options) if options.term else show(_grade_a_sample(options), options.out)


def _is_free(out: Path, options: argparse.Namespace) -> bool:
    """A demo replaces nothing but an earlier demo of its own kind."""
    if (out / RESULTS).exists():
        return not options.term and all(is_made_up(g.student) for g in read_results(out).grades)
    sample = (options.keep or out / "sample") / DEFAULT_FILE
    return not (out / STORE).exists() or (options.term and term_file_of(out) == sample.resolve())


def _run_a_term(options: argparse.Namespace) -> int:
    """The sample is kept, so that the user can edit its term.toml and grade it again."""
    from autograder.cli import term
    from autograder.term.sample import sample_term

    if options.exercise:
        raise UsageError("--term uses every exercise, so leave out --exercise.")
    folder = options.keep or options.out / "sample"
    file = folder / DEFAULT_FILE
    if term_file_of(options.out) and file.exists():
        say(f"{folder} holds a sample already. For a new one, choose another --out.")
    else:
        sample_term(file, options.students, options.kit)
    status = term.show(term.bring_up_to_date(file, options.out, options.kit, options.jobs))
    say(f"To try other rules, edit {file} and run `grade term {file} --out {options.out}`.")
    return status


def _grade_a_sample(options: argparse.Namespace) -> Results:
    with tempfile.TemporaryDirectory(prefix="grade-") as scratch:
        folder = options.keep or Path(scratch, "sample-class")
        exercise = make_sample_class(folder, options.students, options.exercise, kit=options.kit)
        return grade(
            folder,
            exercise,
            out=options.out,
            jobs=options.jobs,
            kit=options.kit,
            take_as="class",
            show_progress=True,
        )
