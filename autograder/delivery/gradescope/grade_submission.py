"""Grade one submission. Print the results as JSON, and messages for the staff to the log."""

import sys
from dataclasses import replace
from pathlib import Path

from autograder.base import result_text
from autograder.base.errors import UsageError
from autograder.base.records import Submission
from autograder.delivery.gradescope.bundle_settings import BundleSettings
from autograder.delivery.gradescope.results import results_json
from autograder.delivery.selfcheck.checking import check_work
from autograder.exercise.kit import PACKAGE, Kit
from autograder.exercise.model import Exercise
from autograder.intake import reading
from autograder.judging.pool import Pool


def main(root: Path) -> None:
    settings = BundleSettings.read(PACKAGE.parent)
    exercise = Kit.at().exercise(settings.exercise)
    submission = _read(root / "submission", exercise)
    closed = [PACKAGE.parent, root / "submission", root / "results"]
    with Pool(exercise, 0 if submission.problem else 1, closed) as pool:
        ((_, grade),) = pool.grade([submission])
    remarks = [f"{exercise.title}: {result_text.score(grade)}", *pool.warnings]
    if grade.needs_attention:
        remarks.append(f"Needs attention: {result_text.attention_reason(grade)}")
    print(*map(result_text.printable, remarks), sep="\n", file=sys.stderr)
    is_visible, examples = settings.shows_all_at_once(exercise), None
    if not (is_visible or submission.problem or settings.visibility == "hidden"):
        as_handed_out = replace(exercise, solutions=None)
        with Pool(as_handed_out, 1, closed) as pool:
            examples = check_work(pool.grade_one, as_handed_out, submission)
    # The reason why a star was not judged may reveal its hidden tests.
    shown = grade if is_visible else replace(grade, criteria=())
    reason = "\n".join(result_text.unjudged_reasons(shown, submission))
    sys.stdout.write(results_json(grade, exercise, settings, reason, examples))


def _read(folder: Path, exercise: Exercise) -> Submission:
    try:
        return reading.read([folder], [exercise], take_as="single").submissions[0]
    except UsageError:
        problem = "No Python file or notebook was found in your submission."
        return Submission("submission", "submission", problem=problem)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
