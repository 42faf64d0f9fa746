"""Remarks on a submission that cost nothing."""

import ast
import re
from collections.abc import Iterator

from autograder.base.records import Finding
from autograder.execution.runner import Missing, Piece, Place, Stopped, Student
from autograder.exercise.model import is_test_file
from autograder.judging.failure_record import Failure, Kind
from autograder.judging.general_hints import syntax_errors
from autograder.judging.general_hints.typos import is_typo
from autograder.judging.general_hints.unknown_names import unknown_name
from autograder.judging.messages import ending, error_text, finding_at
from autograder.source.bindings import bindings
from autograder.source.program import Program

MAX_NOTES = 20
_NOTHING_FOUND = (Kind.MISSING, Kind.WEAK_TESTS)


def stray_statements(student: Student) -> Iterator[Finding | None]:
    """Notes on the top-level statements that failed. A target's failure is shown at its star."""
    return (_note(place, what, piece) for piece, place, what in _failed(student))


def statements_behind(failure: Failure, student: Student) -> dict[Finding | None, Finding]:
    """The failed top-level statements that caused this failure: each note, and what replaces it."""
    name = unknown_name(failure.raised, student.program) if failure.raised else ""
    name = name if failure.error == "NameError" else ""
    causes = {}
    for piece, place, what in _failed(student) if name or failure.kind in _NOTHING_FOUND else ():
        if isinstance(piece.node, ast.stmt):
            words = [bound for bound, _ in bindings(piece.node)]
        else:
            head = piece.file.text.split("\n")[piece.line - 1]
            words = [*piece.node.names, *(re.findall(r"\w+", head) if not piece.node.names else ())]
        if name:
            is_here = failure.place is not None and failure.place.file is piece.file
            is_named = any(each in (name, "*") or is_typo(each, name) for each in words)
            is_cause = is_here and is_named
        elif isinstance(failure.cause, Missing):
            is_cause = any(is_typo(each, failure.cause.name) for each in words)
        elif is_test_file(piece.file):  # A test that cannot be read, or lacks what it imports.
            is_cause = any(
                each.startswith("test") or f"uses {each}," in failure.message for each in words
            )
        else:
            is_cause = False
        if is_cause and (finding := finding_at(place, f"This statement {what}.")):
            causes[_note(place, what, piece)] = finding
    return causes


def _failed(student: Student) -> Iterator[tuple[Piece, Place, str]]:
    for piece, trouble in student.top_level_troubles():
        if piece.targets or student.program.is_script(piece.file):
            continue
        if piece.broken:
            what = f"has a syntax error ({piece.broken.message})"
            yield piece, Place(piece.file, piece.broken.line), what
        elif isinstance(trouble, Stopped):
            yield piece, Place(piece.file, piece.line), ending(trouble)
        elif trouble:
            yield piece, Place(piece.file, piece.line), f"raised {error_text(trouble)}"


def _note(place: Place, what: str, piece: Piece) -> Finding | None:
    message = f"This statement {what}, so it was skipped. The code around it was graded."
    cause = next(syntax_errors.find(place), None) if piece.broken else None
    return finding_at(place, message, cause.diagnosis.hint if cause else "")


def other_definitions(program: Program) -> Iterator[Finding | None]:
    for found in program.found.values():
        for site in (*found.rivals, *found.passed_over):
            graded = found.site.file.place(found.site.line)
            message = f"{site.spelling} is also defined in {graded}, and that one was graded."
            yield finding_at(Place(site.file, site.line), message)


def doubt(program: Program) -> str:
    found = next(each for each in program.found.values() if each.rivals)
    places = " and in ".join(site.file.place(site.line) for site in (found.site, *found.rivals[:3]))
    return (
        f"{found.site.target} is defined in {places}, and the stars depend on which one counts."
        " Remove the definition that should not count, or override the stars."
    )
