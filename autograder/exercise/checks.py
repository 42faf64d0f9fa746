"""The kinds of `check` that a rubric may name. Only those with special handling need an entry."""

from pathlib import Path
from pkgutil import iter_modules
from typing import NamedTuple


class CheckKind(NamedTuple):
    keys: tuple[str, ...] = ()  # What a criterion of this kind may set, beyond the common keys.
    has_suite: bool = False  # Its suite judges it, and other criteria may build on it.
    judges_own_tests: bool = False  # Provisional in the self-check, which has no reference.
    waits_for_a_task: bool = False  # It has no stub, and counts only once some task is solved.
    findings_say_all: bool = False  # Its message only repeats the first finding.
    is_manual: bool = False  # A person decides it, after the grader has run.


DEFAULT_CHECK = "suite"
CELL_CHECK = "cell"  # The default in a notebook: the test cell with the criterion's id judges it.
# Listed, not imported, so that reading a rubric loads no judging.
KINDS_FOLDER = Path(__file__).parents[1] / "judging" / "check_kinds"
CHECKS = {module.name: CheckKind() for module in iter_modules([str(KINDS_FOLDER)])} | {
    DEFAULT_CHECK: CheckKind(
        keys=("suite", "tests", "judges", "builds_on", "partial", "forbid", "require"),
        has_suite=True,
    ),
    CELL_CHECK: CheckKind(),
    "manual": CheckKind(is_manual=True),
    "no_reassignment": CheckKind(waits_for_a_task=True, findings_say_all=True),
    "has_tests": CheckKind(keys=("at_least",), judges_own_tests=True),
}
