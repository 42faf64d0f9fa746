"""Grade copies of the reference with one small change each, and list those that lose no star."""

import ast
import re
from collections.abc import Mapping, Sequence

from autograder.authoring.verify.audit_result import AuditResult
from autograder.authoring.verify.equivalents import FILE, declaration, normalised
from autograder.authoring.verify.known_work import Files, grade_each, without_tests
from autograder.authoring.verify.mutants import Change, Mutant, mutants_of
from autograder.base.records import Grade, SourceFile
from autograder.exercise.model import Exercise
from autograder.judging.pool import Pool
from autograder.source.definitions import module_name


def check_mutants(
    pool: Pool, exercise: Exercise, reference: Files, reasons: Mapping[Change, str]
) -> AuditResult:
    files, stubs = without_tests(reference), {stub.path: stub for stub in exercise.stubs}
    mutants = [each for file in files for each in mutants_of(file, stubs[file.path], exercise)]
    # Formatted like the mutants, so that only the change can make a difference.
    files = [SourceFile(file.path, ast.unparse(ast.parse(file.text))) for file in files]
    # Most are caught with only the modules that they need, which is far quicker to grade.
    needs = {file.path: _needed_by(file, files) for file in files}
    suspects = _uncaught(pool, exercise, mutants, needs)
    uncaught = _uncaught(pool, exercise, list(suspects), dict.fromkeys(needs, files))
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
    pool: Pool, exercise: Exercise, mutants: Sequence[Mutant], modules: Mapping[str, Files]
) -> dict[Mutant, Grade]:
    """A mutant is caught if it loses a suite's star that its `modules` earn without the change."""
    paths = [*dict.fromkeys(mutant.file.path for mutant in mutants)]
    earned = {
        path: {e.id for e in grade.criteria if e.earned and exercise.criterion(e.id).suite}
        for path, grade in zip(
            paths, grade_each(pool, map(modules.__getitem__, paths)), strict=True
        )
    }
    versions = (
        [m.file if f.path == m.file.path else f for f in modules[m.file.path]] for m in mutants
    )
    return {
        mutant: grade
        for mutant, grade in zip(mutants, grade_each(pool, versions), strict=True)
        if not any(e.id in earned[mutant.file.path] and e.earned is False for e in grade.criteria)
    }


def _needed_by(file: SourceFile, files: Files) -> Files:
    """The file, and the modules that it imports, directly or not."""
    needed = [file]
    for each in needed:  # The loop adds to this list.
        words = set(re.findall(r"\w+", " ".join(re.findall(r".*\bimport\b.*", each.text))))
        needed += [other for other in files if other not in needed and module_name(other) in words]
    return [each for each in files if each in needed]


def _why_stale(change: Change, mutants: Sequence[Mutant], survivors: Sequence[Mutant]) -> str:
    if any(normalised(mutant.change) == change for mutant in survivors):
        return ""
    is_made = any(normalised(mutant.change) == change for mutant in mutants)
    return "the suites catch it" if is_made else "no such change is tried on the reference"


def _shown(mutant: Mutant) -> str:
    change = mutant.change
    return f"{change.file}, line {mutant.line}: `{change.old}` -> `{change.new}`"
