"""The measurements of what a term adds to grading once: regrading, and comparing a class."""

import shutil
import time
from pathlib import Path
from statistics import median

from autograder.base.records import Submission
from autograder.exercise.kit import Kit
from autograder.results.similarity.comparison import Comparison
from benchmarks.classes import EXERCISE, sample, write_class
from benchmarks.tables import Figure
from benchmarks.timing import SCRIPTS, BenchmarkError, run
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


def unchanged_term(
    homeworks: int, students: int, cores: int, repeats: int, folder: Path
) -> list[Figure]:
    """Each homework is a copy of one exercise, and a tenth of the class is late with it."""
    work = sample(students)
    text = 'kit = "kit"\ntimezone = "UTC"\npenalty_per_day = 0.1\nslip_days = 3\ndrop_lowest = 1\n'
    for week in range(1, homeworks + 1):
        name = f"week{week}"
        for part in ("exercises", "solutions"):
            shutil.copytree(Kit.at().root / part / EXERCISE.name, folder / "kit" / part / name)
        write_class(work, folder / name)
        text += f'[[homework]]\nexercise = "{name}"\nsubmissions = "{name}"\n'
        text += f"due = 2026-03-{week:02}T00:00:00\n[homework.handed_in]\n"
        late = list(work)[week % 2 :: 10]
        text += "".join(f'"{each}" = 2026-03-{week + 1:02}T00:00:00\n' for each in late)
    (folder / "term.toml").write_text(text, encoding="utf-8")
    first, *again = (
        run([SCRIPTS / "grade", "term"], folder, cores=cores) for _ in range(repeats + 1)
    )
    if f"{students:,} students, {homeworks} of {homeworks} homeworks" not in again[-1].output:
        raise BenchmarkError(f"grade term did not grade everyone:\n{again[-1].output[-2000:]}")
    measured = f"{median(each.seconds for each in again):.1f} s against {first.seconds:.0f} s"
    shares = [100 * each.seconds / first.seconds for each in again]
    what = f"An unchanged term of {homeworks} homeworks and {students:,} students"
    return [Figure.of(what, measured, shares, "%", at_most=5)]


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
