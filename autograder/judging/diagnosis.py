"""Name a known mistake when the student's code behaves like it."""

import importlib
from collections import deque
from functools import cached_property
from typing import Any

import pytest

from autograder.base.records import Diagnosis, Outcome
from autograder.execution.host.active import active_student
from autograder.execution.host.failures import Missing, Stopped
from autograder.execution.host.proxies import Name
from autograder.exercise.mistakes import read_mistakes
from autograder.exercise.model import Exercise
from autograder.judging import general_hints, suite_helpers
from autograder.judging.messages import Failure
from autograder.source.definitions import module_name


class Diagnoser:
    def __init__(self, exercise: Exercise) -> None:
        self._exercise = exercise
        self._signatures = [
            (mistake, compile(mistake.when, "when", "eval")) for mistake in read_mistakes(exercise)
        ]

    def diagnose(self, criterion: str, failure: Failure) -> Diagnosis | None:
        student = active_student()
        general = general_hints.diagnose(failure, student.program)
        is_silent = isinstance(failure.cause, Stopped | Missing)
        # A name that Python does not know is the cause, whichever mistake the crash resembles.
        is_certain = isinstance(failure.cause, NameError) and general is not None
        if is_silent or is_certain or failure.outcome is Outcome.NOT_STARTED:
            return general
        # A probe that hangs must not count against a criterion that is still to come.
        endless = dict(student.endless)
        try:
            return self._known(criterion, failure) or general
        finally:
            student.endless = endless

    def _known(self, criterion: str, failure: Failure) -> Diagnosis | None:
        for mistake, signature in self._signatures:
            if criterion in mistake.lost:
                scope = {"failure": failure, **self._scope, "criterion": criterion}
                scope["message"] = failure.message
                scope["finding"] = failure.finding.message if failure.finding else ""
                try:
                    if eval(signature, scope):
                        return mistake.diagnosis
                except (Exception, pytest.fail.Exception):
                    continue
                except Stopped:
                    break
        return None

    @cached_property
    def _scope(self) -> dict[str, Any]:
        scope: dict[str, Any] = {"deque": deque}
        for file in self._exercise.given:
            scope |= vars(importlib.import_module(module_name(file)))
        scope |= {name: getattr(suite_helpers, name) for name in suite_helpers.__all__}
        return scope | {name: Name(name) for name in self._exercise.targets}
