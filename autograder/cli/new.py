"""Start an exercise of your own: a small working one, or one made from what you have.

Exit status: 0 if it is ready to use, 1 if something must be fixed first, 2 for bad input.
"""

import argparse
import shlex

from autograder.authoring.new.starting import start_exercise
from autograder.authoring.new.to_do_list import ToDoList
from autograder.base.console import say
from autograder.base.errors import UsageError
from autograder.base.phrases import counted, in_points
from autograder.base.result_text import printable_lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="such as word_games")
    parser.add_argument(
        "--from",
        dest="source",
        metavar="SOURCE",
        help="a folder with a solution and its tests, a file with doctests, an nbgrader or Otter"
        " notebook, or the name of an exercise to copy",
    )


def run(options: argparse.Namespace) -> int:
    name, kit = options.name, options.kit
    if kit is None:
        raise UsageError("Say where the exercise goes with --kit DIR; the folder may be new.")
    to_do_list = start_exercise(name, kit, options.source)
    say(f"What students receive:  {kit / 'exercises' / name}")
    say(f"What you keep:          {kit / 'solutions' / name}")
    if to_do_list:
        _show(to_do_list)
    say(f"After each change, run: grade verify {name} --kit {shlex.quote(str(kit))}")
    return 1 if to_do_list and to_do_list.faults else 0


def _show(to_do_list: ToDoList) -> None:
    exercise = to_do_list.exercise
    stars = counted(len(exercise.criteria), "star")
    stars += f", worth {in_points(exercise.points_possible)}" * exercise.shows_points
    if to_do_list.faults:
        say(f"The draft has {stars}, but cannot be used yet. To do, errors first:")
    else:
        say(f"It grades {stars}: the solution passes, and the stubs earn nothing.")
        say("To do:")
    for number, step in enumerate((*to_do_list.faults, *to_do_list.steps), 1):
        for index, line in enumerate(printable_lines(step)):
            say(f"{'' if index else f'{number}.':>4} {line}")
