"""Where the CPU time of all of `grade`'s processes goes."""

import re
import shutil
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from autograder.exercise.kit import PACKAGE
from benchmarks.classes import sample, write_class
from benchmarks.timing import run

_START = "Start-up: imports, the rubrics, trying the suites on the reference"
_FORKS = "Forking and confining student processes"
_TRIPS = "Round trips: packing values, and waking the other process"
# A student's file has a relative path, and so has the reference's.
_OWN_CODE = r" (<reference>|\w[^/ ]*\.py):.*server\.py:answer|folds\.py:\w+ .*server\.py:answer"
# A sample goes to the first part whose pattern its stack fits.
_PARTS = (
    ("The student's own tests", r"own_tests\.py:run_tests"),
    ("Loading the code afresh, for stand-ins, rules and tests", r"server\.py:_do_load"),
    ("The student's functions, as the suites call them", _OWN_CODE),
    (_TRIPS, r"start\.py:serve .*_serve_in_sandbox"),
    (_FORKS, r"start\.py:_serve_in_sandbox"),
    (_FORKS, r"^\w+ (\S+(logging|socket|random)\S+ )?\S+start\.py:run_fork_server"),
    (_START, r"<frozen importlib|judge\.py:__init__|kit\.py|reuse_keys\.py|_add_fork_server"),
    ("Reading the submissions", r"/intake/"),
    ("Comparing the submissions", r"/similarity/"),
    ("Writing the pages and tables", r"^main"),
    ("Hints and traces", r"explainer\.py"),
    (_TRIPS, r"student_code\.py:(call|call_many|ask)|process_session\.py"),
    ("Parsing, compiling and the rules on source", r"/source/|/rules/|compiled\.py"),
    ("The suites' own code, and giving each student their first state", r"judge\.py:grade"),
    (_START, ""),
)


def part_of(stack: str) -> str:
    """`stack` is the kind of process, and then `file:function` from the innermost outwards."""
    return next(title for title, pattern in _PARTS if re.search(pattern, stack))


def shares(stacks: Iterable[str]) -> dict[str, float]:
    counts = Counter(map(part_of, stacks))
    return {title: count / counts.total() for title, count in counts.most_common()}


def profile(students: int, repeats: int, folder: Path) -> dict[str, float]:
    work, samples = write_class(sample(students), folder / "class"), folder / "samples"
    for name in (PACKAGE.name, "exercises", "solutions"):
        shutil.copytree(PACKAGE.parent / name, folder / name)
    with (folder / PACKAGE.name / "__init__.py").open("a", encoding="utf-8") as file:
        file.write(Path(__file__).with_name("sampler.py").read_text(encoding="utf-8"))
        file.write(f"_sample_into({str(samples)!r})\n")
    for number in range(repeats + 1):
        run([sys.executable, "-m", PACKAGE.name, work, "--out", folder / f"out{number}"], folder)
        if number == 0:  # That run left the copy's byte code.
            samples.unlink()
    return shares(samples.read_text(encoding="utf-8").splitlines())
