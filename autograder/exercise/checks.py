"""The kinds of `check` that a rubric may name. All that differs between them is in this table."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class CheckKind:
    # A function of a `SubmissionRun` and a `Criterion` that gives the `CriterionResult`, called
    # after the suites. It is named, not imported, so that reading a rubric loads no judging.
    judge: str = ""
    keys: tuple[str, ...] = ()  # What a criterion of this kind may set, beyond the common keys.
    has_suite: bool = False  # Its suite judges it, and other criteria may build on it.
    judges_own_tests: bool = False  # Provisional in the self-check, which has no reference.
    waits_for_a_task: bool = False  # It has nothing to start, and counts once a task is solved.
    findings_say_all: bool = False  # Its message only repeats the first finding.
    is_manual: bool = False  # A person decides it, after the grader has run.


DEFAULT_CHECK = "suite"
CHECKS = {
    DEFAULT_CHECK: CheckKind(
        keys=("suite", "tests", "judges", "builds_on", "partial", "forbid", "require"),
        has_suite=True,
    ),
    "manual": CheckKind("autograder.judging.manual:judge", is_manual=True),
    "no_reassignment": CheckKind(
        "autograder.judging.no_reassignment:judge", waits_for_a_task=True, findings_say_all=True
    ),
    "has_tests": CheckKind(
        "autograder.judging.has_tests:judge", keys=("at_least",), judges_own_tests=True
    ),
}
