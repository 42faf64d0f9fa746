"""Name a known mistake when the student's code behaves like it."""

import ast
import importlib
from collections import deque
from contextlib import suppress
from functools import cached_property
from typing import Any

from autograder.base.records import Diagnosis, Outcome
from autograder.execution.runner import GraderTrouble, Name, Stopped
from autograder.exercise.mistakes import read_mistakes
from autograder.judging import suite_helpers
from autograder.judging.failure_record import Failure, Kind
from autograder.judging.general_hints import none_values
from autograder.source.definitions import module_name
from autograder.source.handed_out import Handout
from autograder.source.pieces import kit_statements

_UNANSWERED = (Kind.STOPPED, Kind.MISSING, Kind.SYNTAX_ERROR)


class Diagnoser:
    def __init__(self, handout: Handout) -> None:
        self._handout, self._exercise = handout, handout.exercise
        mistakes = read_mistakes(self._exercise)
        self._signatures = [(each, compile(each.when, "when", "eval")) for each in mistakes]

    def known_mistake(self, criterion: str, failure: Failure) -> Diagnosis | None:
        if failure.kind in _UNANSWERED or failure.outcome is Outcome.NOT_STARTED:
            return None
        names, message = self._scope, failure.message
        for mistake, signature in self._signatures:
            if criterion in mistake.lost:
                scope = {"failure": failure, **names, "criterion": criterion, "message": message}
                scope["finding"] = failure.finding.message if failure.finding else ""
                try:
                    if eval(signature, scope):
                        return mistake.diagnosis
                except (Stopped, GraderTrouble):
                    break
                except BaseException:
                    continue
        return None

    @cached_property
    def gives_value(self) -> dict[str, bool]:
        """By function, whether a call must give something else than `None`, where that is known."""
        reference, known = self._handout.reference, {}
        stubs = (each for file in self._exercise.stubs for each in kit_statements(file))
        for top in self._handout.reference_statements if reference else stubs:
            owner = f"{top.name}." if isinstance(top, ast.ClassDef) else ""
            for node in top.body if isinstance(top, ast.ClassDef) else [top]:
                if isinstance(node, ast.FunctionDef) and (reference or node.returns):
                    said = ast.unparse(node.returns or node)
                    if not (none_values.gives_value(node) if reference else said != "None"):
                        known[owner + node.name] = False
                    elif "None" not in said and "Optional" not in said:
                        known[owner + node.name] = True
        return known

    @property
    def _scope(self) -> dict[str, Any]:
        scope: dict[str, Any] = {"deque": deque}
        for file in self._exercise.given:
            with suppress(Exception):  # It may import what this student has not written.
                scope |= vars(importlib.import_module(module_name(file)))
        scope |= {name: getattr(suite_helpers, name) for name in suite_helpers.__all__}
        return scope | {name: Name(name) for name in self._exercise.targets}
