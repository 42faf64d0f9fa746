"""Count the tests that a criterion passes, for points in proportion."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from autograder.base.records import CriterionResult, Finding, Outcome
from autograder.execution.host.student_code import Student
from autograder.judging.failure_record import Failure

MOST_TIME_OUTS = 5


@dataclass(frozen=True, slots=True)
class TestCount:
    passed: int
    total: int  # Skipped tests are left out.
    not_run: int

    def added_to(self, result: CriterionResult) -> CriterionResult:
        # All of the points need the star, which a suite that only skipped does not give.
        if result.earned is None or (not result.earned and self.passed == self.total):
            return result
        message = (
            f"After {MOST_TIME_OUTS} tests took too long, the other {self.not_run} were not run."
        )
        findings = (*result.findings, Finding(message)) if self.not_run else result.findings
        return replace(result, tests_passed=self.passed, tests_total=self.total, findings=findings)


def count_tests(
    tests: Sequence[object], run: Callable[[object], Failure | Outcome], student: Student
) -> TestCount:
    outcomes: list[Outcome] = []
    time_outs = 0
    for test in tests:
        if time_outs == MOST_TIME_OUTS:
            break
        student.endless.clear()  # A function that hung on one input may finish on the next.
        verdict = run(test)
        time_outs += isinstance(verdict, Failure) and verdict.outcome is Outcome.TIMED_OUT
        outcomes.append(Outcome.FAILED if isinstance(verdict, Failure) else verdict)
    not_run = len(tests) - len(outcomes)
    passed = outcomes.count(Outcome.PASSED)
    return TestCount(passed, passed + outcomes.count(Outcome.FAILED) + not_run, not_run)
