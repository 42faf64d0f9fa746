"""The measurements. Each works in an empty folder of its own."""

import itertools
import sys
from collections.abc import Sequence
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
from benchmarks.tables import Figure, Timed
from benchmarks.timing import PYTEST, SCRIPTS, BenchmarkError, run
from benchmarks.tools import Tool, run_grade


def warm_up(tool: Tool, folder: Path) -> None:
    """Leave the tool's byte code behind, and see that it tells finished work from none."""
    controls = {"finished": REFERENCE, "untouched": EXERCISE.stubs}
    expected = {key: key[0] == "finished" for key in itertools.product(controls, ASSERTIONS)}
    if tool.grade(controls, folder).verdicts != expected:
        raise BenchmarkError(f"{tool.title} does not pass the reference and fail the stubs.")


def same_class(tools: Sequence[Tool], students: int, repeats: int, folder: Path) -> list[Timed]:
    """The first tool runs before and after each run of a peer, so that both meet the same spell."""
    work, numbers = sample(students), itertools.count()
    seconds: dict[Tool, list[float]] = {tool: [] for tool in tools}
    ratios: dict[Tool, list[float]] = {tool: [] for tool in tools}
    verdicts = {}

    def time_of(tool: Tool) -> float:
        print(f"  {tool.title}", file=sys.stderr)
        graded = tool.grade(work, folder / str(next(numbers)))
        if missing := set(itertools.product(work, ASSERTIONS)).difference(graded.verdicts):
            raise BenchmarkError(f"{tool.title} gave no verdict on {', '.join(min(missing))}.")
        seconds[tool].append(graded.seconds)
        verdicts[tool] = graded.verdicts
        return graded.seconds

    first, *peers = tools
    before = time_of(first)
    for number, peer in itertools.product(range(repeats), peers):
        if not (number and peer.is_slow):
            theirs, after = time_of(peer), time_of(first)
            ratios[peer].append(theirs / fmean((before, after)))
            before = after
    return [Timed(tool, seconds[tool], ratios[tool], verdicts[tool]) for tool in tools]


def two_cores(students: int, repeats: int, folder: Path) -> list[Figure]:
    work = write_class(sample(students), folder / "class")

    def seconds(number: int, cores: int) -> float:
        return run_grade(work, folder / f"out{number}-{cores}", students, cores=cores)[0].seconds

    measured, ratios = _compared([(seconds(n, 1), seconds(n, 2)) for n in range(repeats)])
    measured = f"{students:,} submissions: {measured}"
    return [Figure.of("Two cores against one", measured, ratios, "×", at_least=1.7)]


def cold_start(repeats: int, folder: Path) -> list[Figure]:
    work = write_files(REFERENCE, folder / "finished")
    copy = write_files(REFERENCE, folder / "copy")  # pytest leaves its caches in the folder.
    run(PYTEST, copy)
    pairs = [
        (run_grade(work, folder / f"out{n}", 1)[0].seconds, run(PYTEST, copy).seconds)
        for n in range(repeats)
    ]
    return [Figure.of("One submission against bare pytest", *_compared(pairs), "×", at_most=3)]


def self_check(repeats: int, folder: Path) -> list[Figure]:
    """A student's `python check.py`, against `python -m pytest` on the same examples."""
    folder.mkdir()
    run([SCRIPTS / "grade", "handout", EXERCISE.name, "--out", folder], folder)
    work = write_files(REFERENCE, folder / EXERCISE.name)
    commands = ([sys.executable, "check.py"], PYTEST)
    _, *pairs = [
        (run(commands[0], work).seconds, run(commands[1], work).seconds) for _ in range(repeats + 1)
    ]
    return [Figure.of("The self-check against bare pytest", *_compared(pairs), "×")]


def _compared(pairs: Sequence[tuple[float, float]]) -> tuple[str, list[float]]:
    one, other = map(median, zip(*pairs, strict=True))
    return f"{one:.2f} s against {other:.2f} s", [a / b for a, b in pairs]


def endless_loops(repeats: int, folder: Path) -> list[Figure]:
    finished = write_files(REFERENCE, folder / "finished")

    def cost(step: str, folder: Path) -> float:
        endless = write_files(with_endless_loop(REFERENCE, step), folder / "endless")
        slow, results = run_grade(endless, folder / "slow", 1)
        if results.grades[0].criteria[0].outcome is not Outcome.TIMED_OUT:
            raise BenchmarkError("The endless loop did not time out.")
        return slow.seconds - run_grade(finished, folder / "quick", 1)[0].seconds

    figures = []
    # One limit and the follow-through runs stay below 1.5; a second time-out cannot.
    for kind, step, most in (("repeats", "pass", 0.25), ("keeps changing", "n += 1", 1.5)):
        costs = [cost(step, folder / f"{kind} {n}") for n in range(repeats)]
        measured = f"{median(costs):.2f} s more, with a limit of {DEFAULT_SECONDS:g} s"
        limits = [each / DEFAULT_SECONDS for each in costs]
        what = f"An endless loop whose state {kind}"
        figures.append(Figure.of(what, measured, limits, " limits", at_most=most))
    return figures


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
