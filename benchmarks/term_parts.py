"""The measurements of what a term adds to grading once: regrading, and comparing a class."""

import time
from pathlib import Path
from statistics import median

from autograder.base.records import Submission
from autograder.results.similarity.comparison import Comparison
from benchmarks.classes import EXERCISE, sample, write_class
from benchmarks.tables import Figure
from benchmarks.tools import run_grade
from benchmarks.varied_styles import varied_class


def regrade(students: int, cores: int, repeats: int, folder: Path) -> list[Figure]:
    work = write_class(sample(students), folder / "class")
    first, _ = run_grade(work, folder / "out", students, cores=cores)
    again = []
    for changed in sorted(work.glob("*/folds.py"))[:repeats]:
        with changed.open("a", encoding="utf-8") as file:
            file.write("\nHANDED_IN_AGAIN = True\n")
        again.append(run_grade(work, folder / "out", students, cores=cores)[0].seconds)
    measured = f"{median(again):.1f} s against {first.seconds:.1f} s"
    shares = [100 * seconds / first.seconds for seconds in again]
    return [Figure.of(f"One resubmission among {students:,}", measured, shares, "%", at_most=10)]


def similar_work(students: int, cores: int, folder: Path) -> list[Figure]:
    """A tenth of the class is graded, and stands for the whole."""
    size = students // 10
    work = write_class(varied_class(size, 0, seed=21), folder / "class")
    grading = 10 * run_grade(work, folder / "out", size, cores=cores)[0].seconds
    (_, among_100), (seconds, _) = _compared(100), _compared(students)
    measured = f"{seconds:.1f} s against {grading:.0f} s of grading"
    return [
        Figure("Disguised copies in the first 8 pairs", "5 among 100", among_100, "", at_least=5),
        Figure(f"Comparing {students:,}", measured, 100 * seconds / grading, "%", at_most=10),
    ]


def _compared(students: int) -> tuple[float, int]:
    work = varied_class(students, 5, seed=21)
    submissions = [Submission(name, name, tuple(files)) for name, files in work.items()]
    start = time.perf_counter()
    first = {match.pair.ids for match in Comparison(EXERCISE).matches(submissions)[:8]}
    copies = {(f"copy{number}", f"student{number}") for number in range(5)}
    return time.perf_counter() - start, len(first & copies)
