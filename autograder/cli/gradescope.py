"""Make an autograder to upload to Gradescope. The zip holds the solutions: keep it private."""

import argparse
from pathlib import Path

from autograder.base.console import say
from autograder.base.records import add_up
from autograder.delivery.gradescope.bundle import write_bundle
from autograder.delivery.gradescope.bundle_settings import BundleSettings
from autograder.exercise.kit import Kit
from autograder.exercise.model import VISIBILITIES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("name", metavar="NAME", help="the exercise")
    add("--out", type=Path, required=True, metavar="FILE.zip", help="the zip to write")
    add(
        "--visibility",
        choices=VISIBILITIES,
        default="",
        help="when students see the results of the hidden tests (default: after_published)."
        " Until then they see those of the examples",
    )
    add(
        "--bonus-worth",
        type=float,
        default=0.0,
        metavar="STARS",
        help="the extra credit for each point of a bonus star (default: 0)",
    )


def run(options: argparse.Namespace) -> int:
    exercise = Kit.at(options.kit).exercise(options.name)
    settings = BundleSettings(exercise.name, options.visibility, options.bonus_worth)
    write_bundle(exercise, settings, options.out)
    by_hand = [each for each in exercise.criteria if each.kind.is_manual]
    points = add_up(c.points for c in exercise.criteria if not (c.is_bonus or c in by_hand))
    say(f"Wrote {options.out}. It holds the solutions, so keep it from students.")
    say(f"Upload it under Configure Autograder, and set the autograder's points to {points:g}.")
    if not (options.visibility or settings.shows_all_at_once(exercise)):
        say("Students see the examples' results at once, and the hidden ones when you publish.")
    for each in by_hand:
        say(f"Enable manual grading, and add a question for {each.id}, worth {each.points:g}.")
    if not settings.bonus_worth and any(each.is_bonus for each in exercise.criteria):
        say("A bonus star is shown, but counts only with --bonus-worth.")
    return 0
