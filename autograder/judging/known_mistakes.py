"""Find the exercise's known mistakes in a student's code, and which caused the shown failure."""

import ast
import importlib
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from types import CodeType
from typing import Any, NamedTuple

from autograder.base.records import Diagnosis, Outcome, SourceFile
from autograder.execution.runner import GraderTrouble, Name, Stopped
from autograder.exercise.mistakes import Mistake, read_mistakes
from autograder.judging import suite_helpers
from autograder.judging.failure_record import Failure, Kind
from autograder.source.bindings import bindings, names_read
from autograder.source.definitions import module_name
from autograder.source.handed_out import Handout
from autograder.source.pieces import kit_statements

_DID_NOT_FINISH = (Kind.STOPPED, Kind.MISSING, Kind.SYNTAX_ERROR)
_ABOUT_THE_FAILURE = {"failure", "message", "finding"}
_EXPECTS_AN_ERROR = {"raises", "result", "works"}


class MistakeMatch(NamedTuple):
    """`second` is a mistake that the code has too, but that did not cause the shown failure."""

    cause: Diagnosis | None = None
    second: Diagnosis | None = None
    second_is_in: str = ""  # Such as `parse` or `Deck.shuffle`.


class _Detector:
    """A known mistake with its `when` and `explains` expressions compiled."""

    def __init__(self, mistake: Mistake, reference: Sequence[SourceFile]) -> None:
        self.mistake, self._reference = mistake, reference
        self._when = compile(mistake.when, "when", "eval")
        self._explains = compile(mistake.explains, "explains", "eval") if mistake.explains else None

    @cached_property
    def edited(self) -> list[str]:
        """The functions and methods of the reference that its `edit` changes."""
        return [
            name
            for path, old, _ in self.mistake.edits
            for file in self._reference
            if file.path == path
            for name in _changed_by(old, file)
        ]

    @cached_property
    def _words(self) -> set[str]:
        return names_read(ast.parse(self.mistake.when))

    def if_made(self, names: dict[str, Any]) -> "_Detector | None":
        """Itself, if the student made this mistake. This may run their code."""
        return self if _is_true(self._when, names) else None

    def explains(self, names: dict[str, Any], functions: Sequence[str]) -> bool:
        """Whether this mistake could cause `names["failure"]`, which is about `functions`."""
        if self._explains:
            return _is_true(self._explains, names)
        if self._words & _ABOUT_THE_FAILURE:
            return True
        if names["failure"].kind is Kind.ERROR and not self._words & _EXPECTS_AN_ERROR:
            return False
        # A `when` about a method has to make an object. That does not blame the constructor.
        tried = self._words - {name.partition(".")[0] for name in self.edited if "." in name}
        methods = {each.partition("(")[0].rpartition(".")[2] for each in functions}
        return self.is_in(functions) or not methods.isdisjoint(tried)

    def is_in(self, functions: Sequence[str]) -> bool:
        names = {each.partition("(")[0].removesuffix(".__init__") for each in functions}
        return any(each.removesuffix(".__init__") in names for each in self.edited)


class KnownMistakes:
    def __init__(self, handout: Handout) -> None:
        self._exercise = handout.exercise
        mistakes = read_mistakes(self._exercise)
        self._detectors = [_Detector(each, handout.reference) for each in mistakes]

    def find(self, criterion: str, failure: Failure, functions: Sequence[str]) -> MistakeMatch:
        """If several mistakes fit, the first counts, as authors list the specific ones first."""
        if failure.kind in _DID_NOT_FINISH or failure.outcome is Outcome.NOT_STARTED:
            return MistakeMatch()
        names = self._names | {"failure": failure, "criterion": criterion}
        names |= {"message": failure.message}
        names |= {"finding": failure.finding.message if failure.finding else ""}
        cause = second = None
        with suppress(Stopped, GraderTrouble):
            for each in (each for each in self._detectors if criterion in each.mistake.lost):
                if each.explains(names, functions):
                    cause = cause or each.if_made(names)
                # In a function that is wrong already, `when` may be true for another reason.
                elif each.edited and not each.is_in([*functions, *(cause.edited if cause else ())]):
                    second = second or each.if_made(names)
        diagnosis = cause.mistake.diagnosis if cause else None
        if second:
            return MistakeMatch(diagnosis, second.mistake.diagnosis, second.edited[0])
        return MistakeMatch(diagnosis)

    @property
    def _names(self) -> dict[str, Any]:
        names: dict[str, Any] = {"deque": deque}
        for file in self._exercise.given:
            with suppress(Exception):  # It may import what this student has not written.
                names |= vars(importlib.import_module(module_name(file)))
        names |= {name: getattr(suite_helpers, name) for name in suite_helpers.__all__}
        return names | {name: Name(name) for name in self._exercise.targets}


def _is_true(expression: CodeType, names: dict[str, Any]) -> bool:
    try:
        return bool(eval(expression, dict(names)))
    except (Stopped, GraderTrouble):
        raise
    except BaseException:
        return False


def _changed_by(old: str, file: SourceFile) -> Iterator[str]:
    start = file.text.find(old) + len(old) - len(old.lstrip())
    line = file.text.count("\n", 0, start) + 1
    for top in kit_statements(file):
        owner = f"{top.name}." if isinstance(top, ast.ClassDef) else ""
        for node in top.body if isinstance(top, ast.ClassDef) else [top]:
            if node.lineno <= line <= (node.end_lineno or line):
                yield from (owner + name for name, _ in bindings(node))
