"""The steps of an audit, in order."""

from collections.abc import Iterator
from dataclasses import replace

from autograder.exercise.mistakes import read_mistakes, read_reference
from autograder.exercise.model import Exercise
from autograder.judging.pool import Pool
from autograder.verify import examples, leaks, sheet, stars, survivors
from autograder.verify.equivalents import read_equivalents
from autograder.verify.verdict import Verdict


def audit(exercise: Exercise, jobs: int) -> Iterator[Verdict]:
    """A data file that cannot be read raises `UsageError` before the first verdict."""
    reference, mistakes = read_reference(exercise), read_mistakes(exercise)
    equivalents = read_equivalents(exercise)
    as_handed_out = replace(exercise, solutions=None)
    with Pool(exercise, jobs) as pool, Pool(as_handed_out, jobs) as self_check:
        yield sheet.check_sections(exercise)
        yield from examples.check_examples(exercise)
        yield leaks.check_handout(exercise, reference, mistakes)
        yield (basis := stars.check_reference(pool, reference))
        if basis.problems:
            return  # All that follows is measured against the reference.
        yield stars.check_stubs(pool, exercise)
        yield stars.check_mistakes(pool, exercise, reference, mistakes)
        yield stars.check_self_check(self_check, exercise, reference, mistakes)
        yield survivors.check_mutants(pool, exercise, reference, equivalents)
