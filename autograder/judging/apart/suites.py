"""Collect an exercise's suites once, and let each student meet them as they were then."""

import os
import traceback
from contextlib import suppress
from typing import TYPE_CHECKING

from autograder.execution.host.active import NoActiveStudent, without_active_student
from autograder.execution.host.failures import (
    Mismatch,
    Missing,
    NeedsTogether,
    Stopped,
    as_raised,
)
from autograder.execution.host.file_guard import guard_tests
from autograder.execution.host.proxies import Name
from autograder.execution.host.student_code import Student
from autograder.execution.host.suite_patches import suite_patches
from autograder.execution.protocol import script_runs
from autograder.exercise.model import Criterion, Exercise
from autograder.judging.apart.failed_assertions import explained
from autograder.judging.apart.stub_modules import StubModules
from autograder.judging.apart.suite_import import SuiteImport
from autograder.judging.suite_roles import SuiteRoles, for_the_author
from autograder.source.definitions import module_name

if TYPE_CHECKING:
    from pytest import Item

    from autograder.judging.apart.suite_import import Session

UNREACHABLE_PATCH = "A patch has no effect."


class Suites(SuiteRoles):
    def __init__(self, exercise: Exercise, session: "Session") -> None:
        super().__init__(exercise)
        if exercise.solutions:
            guard_tests(exercise.solutions)
        self._session = session
        self._stubs = StubModules(exercise)
        self._setting: object = None  # Those of the student who met the suites last.
        self._process: object = None
        self._bound_for: object = None
        self._chosen: dict[str, list[Item]] = {}  # By criterion.
        self._unbound: dict[str, BaseException] = {}
        suite_patches().given = {module_name(file) for file in exercise.given}
        suite_patches().on_unreachable = self._note_unreachable
        folders = [folder for folder in (exercise.folder, exercise.solutions) if folder]
        self._import = SuiteImport(self.files, folders, session)
        self._collect()

    def _collect(self) -> None:
        needed = NoActiveStudent.count
        self._import.run()
        state = self._import.remember()
        # With a student's values in it, or an iterator, a suite must be imported for each.
        self._needs_student = NoActiveStudent.count > needed
        is_shared = state.is_complete and state.captured.isdisjoint(self._stubs.values)
        self._can_restore = is_shared and not self._needs_student
        self._values = [
            (vars(module), key, value)
            for module in self._import.modules.values()
            for key, value in vars(module).items()
            if type(value) is Name and value in self._stubs.values and self._can_restore
        ]
        if not self._needs_student:
            self._check()

    def tests_of(self, criterion: Criterion, student: Student) -> list["Item"]:
        """The suites begin anew when the student's code does."""
        if self._setting is not student.setting or self._process is not student.session:
            self._begin_anew(student)
        if criterion.id not in self._chosen:
            self._chosen[criterion.id] = self._tests(criterion.id)
        return self._chosen[criterion.id]

    def run(self, item: "Item", student: Student) -> BaseException | None:
        """What a test failed with, as one of the records of `failures.py` where there is one."""
        patches, home = suite_patches(), os.getcwd()
        try:
            self._bind_values(student)
        except Stopped as stopped:
            return stopped
        student.forget_calls()
        script_runs.forget()
        os.chdir(student.scratch)
        patches.folder = os.getcwd()
        try:
            error = self._session.error_in_turn(item, self._following.get(item))
        finally:
            patches.folder, self._process = "", student.session
            os.chdir(home)
        if error is None:
            return None
        self.failed_line = self._import.line_of(error)
        if raised := as_raised(error):
            return raised
        if type(error) is NameError and error.name in self._unbound:
            return self._unbound[error.name]
        failure = explained(error, student.recent_calls, item.name)
        if student.last_call is None and not isinstance(failure, Missing | Stopped):
            compared = (failure.actual, failure.expected) if type(failure) is Mismatch else None
            vars(failure)["script"] = script_runs.script_facts(error, compared)
        return failure

    def _begin_anew(self, student: Student) -> None:
        with without_active_student():  # A fixture's last words were meant for the one before.
            self._session.tear_down()
        self._setting, self._bound_for = student.setting, None
        if not self._can_restore or self._import.has_late_imports():
            student.close()  # It knows the classes of the given modules as they were.
        if self._can_restore:
            self._import.restore()
        else:
            with suppress(Stopped):  # Its first test will say so.
                student.loading.ensure(student.setting)
            self._stubs.is_importing, self._chosen = True, {}
            self._import.run()
            self._stubs.is_importing = False
            if self._needs_student and self._exercise.solutions:  # The reference comes first.
                self._needs_student = False
                self._check()
        self._process = student.session
        runs = self._import.items.values()
        self._following = {a: b for items in runs for a, b in zip(items, items[1:], strict=False)}

    def _bind_values(self, student: Student) -> None:
        """Give the suites the student's constants and exceptions themselves, and not proxies."""
        if self._bound_for is student.session and student.loading.keeps_process(student.setting):
            return  # A test that has the code loaded in its own way is spared another load.
        if self._bound_for is (session := student.loaded.session):
            return
        if self._bound_for:  # What a fixture holds went with the last process.
            self._session.tear_down()
        self._unbound = {}
        for table, key, name in self._values:
            try:
                table[key] = self._stubs.value_of(self._stubs.values[name], name._target)
            except Exception as error:
                table.pop(key, None)
                self._unbound[key] = as_raised(error) or error
        self._bound_for = session

    def _tests(self, criterion: str) -> list["Item"]:
        tests = []
        for path in self._paths[criterion]:
            if path in self._import.errors:
                tests += self._import.failing_with(self._import.errors[path], path)
            tests += [item for item in self._import.items[path] if criterion in self._served(item)]
        return tests

    def _served(self, item: "Item") -> list[str]:
        marks = [each for mark in item.iter_markers("criterion") for each in mark.args]
        return self._exercise.served_by(item.path.name, item.nodeid, marks)

    def _check(self) -> None:
        items = self._import.items
        for path, error in self._import.errors.items():
            line = self._import.line_of(error) or path.name
            self.details.append(f"{line}: {for_the_author(error)}")
        tests = {path: [(i.name, self._served(i)) for i in own] for path, own in items.items()}
        self.check(tests, self._import.modules)

    def _note_unreachable(self, what: str) -> None:
        line = self._import.line_among(traceback.walk_stack(None)) or "A decorator"
        need = NeedsTogether(f"its patch of {what} cannot reach the student's code")
        self.warnings[f"{UNREACHABLE_PATCH} {line}: {need}"] = None
