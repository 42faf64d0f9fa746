"""Whether the student's own tests can tell a right function from a broken one."""

import ast
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from autograder.bridge.failures import Stopped
from autograder.bridge.student import Student
from autograder.exercise.model import Criterion
from autograder.judging.messages import Failure
from autograder.records import Outcome
from autograder.runner import sabotage

MAX_STOPPED_TESTS = 4
MAX_ROUNDS = 60
_WAYS = (sabotage.OTHER_CONTENT, sabotage.OTHER_SHAPE, sabotage.DO_NOTHING, sabotage.NEVER_RAISE)
Break = tuple[str, str]  # A function, and the way in which it is broken.


@dataclass(frozen=True, slots=True)
class Run:
    passed: bool
    objected: bool  # It failed at an assertion, and not by accident.
    breaks: tuple[Break, ...]  # The ways to break the functions that it called itself.


def judge_tests(student: Student, criterion: Criterion, right: Collection[str]) -> Failure | None:
    """`right` are the judged functions that can be taken as right: the student's, or stand-ins."""
    if not any(student.program.tests.values()):
        message = "No test of your own was found: a test is a function whose name starts with test_"
        return Failure(Outcome.NOT_STARTED, message)
    with student.loaded_with(purpose="tests"):
        trial = _Trial(student, right)
        first = trial.run({})
        tested = trial.tested_functions(first, criterion.at_least)
    if len(tested) >= criterion.at_least:
        return None
    return Failure(Outcome.FAILED, _shortfall(first, tested, criterion.at_least, trial.stopped))


class _Trial:
    def __init__(self, student: Student, right: Collection[str]) -> None:
        self._student, self._right = student, right
        self.stopped: list[str] = []

    def tested_functions(self, first: dict[str, Run], enough: int) -> list[str]:
        untried = {test: list(run.breaks) for test, run in first.items() if run.passed}
        tested: list[str] = []
        witnesses: dict[str, str] = {}
        for _ in range(MAX_ROUNDS):
            broken = _next_round(untried, [*tested, *witnesses])
            runs = self.run(broken) if broken else {}
            for test, (function, _way) in broken.items():
                if test in runs and runs[test].objected:
                    witnesses.setdefault(function, test)
            if witnesses and (not broken or len(tested) + len(witnesses) >= enough):
                # A test that fails whatever the function does, the second time round, is no test.
                control = self.run({})
                tested += [
                    f for f, test in witnesses.items() if test in control and control[test].passed
                ]
                witnesses = {}
            elif not broken:
                break
            if len(tested) >= enough:
                break
        return tested

    def run(self, broken: dict[str, Break]) -> dict[str, Run]:
        """Run all tests on freshly loaded code. One that hangs or crashes is not run again."""
        student = self._student
        own = {path: [test.name for test in tests] for path, tests in student.program.tests.items()}
        while len(self.stopped) < MAX_STOPPED_TESTS:
            request = {"do": "tests", "own": own, "broken": broken, "skip": self.stopped}
            try:
                visit = student.loading.reload(student.setting).visit
                reply = student.ask(request, "", None)
                with visit.distrusting():
                    return {str(run["test"]): self._read(run) for run in reply.get("runs", [])}
            except Stopped as stopped:
                if not isinstance(stopped.step, str):
                    break
                # The other cases of a parametrized test would most likely hang as well.
                self.stopped.append(stopped.step.rpartition("::")[0])
        return {}

    def _read(self, run: dict[str, Any]) -> Run:
        called = {name: ways for name, ways in run["called"].items() if name in self._right}
        return Run(
            passed=run["passed"] is True,
            objected=run["objected"] is True or any(self._in_assertions(run["frames"])),
            breaks=tuple((name, way) for way in _WAYS for name in called if way in called[name]),
        )

    def _in_assertions(self, frames: list[Any]) -> Iterator[bool]:
        """An error on the way to an assertion's verdict is that assertion's failure too."""
        for path, line in frames:
            for test in self._student.program.tests.get(path, []):
                for node in ast.walk(test):
                    if isinstance(node, ast.Assert | ast.Raise):
                        yield node.lineno <= line <= (node.end_lineno or node.lineno)


def _next_round(untried: dict[str, list[Break]], settled: list[str]) -> dict[str, Break]:
    """For each test one function to break, a different one where possible."""
    broken: dict[str, Break] = {}
    for test, breaks in untried.items():
        if open_breaks := [each for each in breaks if each[0] not in settled]:
            taken = [function for function, _ in broken.values()]
            broken[test] = min(open_breaks, key=lambda each: taken.count(each[0]))
            breaks.remove(broken[test])
    return broken


def _shortfall(first: dict[str, Run], tested: list[str], enough: int, stopped: list[str]) -> str:
    called = (name for run in first.values() if run.passed for name, _ in run.breaks)
    unchecked = [name for name in dict.fromkeys(called) if name not in tested]
    failing = sum(not run.passed for run in first.values())
    which = f" ({', '.join(tested)})" if tested else ""
    parts = [f"Your tests check {len(tested)} of the {enough} functions needed{which}"]
    if unchecked:
        parts.append(f"they call {', '.join(unchecked)}, but still pass when the answer is wrong")
    if failing:
        parts.append(f"{failing} of them {'fails' if failing == 1 else 'fail'} on right code")
    if stopped:
        parts.append(f"{len(stopped)} hung or crashed")
    return "; ".join(parts)
