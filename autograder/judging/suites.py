"""What apart and together share: which tests judge each criterion, and which suites are broken."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from autograder.execution.runner import Student
from autograder.exercise.model import Criterion, Exercise

Collected = Mapping[Path, Sequence[tuple[str, Collection[str]]]]  # Each test's name and criteria.


class Suites:
    is_together = False

    def __init__(self, exercise: Exercise) -> None:
        self._exercise = exercise
        self.faults: dict[str, str] = {}  # Why a criterion cannot be judged.
        self.details: list[str] = []  # More about those, for the instructor alone.
        self.warnings: dict[str, None] = {}
        self.failed_line = ""  # The suite's file and line at which the last test failed.
        self._paths = {c.id: exercise.suites_of(c) for c in exercise.criteria if c.suite}
        self.files = exercise.suite_files

    def tests_of(self, criterion: Criterion, student: Student) -> Sequence[Any]:
        """Each test has a `name` and a `path`. Not called for a criterion that has a fault."""
        raise NotImplementedError

    def run(self, test: Any, student: Student, /) -> BaseException | None:
        """The exception that the test failed with, or None if it passed."""
        raise NotImplementedError

    def fail_all(self, fault: str, detail: str) -> None:
        self.faults |= dict.fromkeys(self._paths, fault)
        self.details.append(detail)

    def check(self, tests: Collected, helpers: Collection[str]) -> None:
        """`helpers` are the names of the modules that the suites imported."""
        for criterion, own in self._paths.items():
            # A hidden test is needed: the public rules file alone must not award a star.
            needed = own[:1] if self._exercise.solutions else own
            if empty := [path for path in own if not tests[path]]:
                self.faults[criterion] = f"{empty[0].name} is broken or holds no test"
            elif not any(criterion in served for path in needed for _, served in tests[path]):
                self.faults[criterion] = f"{own[0].name} has no test marked for {criterion}"
        for unused in self._unused(tests, helpers) if self._exercise.solutions else ():
            self.warnings[f"A test is never run. {unused} counts for no criterion."] = None

    def _unused(self, tests: Collected, helpers: Collection[str]) -> Iterator[str]:
        assert self._exercise.solutions
        for path, own in tests.items():
            names = (name.partition("[")[0] for name, served in own if not served)
            yield from (f"{path.name}: {name}" for name in names)
        stubs = {stub.path for stub in self._exercise.stubs}
        for path in sorted(self._exercise.solutions.glob("*.py")):
            is_named_so = path.stem.startswith("test_") or path.stem.endswith("_test")
            is_used = path in tests or path.stem in helpers
            has_tests = is_named_so and re.search(rb"(?m)^\s*def test", path.read_bytes())
            if has_tests and not is_used and path.name not in stubs:
                yield path.name


def for_the_author(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"
