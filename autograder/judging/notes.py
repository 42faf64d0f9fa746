"""Remarks on a submission that cost nothing."""

from collections.abc import Iterator

from autograder.base.records import Finding
from autograder.execution.host.failures import Place, Stopped
from autograder.execution.host.student_code import Student
from autograder.judging.messages import ending, error_text, finding_at
from autograder.source.program import Program

MAX_NOTES = 20


def stray_statements(student: Student) -> Iterator[Finding | None]:
    """Top-level statements that failed, unless they define a target: those have a criterion."""
    troubles = student.loading.first_troubles or {}
    for step, piece in enumerate(student.loading.compiled.pieces):
        trouble = troubles.get(step)
        if piece.targets or not (trouble or piece.broken):
            continue
        line = piece.line
        if piece.broken:
            line, what = piece.broken.line, f"has a syntax error ({piece.broken.message})"
        elif isinstance(trouble, Stopped):
            what = ending(trouble)
        elif trouble:
            what = f"raised {error_text(trouble)}"
        message = f"This statement {what}, so it was skipped. The code around it was graded."
        yield finding_at(Place(piece.file, line), message)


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
        f"{found.site.target} is defined in {places}, and the stars depend on which is meant."
        " Remove the other, or override the stars."
    )
