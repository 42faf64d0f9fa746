"""Check a student's work, and judge a later task on its own where that needs no reference."""

import ast
import builtins
from collections.abc import Collection
from dataclasses import replace
from functools import cache
from typing import Protocol

from autograder.base.records import CriterionResult, Grade, Outcome, SourceFile, Submission
from autograder.delivery.selfcheck.standing import Progress, progress_of
from autograder.exercise.model import Exercise
from autograder.judging.stars import in_building_order, stand_ins_for
from autograder.source.bindings import bindings, first_line_of
from autograder.source.handed_out import Handout
from autograder.source.program import Program

_BUILT_IN = "lambda *values, **named: __import__('builtins').{}(*values, **named)"
_UNUSABLE = "lambda *values, **named: __import__('builtins').exec('raise LookupError')"


class Grader(Protocol):
    """A `Pool`, or a `Judge` with any runner."""

    def grade_one(self, submission: Submission) -> Grade: ...


def check_in(grader: Grader, exercise: Exercise, submission: Submission) -> Progress:
    """A task that fails on top of a failed one is tried again in two ways.

    First Python's own functions stand in, where the rubric accepts their names. If it still fails,
    the other failed functions are made unusable: if it then fails just as before, it never used
    them, and the mistake is its own.
    """
    program = cache(lambda: Program(submission, Handout(exercise)))

    @cache
    def grade_without(targets: frozenset[str]) -> Grade:
        work = replace(submission, files=_replaced(program(), targets)) if targets else submission
        return grader.grade_one(work)

    def result_without(targets: frozenset[str], criterion_id: str) -> CriterionResult:
        return next(each for each in grade_without(targets).criteria if each.id == criterion_id)

    grade = grade_without(frozenset())
    results = {result.id: result for result in grade.criteria}
    on_their_own: dict[str, CriterionResult] = {}
    for criterion in in_building_order(exercise):
        result = results[criterion.id]
        failed = [each for each in exercise.prerequisites(criterion) if not results[each.id].earned]
        if not failed or result.earned is not False or result.outcome is Outcome.TIMED_OUT:
            continue
        if any(map(program().is_started, criterion.targets)):
            doubtful = stand_ins_for(criterion, failed)
            if doubtful & _used_but_unbound(program()):
                continue  # As when a cell was not run. No stand-in could take that name's place.
            built_in = frozenset(name for name in doubtful if _built_in(exercise, name))
            result = result_without(built_in, criterion.id)
            is_apart = all(set(each.targets) <= doubtful for each in failed)
            # After `sum_of = Folds.sum_of`, the code can still be reached by its other name.
            values = (program().found[name].site.value for name in doubtful & set(program().found))
            is_apart &= not any(isinstance(value, ast.Attribute) for value in values)
            if result.earned:
                helped = (each.id for each in failed if built_in.intersection(each.targets))
                result = replace(result, stand_ins=tuple(helped))
            elif not is_apart or result_without(doubtful, criterion.id).message != result.message:
                continue
        results[criterion.id] = on_their_own[criterion.id] = result
    return progress_of(exercise, grade, on_their_own)


def _used_but_unbound(program: Program) -> set[str]:
    bound = {name for statement in program.statements for name, _ in bindings(statement)}
    return program.all_words - bound - program.found.keys()


def _built_in(exercise: Exercise, target: str) -> str:
    """Such as `sum`, where the rubric accepts that as a name for `sum_of`."""
    names = exercise.accepted(target)[1:] if exercise.targets[target].kind == "function" else ()
    return next((name for name in names if hasattr(builtins, name)), "")


def _replaced(program: Program, targets: Collection[str]) -> tuple[SourceFile, ...]:
    """The student's files with other definitions of `targets`. Each line keeps its number."""
    lines = {each.file.path: each.file.text.split("\n") for each in program.as_written}
    missing = []
    for target in sorted(targets):
        built_in = _built_in(program.exercise, target)
        value = _BUILT_IN.format(built_in) if built_in else _UNUSABLE
        found = program.found.get(target)
        if not found:
            missing.append(f"{target} = {value}\n")
        for site in {site.statement: site for site in found.copies}.values() if found else ():
            own, statement = lines[site.file.path], site.statement
            if isinstance(statement, ast.stmt):
                first = first_line_of(statement)
                last = statement.end_lineno or first
            else:  # It does not parse: it goes on for as long as it is indented.
                first, last = statement.first_line, statement.line
                while last < len(own) and not own[last][:1].strip():
                    last += 1
            own[first - 1 : last] = [f"{site.spelling} = {value}", *[""] * (last - first)]
    files = [replace(e.file, text="\n".join(lines[e.file.path])) for e in program.as_written]
    return (*files, SourceFile("stand_ins.py", "".join(missing)))
