"""Check an exercise's reference, stubs, known mistakes, examples, handout and suites.

Exit status: 0 if all checks pass, 1 if not, 2 for bad arguments or a file that cannot be read.
"""

import argparse

from autograder.authoring.verify.audit import audit
from autograder.authoring.verify.audit_result import AuditResult
from autograder.base.console import say
from autograder.base.errors import UsageError
from autograder.base.phrases import counted
from autograder.base.result_text import printable_lines
from autograder.exercise.kit import Kit
from autograder.judging.pool import all_cores

MOST_JOBS = 8  # More would take longer to start than they save.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("name", nargs="?", metavar="NAME", help="default: every exercise of the kit")
    add("--jobs", type=int, metavar="N", help=f"default: one for each core, up to {MOST_JOBS}")


def run(options: argparse.Namespace) -> int:
    if options.jobs is not None and options.jobs < 1:
        raise UsageError("--jobs must be 1 or more.")
    kit, all_passed = Kit.at(options.kit), True
    for exercise in kit.exercises() if options.name is None else [kit.exercise(options.name)]:
        say(f"{exercise.name}: {exercise.title}")
        problems = 0
        for result in audit(exercise, options.jobs or min(all_cores(), MOST_JOBS)):
            _show(result)
            problems += len(result.problems)
        conclusion = f"has {counted(problems, 'problem')}" if problems else "passed all checks"
        say(f"{exercise.name} {conclusion}.")
        all_passed &= not problems
    return 0 if all_passed else 1


def _show(result: AuditResult) -> None:
    say(f"  {'FAIL' if result.problems else 'ok':<6}{result.claim}")
    for item in (*result.problems, *result.remarks):
        for number, line in enumerate(printable_lines(item)):
            say(f"        {'  ' if number else '- '}{line}")
