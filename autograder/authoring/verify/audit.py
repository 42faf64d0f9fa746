"""The steps of an audit, in order."""

from collections.abc import Iterator
from dataclasses import replace

from autograder.authoring.verify import examples, known_work, leaks, sections, uncaught_mutants
from autograder.authoring.verify.audit_result import AuditResult
from autograder.authoring.verify.equivalents import read_equivalents
from autograder.authoring.verify.notebook_audit import audit_notebook
from autograder.exercise.mistakes import read_mistakes, read_reference
from autograder.exercise.model import Exercise
from autograder.judging.pool import Pool


def audit(exercise: Exercise, jobs: int, *, is_quick: bool = False) -> Iterator[AuditResult]:
    """A file that cannot be read raises `UsageError` before the first result.

    `is_quick` leaves out the known mistakes and the mutants.
    """
    if exercise.notebook:
        yield from audit_notebook(exercise, exercise.notebook, is_quick=is_quick)
        return
    reference, mistakes = read_reference(exercise), read_mistakes(exercise)
    equivalents = read_equivalents(exercise)
    as_handed_out = replace(exercise, solutions=None)
    with Pool(exercise, jobs) as pool, Pool(as_handed_out, jobs) as self_check:
        yield sections.check_sections(exercise)
        yield from examples.check_examples(exercise)
        yield leaks.check_handout(exercise, mistakes)
        yield (of_reference := known_work.check_reference(pool, reference))
        if of_reference.problems:
            return  # All that follows is measured against the reference.
        yield known_work.check_stubs(pool, exercise)
        yield known_work.check_empty_answers(pool, exercise)
        if is_quick:
            yield known_work.check_self_check(self_check, exercise, reference, ())
            return
        yield known_work.check_mistakes(pool, exercise, reference, mistakes)
        yield known_work.check_self_check(self_check, exercise, reference, mistakes)
        yield uncaught_mutants.check_mutants(pool, exercise, reference, equivalents)
