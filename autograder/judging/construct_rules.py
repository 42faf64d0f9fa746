"""Check a criterion's `forbid` and `require`, and turn a broken rule into a failure."""

from collections.abc import Collection
from dataclasses import replace

from autograder.base.records import Finding, Outcome
from autograder.execution.runner import GraderTrouble
from autograder.exercise.model import Criterion
from autograder.judging.failure_record import Failure, Kind
from autograder.rules import forbid_and_require
from autograder.source.bindings import names_read
from autograder.source.program import Program


def _unread_code(program: Program, criterion: Criterion, stand_ins: Collection[str]) -> str:
    """Where the code uses `eval` or `exec`, unless the reference does so too or is not there."""
    place = forbid_and_require.text_run_as_code(program, criterion, stand_ins)
    if not (place and program.handout.reference):
        return ""
    words = {word for each in program.handout.reference_statements for word in names_read(each)}
    return place if words.isdisjoint(("eval", "exec")) else ""


def broken_rule(
    program: Program, criterion: Criterion, stand_ins: Collection[str], failure: Failure | None
) -> Failure | None:
    """`failure` is the tests' own. If the code crashed or is unfinished, `require` is not shown."""
    findings: list[Finding] = []
    if criterion.forbid:
        findings = forbid_and_require.forbidden(program, criterion, stand_ins)
    pointer = "It is on this line." if findings else "The code starts here."
    if not findings and (unread := _unread_code(program, criterion, stand_ins)):
        if failure and not criterion.is_partial:
            return None  # The star is lost either way.
        raise GraderTrouble(
            f"{unread} runs code that cannot be checked against the task's rules",
            "Read that code, and mark this by hand",
        )
    if not findings and criterion.require:
        findings = forbid_and_require.missing(program, criterion)
        if findings and failure and failure.outcome is not Outcome.FAILED:
            return failure
    if not findings:
        return None
    first, *more = findings
    message = f"{first.message} ({first.place})" if first.place else first.message
    finding = replace(first, message=pointer) if first.place else None
    return Failure(Outcome.FAILED, message, finding=finding, kind=Kind.RULE, more_findings=(*more,))
