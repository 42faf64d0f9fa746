"""`grade` against a pytest loop on the very same suites, for own and shipped exercises."""

import random
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from statistics import fmean, median

from autograder.base.records import Diagnosis, SourceFile
from autograder.exercise.kit import Kit
from autograder.exercise.mistakes import Mistake, read_mistakes, read_reference
from autograder.exercise.model import Exercise
from benchmarks import own_exercises
from benchmarks.classes import SEED, Class, Files, write_class, write_files
from benchmarks.own_wording import in_own_words
from benchmarks.tables import LEAST_AGREEMENT, Figure
from benchmarks.timing import PYTEST, BenchmarkError, run
from benchmarks.tools import run_grade

ROWS = {
    "plain": "Functions and a class, with parametrized tests",
    "fixtures": "The same with `monkeypatch`, `caplog` and `tmp_path`",
    "pandas": "The same with one pandas task",
    "twenty_one": "`twenty_one`",
    "dealing": "`dealing`",
    "classes": "`classes`",
}
_AT_LEAST = {"plain": 8, "fixtures": 6, "pandas": 8}
_AT_LEAST_WITHOUT_FORK = {"plain": 2.5, "fixtures": 1}


@dataclass(slots=True)
class Times:
    """In seconds for the class, one of each for every repeat."""

    with_fork: list[float] = field(default_factory=list)
    without_fork: list[float] = field(default_factory=list)
    pytest_loop: list[float] = field(default_factory=list)


def each_exercise(names: Sequence[str], students: int, repeats: int, folder: Path) -> list[Figure]:
    times = {name: _measure(name, students, repeats, folder / name) for name in names}
    figures = [each for name in names for each in _figures(name, times[name], students)]
    if {"classes", "twenty_one"} <= times.keys():
        pair = times["classes"].with_fork, times["twenty_one"].with_fork
        figures.append(_ratio("`classes` against `twenty_one`", *pair, students, at_most=2))
    return figures


def _figures(name: str, times: Times, students: int) -> Iterator[Figure]:
    for suffix, ours, targets in (
        ("", times.with_fork, _AT_LEAST),
        (", without fork", times.without_fork, _AT_LEAST_WITHOUT_FORK),
    ):
        target = {"at_least": targets[name]} if name in targets else {}
        what = f"{ROWS[name]}{suffix}: the pytest loop against `grade`"
        yield _ratio(what, times.pytest_loop, ours, students, **target)
    what = f"{ROWS[name]}: without fork against with it"
    yield _ratio(what, times.without_fork, times.with_fork, students, at_most=3)


def _ratio(
    what: str, one: Sequence[float], other: Sequence[float], students: int, **target: float
) -> Figure:
    first, second = (1000 * median(each) / students for each in (one, other))
    measured = f"{first:,.0f} ms against {second:,.0f} ms a submission"
    ratios = [a / b for a, b in zip(one, other, strict=True)]
    return Figure.of(what, measured, ratios, "×", **target)


def _measure(name: str, students: int, repeats: int, folder: Path) -> Times:
    print(f"  {name}", file=sys.stderr)
    kit = folder / "kit" if name in own_exercises.TASKS else None
    if kit:
        own_exercises.write_kit(name, kit)
    exercise = Kit.at(kit).exercise(name)
    work = _with_slips(exercise, students)
    write_class(work, folder / "class")
    times, numbers, passing = Times(), count(), set[str]()

    def graded(without: str = "") -> float:
        out = folder / f"out{next(numbers)}"
        options = ["--kit", str(kit)] if kit else []
        done, results = run_grade(folder / "class", out, students, *options, without=without)
        with_suite = {each.id for each in exercise.criteria if each.suite}
        for grade in results.grades:
            if all(each.earned for each in grade.criteria if each.id in with_suite):
                passing.add(grade.student)
        return done.seconds

    before = graded()
    for _ in range(repeats):
        seconds, passing_pytest = _pytest_loop(exercise, work, folder / f"loop{next(numbers)}")
        if len(passing ^ passing_pytest) > (1 - LEAST_AGREEMENT) * students:
            raise BenchmarkError(f"On {name}, pytest passes other students than grade does.")
        times.pytest_loop.append(seconds)
        times.without_fork.append(graded(without="fork"))
        after = graded()
        times.with_fork.append(fmean((before, after)))
        before = after
    return times


def _with_slips(exercise: Exercise, students: int) -> Class:
    """Seven in ten make one mistake or more. All keep to the sheet's names, as pytest needs."""
    chance, reference = random.Random(SEED), read_reference(exercise)
    mistakes = read_mistakes(exercise) or [
        Mistake(Diagnosis(task.name, "", ""), (), (("shop.py", *task.slip),), "False")
        for task in own_exercises.TASKS[exercise.name]
    ]

    def submission() -> Files:
        files = reference
        for mistake in chance.sample(mistakes, chance.choices([0, 1, 2, 3], [30, 40, 20, 10])[0]):
            if mistake.applies_to(files):
                files = mistake.apply(files)
        return [in_own_words(file, chance) for file in files]

    return {f"student{number}": submission() for number in range(students)}


def _pytest_loop(exercise: Exercise, work: Class, folder: Path) -> tuple[float, set[str]]:
    """The seconds, and who passes every test. The suites' byte code is made beforehand."""
    assert exercise.solutions
    checks, stubs = folder / "checks", [stub.path for stub in exercise.stubs]
    shutil.copytree(exercise.solutions, checks, ignore=shutil.ignore_patterns(*stubs))
    write_files([SourceFile("pytest.ini", "[pytest]\nmarkers = criterion\n")], checks)
    command = [*PYTEST, str(checks), "-q", "--tb=line", "-p", "no:cacheprovider"]
    run(command, write_files([*read_reference(exercise), *exercise.given], folder / "reference"))
    seconds, passing = 0.0, set()
    for student, files in work.items():
        own = write_files([*files, *exercise.given], folder / student)
        done = run(command, own, statuses=(0, 1, 2))
        seconds += done.seconds
        if not re.search(r"\d+ (failed|error)", done.output):
            passing.add(student)
    return seconds, passing
