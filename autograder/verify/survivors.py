"""Grade the reference's mutants, and list those that the suites take for right."""

import ast
from collections.abc import Mapping, Sequence

from autograder.exercise.model import Exercise
from autograder.judging.pool import Pool
from autograder.records import Grade, SourceFile
from autograder.verify.equivalents import FILE, declaration, normalised
from autograder.verify.mutants import Change, Mutant, mutants_of
from autograder.verify.stars import grade_each, without_tests
from autograder.verify.verdict import Verdict

CLAIM = "The suites catch the reference's mutants"


def check_mutants(
    pool: Pool, exercise: Exercise, reference: Sequence[SourceFile], reasons: Mapping[Change, str]
) -> Verdict:
    files, stubs = without_tests(reference), {stub.path: stub for stub in exercise.stubs}
    mutants = [mutant for file in files for mutant in mutants_of(file, stubs[file.path], exercise)]
    versions = (
        [mutant.file if file.path == mutant.file.path else file for file in files]
        for mutant in mutants
    )
    rewritten = [SourceFile(file.path, ast.unparse(ast.parse(file.text))) for file in files]
    control, *grades = grade_each(pool, [rewritten, *versions])
    if _earned(control, exercise) != {True}:  # Then every mutant would look caught.
        why = next(each.message for each in control.criteria if not each.earned)
        return Verdict(CLAIM, (f"The reference fails once its layout is changed: {why}",))
    problems, survivors = [], []
    for mutant, grade in zip(mutants, grades, strict=True):
        if (earned := _earned(grade, exercise)) == {True}:
            survivors.append(mutant)
        elif False not in earned:
            problems.append(f"Could not be judged: {_shown(mutant)}\n{grade.problem}")
    caught = len(mutants) - len(survivors) - len(problems)
    remarks = []
    for mutant in survivors:
        if reason := reasons.get(normalised(mutant.change)):
            remarks.append(f"Declared equivalent: {_shown(mutant)}\n{reason}")
        else:
            problems.append(
                f"Survives: {_shown(mutant)}\nAdd a test that catches it or, if no fair test can,"
                f" declare it in {FILE}:\n{declaration(mutant.change)}"
            )
    problems += [
        f"{FILE}: take out the entry for `{change.new}` in {change.file}; {why}."
        for change in reasons
        if (why := _why_stale(change, mutants, survivors))
    ]
    return Verdict(f"{CLAIM} ({caught} of {len(mutants)})", tuple(problems), tuple(remarks))


def _earned(grade: Grade, exercise: Exercise) -> set[bool | None]:
    return {each.earned for each in grade.criteria if exercise.criterion(each.id).suite}


def _why_stale(change: Change, mutants: Sequence[Mutant], survivors: Sequence[Mutant]) -> str:
    if any(normalised(mutant.change) == change for mutant in survivors):
        return ""
    is_made = any(normalised(mutant.change) == change for mutant in mutants)
    return "the suites catch it" if is_made else "the reference has no such mutant"


def _shown(mutant: Mutant) -> str:
    change = mutant.change
    return f"{change.file}, line {mutant.line}: `{change.old}` -> `{change.new}`"
