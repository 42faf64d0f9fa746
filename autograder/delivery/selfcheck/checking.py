"""Run the self-check. It has no solution, so it needs its own way to judge dependent tasks."""

import ast
import builtins
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cache

from autograder.base.records import CriterionResult, Grade, Outcome, SourceFile, Submission
from autograder.delivery.selfcheck.progress import Progress, progress_of
from autograder.exercise.model import Exercise
from autograder.judging.stars import in_building_order, stand_ins_for
from autograder.source.bindings import bindings, first_line_of
from autograder.source.handed_out import Handout
from autograder.source.program import Program

_BUILT_IN = "lambda *values, **named: __import__('builtins').{}(*values, **named)"
_UNUSABLE = "lambda *values, **named: __import__('builtins').exec('raise LookupError')"


def check_work(
    grade_one: Callable[[Submission], Grade], exercise: Exercise, submission: Submission
) -> Progress:
    """If a task fails, and so does one that it builds on, find out which is at fault.

    First replace the earlier functions with built-ins, where the rubric accepts their names. If the
    task still fails, make the other earlier functions raise an error. If it then fails exactly as
    before, it never called them, and the mistake is its own.
    """
    program = cache(lambda: Program(submission, Handout(exercise)))

    @cache
    def grade_without(targets: frozenset[str]) -> Grade:
        work = replace(submission, files=_replaced(program(), targets)) if targets else submission
        return grade_one(work)

    def result_without(targets: frozenset[str], criterion_id: str) -> CriterionResult:
        return next(each for each in grade_without(targets).criteria if each.id == criterion_id)

    grade = grade_without(frozenset())
    results = {result.id: result for result in grade.criteria}
    independent: dict[str, CriterionResult] = {}
    for criterion in in_building_order(exercise):
        result = results[criterion.id]
        failed = [each for each in exercise.prerequisites(criterion) if not results[each.id].earned]
        if not failed or result.earned is not False or result.outcome is Outcome.TIMED_OUT:
            continue
        if any(map(program().is_started, criterion.targets)):
            suspects = stand_ins_for(criterion, failed)
            if suspects & _used_but_unbound(program()):
                continue  # Perhaps its cell was not run. There is no definition to replace.
            built_in = frozenset(name for name in suspects if _built_in(exercise, name))
            result = result_without(built_in, criterion.id)
            is_replaceable = all(set(each.targets) <= suspects for each in failed)
            # After `sum_of = Folds.sum_of`, the code can still be reached by its other name.
            values = (program().found[name].site.value for name in suspects & set(program().found))
            is_replaceable &= not any(isinstance(value, ast.Attribute) for value in values)
            if result.earned:
                helped = (each.id for each in failed if built_in.intersection(each.targets))
                result = replace(result, stand_ins=tuple(helped))
            elif (
                not is_replaceable
                or result_without(suspects, criterion.id).message != result.message
            ):
                continue
        results[criterion.id] = independent[criterion.id] = result
    return progress_of(exercise, grade, independent)


def _used_but_unbound(program: Program) -> set[str]:
    bound = {name for statement in program.statements for name, _ in bindings(statement)}
    return program.all_words - bound - program.found.keys()


def _built_in(exercise: Exercise, target: str) -> str:
    """The built-in whose name the rubric accepts for the target, such as `sum` for `sum_of`."""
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
            else:  # It has a syntax error, so take it to end where the indentation ends.
                first, last = statement.first_line, statement.line
                while last < len(own) and not own[last][:1].strip():
                    last += 1
            own[first - 1 : last] = [f"{site.spelling} = {value}", *[""] * (last - first)]
    files = [replace(e.file, text="\n".join(lines[e.file.path])) for e in program.as_written]
    return (*files, SourceFile("stand_ins.py", "".join(missing)))
