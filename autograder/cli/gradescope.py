"""Make an autograder to upload to Gradescope. The zip holds the solutions: keep it private."""

import argparse
from pathlib import Path

from autograder.base.console import say
from autograder.delivery.gradescope.bundle import write_bundle
from autograder.delivery.gradescope.bundle_settings import VISIBILITIES, Settings
from autograder.exercise.kit import Kit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("name", metavar="NAME", help="the exercise")
    add("--out", type=Path, required=True, metavar="FILE.zip", help="the zip to write")
    add(
        "--visibility",
        choices=VISIBILITIES,
        default="visible",
        help="when students see their stars and feedback (default: visible, at once)",
    )
    add(
        "--bonus-worth",
        type=float,
        default=0.0,
        metavar="STARS",
        help="the extra credit for a bonus star; an ordinary star is 1 point (default: 0)",
    )


def run(options: argparse.Namespace) -> int:
    exercise = Kit.at(options.kit).exercise(options.name)
    settings = Settings(exercise.name, options.visibility, options.bonus_worth)
    write_bundle(exercise, settings, options.out)
    points = sum(not criterion.is_bonus for criterion in exercise.criteria)
    say(f"Wrote {options.out}. It holds the solutions, so keep it from students.")
    say(f"Upload it under Configure Autograder, and set the autograder's points to {points}.")
    if not settings.bonus_worth and points < len(exercise.criteria):
        say("A bonus star is shown, but counts only with --bonus-worth.")
    return 0
