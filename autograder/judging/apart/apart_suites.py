"""Collect an exercise's suites once, and reset them to that state for each student."""

import ast
import os
import re
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from pytest import Item

from autograder.execution.embedded_pytest import Pytest
from autograder.execution.runner import (
    CannotCross,
    Mismatch,
    Missing,
    NoActiveStudent,
    Raised,
    Stopped,
    Student,
    as_active_student,
    forget_scripts,
    is_shortage,
    script_facts,
    trouble_from,
)
from autograder.exercise.model import Criterion, Exercise
from autograder.judging.apart.closed_list import UNLESS_THE_WORK_HAS
from autograder.judging.apart.suite_import import first_variable, import_suite, install_proxies
from autograder.judging.apart.suite_state import SuiteState
from autograder.judging.failed_tests import explained
from autograder.judging.suites import Suites, for_the_author
from autograder.source.bindings import names_read
from autograder.source.definitions import module_name

# A suite on the closed list needs none of these plugins.
_UNLISTED_PLUGINS = "logging monkeypatch recwarn skipping subtests tmpdir unittest"


class ApartSuites(Suites):
    """Raises `CannotCross` if importing the suites shows that they cannot run apart."""

    def __init__(self, exercise: Exercise) -> None:
        super().__init__(exercise)
        folders = [folder for folder in (exercise.solutions, exercise.folder) if folder]
        self._folders = tuple(f"{folder}{os.sep}" for folder in folders)
        sys.path += map(str, folders[:-1])  # For helpers. `Judge` has added the given modules.
        install_proxies(exercise)
        self._session = Pytest(folders[0], *_UNLISTED_PLUGINS.split())
        libraries = set(sys.modules)
        self._items = {path: self._collect(path) for path in self.files}
        modules = {n: m for n, m in sys.modules.items() if n not in libraries and self._is_own(m)}
        for name in map(module_name, exercise.given):
            if name in modules and (variable := first_variable(modules.pop(name))):
                raise CannotCross(f"the given {name}.py holds {variable}, which can change")
        self._state = SuiteState(modules.values(), self._parameters())
        if kind := self._state.unrestorable:
            raise CannotCross(f"a suite keeps a {kind} from one student to the next")
        self._restored_for: object = None
        self._barred: set[str] = set()  # Work with one of these names is judged together.
        if exercise.solutions and exercise.runs != "apart":
            texts = "\n".join(path.read_text("utf-8", "replace") for path in self.files)
            for use, words in UNLESS_THE_WORK_HAS.items():
                if re.search(use, texts):
                    self._barred |= words
        tests = {p: [(i.name, self._served(i)) for i in own] for p, own in self._items.items()}
        self.check(tests, modules)
        self._chosen = {
            criterion: [i for p in paths for i in self._items[p] if criterion in self._served(i)]
            for criterion, paths in self._paths.items()
        }

    def tests_of(self, criterion: Criterion, student: Student) -> list[Item]:
        """The suites are reset whenever the student's code starts afresh."""
        if words := self._barred & student.program.all_words:  # These may be only in a comment.
            for word in sorted(words & names_read(ast.Module(student.program.statements, []))):
                raise CannotCross(f"the code uses {word}, which would behave differently apart")
        if self._restored_for != student.current_load:
            self._state.restore()
        return self._chosen[criterion.id]

    def run(self, item: Item, student: Student) -> BaseException | None:
        """The exception that the test failed with, or None if it passed."""
        forget_scripts()
        with student.in_a_test():
            error = self._session.error_of_rerun(item)
            self.failed_line = self._line_of(error) if error else ""
        self._restored_for = student.current_load
        if error is None or isinstance(error, Raised):
            return error
        failure = explained(error, student.recent_calls, item.name)
        if type(failure) is Mismatch and failure.call is None:
            student.forget_calls()  # It may be about any of them.
        if student.last_call is None and not isinstance(failure, Missing | Stopped):
            compared = (failure.actual, failure.expected) if type(failure) is Mismatch else None
            vars(failure)["script"] = script_facts(error, compared)
        return failure

    def _collect(self, path: Path) -> list[Item]:
        needed = NoActiveStudent.count
        try:
            with as_active_student(None):
                items = self._session.collect(import_suite(path), path)
        except BaseException as error:
            if is_shortage(error):
                raise trouble_from(f"{path.name} could not be read", error) from error
            if NoActiveStudent.count == needed:
                line = self._line_of(error) or path.name
                raise CannotCross(f"{line} raises {for_the_author(error)}") from error
        if NoActiveStudent.count > needed:
            raise CannotCross(f"{path.name} uses the student's code while it is imported")
        return items

    def _parameters(self) -> Iterator[object]:
        items = (item for own in self._items.values() for item in own)
        return (item.callspec.params for item in items if hasattr(item, "callspec"))

    def _served(self, item: Item) -> list[str]:
        marks = [each for mark in item.iter_markers("criterion") for each in mark.args]
        return self._exercise.served_by(item.path.name, item.nodeid, marks)

    def _is_own(self, module: ModuleType) -> bool:
        return str(getattr(module, "__file__", "")).startswith(self._folders)

    def _line_of(self, error: BaseException) -> str:
        """The suite's file and line at which the error was raised, for the author."""
        places = [(f.f_code.co_filename, n) for f, n in traceback.walk_tb(error.__traceback__)]
        own = [
            f"{Path(file).name}, line {n}" for file, n in places if file.startswith(self._folders)
        ]
        return own[-1] if own else ""
