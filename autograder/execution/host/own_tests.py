"""Run the student's own tests on freshly loaded code, skipping each one that hangs or crashes."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from autograder.execution.host.failures import Error, Stopped
from autograder.execution.host.process_session import ProcessSession
from autograder.execution.host.student_code import Student
from autograder.execution.host.trouble import GraderTrouble
from autograder.execution.protocol.ways_to_break import OTHER_STATE, WAYS
from autograder.execution.protocol.wire import Message

# After this many tests have run out of time, the remaining ones are not tried.
MAX_HUNG_TESTS = 12
MAX_STOPPED_TESTS = 100
Break = tuple[str, str]  # A function, and the way in which it is broken.


class OwnTest(NamedTuple):
    passed: bool
    objected: bool  # It failed at an assertion, and not with some other error.
    skipped: bool
    called: dict[str, list[str]]  # The functions that it called itself, and the ways to break each.
    error: Error | None
    lines: list[tuple[str, int]]  # The file and line of each frame in the error's traceback.

    def breaks(self, functions: Collection[str]) -> tuple[Break, ...]:
        """The ways to break what it calls. A test of a method is no test of the constructor."""
        called = {name: ways for name, ways in self.called.items() if name in functions}
        has_method = any(ways != [OTHER_STATE] for ways in called.values())
        ways = (way for way in WAYS if not (has_method and way == OTHER_STATE))
        return tuple((name, way) for way in ways for name in called if way in called[name])


class OwnTests:
    """A test is named `file::class::function::case`."""

    def __init__(self, student: Student, *, in_new_processes: bool = False) -> None:
        self._student, self._in_new_processes = student, in_new_processes
        self._stops: list[Stopped] = []
        self._failed_unbroken = False  # A test failed although no function was broken.
        self._until = ""  # This test and all later ones are not tried.
        self.stopped: list[str] = []  # The tests that hung or crashed with no function broken.

    def retry_in_new_processes(self) -> "OwnTests | None":
        """A slower second try, if a test may have failed on state left by an earlier run."""
        is_sure = self._in_new_processes or self._student.loading.always_loads_alike
        if is_sure or self.stopped or not self._failed_unbroken:
            return None
        return OwnTests(self._student, in_new_processes=True)

    def check_all_were_tried(self) -> None:
        if self._until:
            raise self._trouble()

    def run(self, broken: Mapping[str, Break]) -> dict[str, OwnTest]:
        """Run all tests. `broken` says which function to break for which test."""
        # A test that hangs on a broken function is skipped in this run only.
        skip = list(self.stopped) if broken else self.stopped
        while len(self._stops) < MAX_STOPPED_TESTS and self._hung() < 2 * MAX_HUNG_TESTS:
            try:
                with self._student.loaded_with(purpose="tests"):
                    runs = self._once(broken, skip)
                self._failed_unbroken |= not (broken or all(run.passed for run in runs.values()))
                return runs
            except Stopped as stopped:
                if not isinstance(stopped.step, str):
                    return {}
                self._stops.append(stopped)
                if self._hung() >= MAX_HUNG_TESTS or len(self._stops) > MAX_STOPPED_TESTS // 2:
                    self._until = stopped.step
                else:  # The other cases of a parametrized test would most likely hang as well.
                    skip.append(stopped.step.rpartition("::")[0])
        raise self._trouble()

    def _once(self, broken: Mapping[str, Break], skip: list[str]) -> dict[str, OwnTest]:
        student = self._student
        own = {path: [test.name for test in tests] for path, tests in student.program.tests.items()}
        request = {"do": "tests", "own": own, "broken": broken, "skip": skip, "until": self._until}
        if self._in_new_processes:
            student.close()
        session = student.loading.reload(student.options).session
        reply = student.ask(request, "", None)
        if "needs_pytest" in reply and student.loading.add_pytest():
            return self._once(broken, skip)
        with session.reading_a_reply():
            return {str(each["test"]): _read(each, session) for each in reply.get("runs", [])}

    def _hung(self) -> int:
        return sum(stopped.used_its_time for stopped in self._stops)

    def _trouble(self) -> GraderTrouble:
        cause = f"the student's tests hung or crashed {len(self._stops)} times"
        cure = "Read the tests, and mark this by hand"
        return GraderTrouble(f"{cause}, so not all were tried", cure)


def _read(run: Message, session: ProcessSession) -> OwnTest:
    error = run["error"]
    return OwnTest(
        passed=run["passed"] is True,
        objected=run["objected"] is True,
        skipped=run["skipped"] is True,
        called={name: [*map(str, ways)] for name, ways in run["called"].items()},
        error=session.error(error) if error else None,
        lines=[(str(path), int(line or 0)) for path, line in error["frames"]] if error else [],
    )
