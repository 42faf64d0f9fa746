"""The last step of `setup.sh`: fail the build if the reference solution loses a star."""

import sys

from autograder.base import result_text
from autograder.base.records import Submission
from autograder.delivery.gradescope.bundle_settings import BundleSettings
from autograder.exercise.kit import PACKAGE, Kit
from autograder.exercise.mistakes import read_reference
from autograder.judging.pool import Pool
from autograder.judging.stars import without_manual


def main() -> int:
    exercise = Kit.at().exercise(BundleSettings.read(PACKAGE.parent).exercise)
    notebook = exercise.notebook
    files = (notebook.as_work(notebook.source()),) if notebook else read_reference(exercise)
    with Pool(exercise, 1) as pool:
        ((_, grade),) = pool.grade([Submission("reference", "reference", files)])
    grade = without_manual(grade)
    lost = [f"{each.id}: {each.message}" for each in grade.criteria if not each.earned]
    lines = [
        f"The reference solution: {result_text.score(grade)}",
        grade.problem,
        *lost,
        *pool.warnings,
    ]
    print(*filter(None, lines), sep="\n")
    return 1 if lost else 0


if __name__ == "__main__":
    sys.exit(main())
