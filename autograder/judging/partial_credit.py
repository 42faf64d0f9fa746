"""Count the tests that a criterion passes, for points in proportion."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from autograder.base.records import CriterionResult, Outcome
from autograder.execution.runner import GraderTrouble, Stopped, Student
from autograder.judging.failure_record import Failure

MOST_TIME_OUTS = 20  # An endless loop that is stopped early costs no time, and is not counted.


class TestCount(NamedTuple):
    passed: int
    total: int  # Skipped tests are left out.
    shares: float = 0  # The part credit that failed tests awarded, counted in tests.

    def added_to(self, result: CriterionResult) -> CriterionResult:
        # Full points need the star. A suite can lose that with no failed test, by skipping all.
        if result.earned is None or (not result.earned and self.passed == self.total):
            return result
        if self.shares:
            return replace(result, share=(self.passed + self.shares) / self.total)
        return replace(result, tests_passed=self.passed, tests_total=self.total)


def count_tests(
    tests: Sequence[object], run: Callable[[object], Failure | Outcome], student: Student
) -> TestCount:
    passed = failed = time_outs = 0
    shares = 0.0
    for done, test in enumerate(tests):
        if time_outs == MOST_TIME_OUTS:
            left = len(tests) - done
            cause = f"{time_outs} of its tests took too long, so the last {left} were not run"
            raise GraderTrouble(cause, f"{passed} passed before that: give the points by hand")
        student.forget_hangs()  # A function that hung on one input may finish on the next.
        verdict = run(test)
        passed += verdict is Outcome.PASSED
        if isinstance(verdict, Failure):
            failed += 1
            share = getattr(verdict.cause, "share", 0.0)
            shares += share if 0 <= share <= 1 else 0
            time_outs += isinstance(verdict.cause, Stopped) and verdict.cause.used_its_time
    return TestCount(passed, passed + failed, shares)
