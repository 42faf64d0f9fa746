"""Show which grades would go to Canvas. With --yes, post them with their feedback pages."""

import argparse
from collections import defaultdict

from autograder.base.console import say
from autograder.base.errors import UsageError
from autograder.base.phrases import counted, number
from autograder.cli import fetch
from autograder.cli.grading import add_run_arguments
from autograder.term import outputs
from autograder.term.canvas.client import Canvas, Refused
from autograder.term.canvas.posting import Post, Poster
from autograder.term.running import Term, grade_term
from autograder.term.term_file import Homework, read_term_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    fetch.add_arguments(parser)
    parser.add_argument("--yes", action="store_true", help="really post; without it, only preview")
    add_run_arguments(parser)


def run(options: argparse.Namespace) -> int:
    file = read_term_file(options.term, options.kit)
    homeworks, canvas, status = file.on_canvas(options.exercise), Canvas(file), 0
    if (last := outputs.last_folder(file)) and not outputs.term_file_of(options.out):
        raise UsageError(f"This term and your marks are in {last}: pass that folder with --out.")
    with outputs.locked(options.out, file):
        term = grade_term(file, options.out, options.jobs)  # So that no grade is out of date.
        outputs.write(term)
        if term.unclear_names:
            raise UsageError(f"Nothing was posted. {' '.join(term.unclear_names)}")
        for homework in homeworks:
            try:
                status |= _post(canvas, term, homework, options.yes)
            except Refused as error:
                say(f"{homework.name} was not posted. {error}")
                status = 1
    if not options.yes:
        say("Nothing was changed in Canvas. To post, run this again with --yes.")
    return status


def _post(canvas: Canvas, term: Term, homework: Homework, should_send: bool) -> int:
    if homework.name in term.errors:
        raise Refused(term.errors[homework.name])
    if homework.name not in term.results or homework.name not in term.indexes:
        say(f"{homework.name}: no work has been fetched.")
        return 0
    poster = Poster(canvas, term, homework)
    groups = poster.plan()
    posts = [each for group in groups for each in group]
    new = [each for each in posts if each.is_new]
    say(
        f'{homework.name} to "{poster.assignment.get("name")}", out of {number(poster.maximum)}:'
        f" {counted(len(new), 'grade')} to post,"
        f" {sum(not (each.is_new or each.held) for each in posts):,} already there"
    )
    if new:
        say(f"  {_visibility(new)}")
        if poster.canvas_deducts:
            say("  Canvas takes its own penalty off late work, so the term's is not taken as well.")
            say("  The feedback pages and term.csv show the term's penalty, and not Canvas's.")
    if should_send:
        posts = [_shown(each, "posted") for group in groups for each in poster.send(group)]
    else:
        posts = [_shown(each, "would be") for each in posts]
    held = defaultdict(list)
    for post in (each for each in posts if each.held):
        held[post.held].append(post.name)
    for reason, names in held.items():
        say(f"  Not posted for {'; '.join(names)}: {reason}")
    return int(any(each.held and each.is_problem for each in posts))


def _visibility(posts: list[Post]) -> str:
    seen = sum(each.shows_at_once for each in posts)
    if seen == len(posts):
        return "Students see these at once."
    rest = "hidden from students until you post the grades in Canvas."
    return (
        f"{seen:,} of these show at once. The others stay {rest}" if seen else f"These stay {rest}"
    )


def _shown(post: Post, verb: str) -> Post:
    if post.is_new and post.points is not None:
        earlier = "" if post.before is None else f" (was {number(post.before)})"
        say(f"  {post.name}: {verb} {number(post.points)}{earlier}")
    return post
