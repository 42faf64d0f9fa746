"""Keep what one criterion leaves behind, such as a changed list, from costing another star."""

from collections.abc import Callable

from autograder.execution.runner import Student
from autograder.exercise.model import Criterion
from autograder.judging.failure_record import Failure
from autograder.judging.suites import Suites


class Leftovers:
    def __init__(self, student: Student, suites: Suites, on_restart: Callable[[], None]) -> None:
        self._student, self._suites, self._on_restart = student, suites, on_restart
        self._tested: list[tuple[Criterion, Failure | None]] = []  # Since the code last started.
        self._tested_in: object = None
        self.restarted: set[str] = set()  # The criteria that got a second try.

    def tested(self, criterion: Criterion, run: Callable[[], Failure | None]) -> Failure | None:
        """If the tests fail and earlier ones may be to blame, run them again from a fresh start."""
        if not self._student.session or self._student.session is not self._tested_in:
            self._tested = []
        failure = run()
        if failure and any(self._may_spoil(criterion, *each) for each in self._tested):
            self._student.restart()
            self._on_restart()
            self.restarted.add(criterion.id)
            self._tested, failure = [], run()
        self._tested.append((criterion, failure))
        self._tested_in = self._student.session
        return failure

    def _may_spoil(self, later: Criterion, earlier: Criterion, failure: Failure | None) -> bool:
        return (
            later.id in self._suites.need_a_fresh_start
            or (failure is not None and self._suites.tidies_up_by_hand)
            or bool(earlier.scripts)
            or self._student.may_leave_state(earlier.targets)
        )
