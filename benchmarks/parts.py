"""The measurements. Each works in an empty folder of its own."""

import itertools
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median

from autograder import Outcome
from autograder.exercise.model import DEFAULT_SECONDS
from benchmarks.assertions import ASSERTIONS
from benchmarks.classes import (
    EXERCISE,
    REFERENCE,
    sample,
    with_endless_loop,
    write_class,
    write_files,
)
from benchmarks.tables import Figure
from benchmarks.timing import PYTEST, BenchmarkError, run
from benchmarks.tools import Graded, Tool, run_grade


def warm_up(tool: Tool, folder: Path) -> None:
    """Leave the tool's byte code behind, and see that it tells finished work from none."""
    controls = {"finished": REFERENCE, "untouched": EXERCISE.stubs}
    expected = {key: key[0] == "finished" for key in itertools.product(controls, ASSERTIONS)}
    if tool.grade(controls, folder).verdicts != expected:
        raise BenchmarkError(f"{tool.title} does not pass the reference and fail the stubs.")


def same_class(tools: Sequence[Tool], students: int, folder: Path) -> list[tuple[Tool, Graded]]:
    """The first tool is quick, so one run of it could fall into a slow or a fast spell."""
    work, numbers = sample(students), itertools.count()

    def graded_by(tool: Tool) -> Graded:
        print(f"  {tool.title}", file=sys.stderr)
        graded = tool.grade(work, folder / str(next(numbers)))
        if missing := set(itertools.product(work, ASSERTIONS)).difference(graded.verdicts):
            raise BenchmarkError(f"{tool.title} gave no verdict on {', '.join(min(missing))}.")
        return graded

    first, *peers = tools
    ours, theirs = [graded_by(first)], []
    for peer in peers:
        theirs.append((peer, graded_by(peer)))
        ours.append(graded_by(first))
    return [(first, replace(ours[0], seconds=fmean(each.seconds for each in ours))), *theirs]


def two_cores(students: int, repeats: int, folder: Path) -> list[Figure]:
    work = write_class(sample(students), folder / "class")
    pairs = [
        [run_grade(work, folder / f"out{n}-{cores}", students, cores=cores)[0] for cores in (1, 2)]
        for n in range(repeats)
    ]
    one, two = (median(each.seconds for each in runs) for runs in zip(*pairs, strict=True))
    measured = f"{students:,} submissions: {one:.1f} s against {two:.1f} s, medians of {repeats}"
    return [Figure("Two cores against one", measured, one / two, "×", at_least=1.7)]


def cold_start(repeats: int, folder: Path) -> list[Figure]:
    work = write_files(REFERENCE, folder / "finished")
    copy = write_files(REFERENCE, folder / "copy")  # pytest leaves its caches in the folder.
    run(PYTEST, copy)
    pairs = [
        (run_grade(work, folder / f"out{n}", 1)[0].seconds, run(PYTEST, copy).seconds)
        for n in range(repeats)
    ]
    ours, bare = map(median, zip(*pairs, strict=True))
    measured = f"{ours:.2f} s against {bare:.2f} s, medians of {repeats}"
    return [Figure("One submission against bare pytest", measured, ours / bare, "×", at_most=3)]


def endless_loop(repeats: int, folder: Path) -> list[Figure]:
    finished = write_files(REFERENCE, folder / "finished")
    endless = write_files(with_endless_loop(REFERENCE), folder / "endless")
    costs = []
    for n in range(repeats):
        slow, results = run_grade(endless, folder / f"slow{n}", 1)
        if results.grades[0].criteria[0].outcome is not Outcome.TIMED_OUT:
            raise BenchmarkError("The endless loop did not time out.")
        costs.append(slow.seconds - run_grade(finished, folder / f"quick{n}", 1)[0].seconds)
    cost = median(costs)
    measured = f"{cost:.2f} s more with a limit of {DEFAULT_SECONDS:g} s, median of {repeats}"
    # One limit and the follow-through runs stay below 1.5; a second time-out cannot.
    return [
        Figure("An endless loop in Task 1", measured, cost / DEFAULT_SECONDS, " limits", None, 1.5)
    ]


def scale(students: int, cores: int, folder: Path) -> list[Figure]:
    def graded(size: int) -> tuple[float, float]:
        work = write_class(sample(size), folder / f"class{size}")
        done, _ = run_grade(work, folder / f"out{size}", size, cores=cores, watch_memory=True)
        return done.seconds, done.peak_bytes / 1e6

    many = 10 * students
    (short, low), (long, high) = graded(students), graded(many)
    times = f"{long:.1f} s against {short:.1f} s, with {cores} CPU{'s' * (cores > 1)}"
    memory = f"{low:.0f} MB for {students:,}, {high:.0f} MB for {many:,}"
    return [
        Figure(f"{many:,} submissions against {students:,}", times, long / short, "×", at_most=11),
        Figure("The main process's peak memory", memory, high, " MB", at_most=300),
    ]
