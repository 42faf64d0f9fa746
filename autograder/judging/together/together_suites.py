"""What `suites.Suites` offers, for suites that are collected and run in the student's process."""

import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from autograder.execution.host.active import is_guarded
from autograder.execution.host.failures import Stopped
from autograder.execution.host.student_code import Student
from autograder.execution.host.trouble import GraderTrouble, trouble_from
from autograder.execution.protocol.wire import Message
from autograder.exercise.model import Criterion, Exercise, is_test_file, is_test_module
from autograder.judging.suite_roles import SuiteRoles, for_the_author
from autograder.judging.together.reported_failures import failure_from, last_call
from autograder.judging.together.suite_bundle import SuiteBundle
from autograder.source.definitions import module_name
from autograder.source.program import Program


@dataclass(frozen=True, slots=True)
class RemoteTest:
    """With no `index`, it stands for a file whose tests could not be collected."""

    path: Path
    name: str = "test_the_tests_can_be_set_up"
    index: int | None = None
    served: tuple[str, ...] = ()


class TogetherSuites(SuiteRoles):
    def __init__(self, exercise: Exercise, scratch: Path) -> None:
        super().__init__(exercise)
        self._bundle = bundle = SuiteBundle(exercise, self.files, scratch)
        self._wanted = {
            module_name(stub): bundle.wanted_from(stub.path)
            for stub in exercise.stubs
            if not is_test_module(stub.path)
        }
        self._is_checked = False
        self._process: object = None  # In which the tests were last collected.
        self._loading: tuple[object, ...] = ()
        self._hung: dict[Path, Stopped] = {}
        self._tests: dict[Path, list[RemoteTest]] = {}
        self._errors: dict[Path, tuple[BaseException, str]] = {}  # Each with its line.
        for name, error in bundle.errors.items():
            self.details.append(f"{name}: {for_the_author(error)}")
            self.faults |= dict.fromkeys(self._paths, f"{name} cannot be used")

    def tests_of(self, criterion: Criterion, student: Student) -> list[RemoteTest]:
        self._collect(student)
        paths = self._paths[criterion.id]
        tests = [RemoteTest(path) for path in paths if path in self._errors]
        tests += [t for path in paths for t in self._tests[path] if criterion.id in t.served]
        if not (tests or self._exercise.solutions):
            raise GraderTrouble(f"{paths[0].name} has no test for {criterion.id}", "Ask for one")
        return tests

    def run(self, test: RemoteTest, student: Student) -> BaseException | None:
        """What a test failed with, as one of the records of `failures.py`."""
        self._collect(student)
        student.forget_calls()
        if test.path in self._errors:
            error, self.failed_line = self._errors[test.path]
            return error
        same = (each for each in self._tests[test.path] if each.name == test.name)
        index = test.index if test in self._tests[test.path] else next(same, test).index
        session, self.failed_line = student.loaded.session, ""
        try:
            reply = student.ask({"do": "test", "index": index}, "", None)
            with session.distrusting():
                if facts := reply.get("failure"):
                    self.failed_line = str(facts["line"])[:100]
                    return failure_from(facts, test.name, student, session)
                return pytest.skip.Exception() if reply["skipped"] else None
        except Stopped as stopped:
            return _with_its_call(stopped, student)

    def _collect(self, student: Student) -> None:
        """Once in each process. A file whose import hung is left out of the next try."""
        if self._loading != (loading := (student, student.stand_ins, student.setting.shaped)):
            self._loading, self._hung, self._process = loading, {}, None
            if student.session and student.session.has_suite:
                student.close()
        while self._process is None or self._process is not student.session:
            paths = [path for path in self.files if path not in self._hung]
            self._errors = {path: (stopped, "") for path, stopped in self._hung.items()}
            self._tests = {path: [] for path in self.files}
            if not paths:
                break
            try:
                self._start(student, paths)
            except Stopped as stopped:
                blamed = [path for path in paths if path.name == stopped.step] or paths
                student.close()
                self._hung |= dict.fromkeys(blamed, _with_its_call(stopped, student))
        if self._exercise.solutions and not self._is_checked:  # The reference comes first.
            self._is_checked = True
            for path, (error, line) in self._errors.items():
                self.details.append(f"{line or path.name}: {for_the_author(error)}")
            tests = {p: [(t.name, t.served) for t in own] for p, own in self._tests.items()}
            self.check(tests, [name.removesuffix(".py") for name in self._bundle.code])

    def _start(self, student: Student, paths: list[Path]) -> None:
        bundle, program, session = self._bundle, student.program, student.loaded.session
        copies, session.has_suite = _copies(program), True
        texts = {each.file.path: each.file.text for each in program.files}
        found = {
            target.module
            for name, target in self._exercise.targets.items()
            if name in program.found
        }
        request: Message = {
            "do": "suite",
            "paths": [path.name for path in paths],
            "files": {name: texts[path].encode() for name, path in copies.items()} | bundle.files,
            "copies": copies,
            "code": bundle.code,
            "settings": bundle.settings,
            # Importing a script runs it, as in Python, unless something in it is judged by name.
            "homes": {
                home: wanted
                for home, wanted in self._wanted.items()
                if home in found or f"{home}.py" not in self._exercise.scripts
            },
            "methods": sorted(program.handout.methods),
            "unwritten": [name for name in self._exercise.targets if not program.is_started(name)],
        }
        reply = session.ask(request, self._exercise.most_seconds)
        with session.distrusting():
            if number := reply.get("raised", {}).get("errno"):
                session.close()
                raise trouble_from("the suite could not be set up", OSError(number, ""))
            by_name = {path.name: path for path in paths}
            for name, facts in reply["errors"].items():
                error = failure_from(facts, RemoteTest(Path(name)).name, student, session)
                self._errors[by_name[name]] = error, str(facts["line"])[:100]
            for index, (file, test, name, marks) in enumerate(reply["tests"]):
                served = tuple(self._exercise.served_by(file, test, marks))
                if is_guarded() and name.partition("[")[0] not in bundle.words:
                    name = "test_it_works"  # A forged name might carry the reference out.
                self._tests[by_name[file]].append(
                    RemoteTest(by_name[file], name[:200], index, served)
                )
        self._process = session


def _copies(program: Program) -> dict[str, str]:
    """For a suite that reads the student's files: by name, the path of the one to put there."""
    copies = {
        f"{module_name(each.file)}.py": each.file.path
        for each in program.files
        if not (is_test_file(each.file) or module_name(each.file) in sys.stdlib_module_names)
        and not module_name(each.file).startswith("__")
    }
    for name, script in program.scripts.items():
        copies |= {name: script.file.path} if script.file else {}
    for name, found in reversed(program.found.items()):
        if program.is_started(name) and not program.exercise.scripts:
            copies[f"{program.exercise.targets[name].module}.py"] = found.site.file.path
    return copies


def _with_its_call(stopped: Stopped, student: Student) -> Stopped:
    try:
        stopped.call = last_call(stopped.doing, student)
    except Exception:  # It is the last word of a process that may have forged it.
        stopped.call = None
    return stopped
