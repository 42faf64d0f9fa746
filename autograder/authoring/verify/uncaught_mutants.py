"""Grade copies of the reference with one small change each, and list those that lose no star."""

import ast
from collections.abc import Mapping, Sequence

from autograder.authoring.verify.audit_result import AuditResult
from autograder.authoring.verify.equivalents import FILE, declaration, normalised
from autograder.authoring.verify.known_work import Files, grade_each, without_tests
from autograder.authoring.verify.mutants import Change, Mutant, mutants_of
from autograder.base.records import Grade, SourceFile
from autograder.exercise.model import Exercise
from autograder.judging.pool import Pool


def check_mutants(
    pool: Pool, exercise: Exercise, reference: Files, reasons: Mapping[Change, str]
) -> AuditResult:
    files, stubs = without_tests(reference), {stub.path: stub for stub in exercise.stubs}
    mutants = [each for file in files for each in mutants_of(file, stubs[file.path], exercise)]
    # Formatted like the mutants, so that only the change can make a difference.
    files = [SourceFile(file.path, ast.unparse(ast.parse(file.text))) for file in files]
    uncaught = _uncaught(pool, exercise, mutants, files)
    survivors = [mutant for mutant, grade in uncaught.items() if not grade.needs_attention]
    problems = [
        f"Could not be judged: {_shown(mutant)}\n{grade.problem}"
        for mutant, grade in uncaught.items()
        if grade.needs_attention
    ]
    remarks = []
    for mutant in survivors:
        if reason := reasons.get(normalised(mutant.change)):
            remarks.append(f"Declared equivalent: {_shown(mutant)}\n{reason}")
        else:
            problems.append(
                f"Not caught: {_shown(mutant)}\nAdd a test that catches it or, if no fair test can,"
                f" declare it in {FILE}:\n{declaration(mutant.change)}"
            )
    problems += [
        f"{FILE}: take out the entry for `{change.new}` in {change.file}; {why}."
        for change in reasons
        if (why := _why_stale(change, mutants, survivors))
    ]
    tally = f"{len(mutants) - len(uncaught)} of {len(mutants)}"
    claim = f"The suites catch small changes to the reference ({tally})"
    return AuditResult(claim, tuple(problems), tuple(remarks))


def _uncaught(
    pool: Pool, exercise: Exercise, mutants: Sequence[Mutant], files: Files
) -> dict[Mutant, Grade]:
    """A mutant is caught if it loses a suite's star that `files` earn without the change."""
    versions = ([m.file if f.path == m.file.path else f for f in files] for m in mutants)
    control, *grades = grade_each(pool, [files, *versions])
    earned = {e.id for e in control.criteria if e.earned and exercise.criterion(e.id).suite}
    return {
        mutant: grade
        for mutant, grade in zip(mutants, grades, strict=True)
        if not any(each.id in earned and each.earned is False for each in grade.criteria)
    }


def _why_stale(change: Change, mutants: Sequence[Mutant], survivors: Sequence[Mutant]) -> str:
    if any(normalised(mutant.change) == change for mutant in survivors):
        return ""
    is_made = any(normalised(mutant.change) == change for mutant in mutants)
    return "the suites catch it" if is_made else "no such change is tried on the reference"


def _shown(mutant: Mutant) -> str:
    change = mutant.change
    return f"{change.file}, line {mutant.line}: `{change.old}` -> `{change.new}`"
