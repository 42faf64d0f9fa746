"""Find the line of the student's code that a lost star is about."""

import ast
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import pairwise

from autograder.base.private_details import without_private_details
from autograder.base.records import Finding
from autograder.execution.runner import Place, quotable
from autograder.exercise.model import Criterion
from autograder.judging.failure_record import Failure, Kind
from autograder.judging.messages import finding_at, where, worded
from autograder.judging.tracing.call_trace import Trace, spans
from autograder.source.program import Program

MOST_DEFINITIONS = 3


def definition_of(function: str, program: Program) -> tuple[Place, ast.AST | None] | None:
    """Where `parse` or `Deck.shuffle` is defined. For a missing method, where its class is."""
    target, _, method = function.partition("(")[0].partition(".")
    if target not in program.found:
        return None
    site = program.found[target].site
    if node := program.method(target, method or "__init__"):
        return Place(site.file, node.lineno), node
    return Place(site.file, site.line), site.value


def functions_involved(failure: Failure, criterion: Criterion, program: Program) -> list[str]:
    """The functions that the failure is about. A test's own message may name them."""
    if failure.kind is not Kind.ASSERTION and definition_of(failure.function, program):
        return [failure.function]
    words = re.findall(r"\w+", failure.message)
    judged = (each.removesuffix(".__init__") for each in criterion.judges)
    names = {program.spelling(each).rpartition(".")[2]: each for each in judged}
    if named := [names[word] for word in dict.fromkeys(words) if word in names]:
        return named
    is_judged = failure.function.partition("(")[0] in criterion.judges or any(
        failure.function.startswith(f"{each}.") for each in criterion.judges
    )
    return [failure.function] if is_judged else list(criterion.judges)


def fallback_lines(
    failure: Failure, criterion: Criterion, program: Program
) -> Iterator[Finding | None]:
    """When no better line is known, mark where the judged code begins."""
    if failure.kind is Kind.WEAK_TESTS:
        for parsed in program.files:
            for test in program.tests[parsed.file.path][-1:]:
                message = "This is your last test. Add one for a function that has none yet."
                yield finding_at(Place(parsed.file, test.lineno), message)
    elif failure.kind is Kind.NOT_WRITTEN:
        if program.exercise.solutions:  # The self-check lists what is not started in one line each.
            yield finding_at(failure.place, "Your code for this star goes here.")
    elif failure.kind is not Kind.MISSING:
        for function in functions_involved(failure, criterion, program)[:MOST_DEFINITIONS]:
            if found := definition_of(function, program):
                name = program.spelling(function.partition("(")[0])
                yield finding_at(found[0], f"This check is about `{name}`, which starts here.")


def where_it_ended(
    failure: Failure, trace: Trace, shows_values: bool, gives_value: bool | None
) -> Finding | None:
    """For a call that returned: its `return`, its end, or the line that changed its argument."""
    root = trace.root
    if failure.kind is Kind.CHANGED_ARGUMENT:
        for step in root.steps:
            names = [name for name in root.arguments if name in step.changes]
            rebound = [getattr(each, "id", "") for each in getattr(step.node, "targets", ())]
            if names and names[0] not in rebound:
                return finding_at(step.place, f"This line changes the argument `{names[0]}`.")
        return None
    if root.result is None:
        return None
    subject = "The call" if root.name in ("lambda", "__init__") else f"`{root.name}`"
    if last := root.returned_at:
        text = quotable(without_private_details(root.result.text)) if shows_values else ""
        value = f"`{text}`" if text else "its answer"
        return finding_at(last.place, f"{subject} returned {value} here.")
    if failure.kind is Kind.NO_ERROR:
        how = "raising an error"
    elif gives_value or (
        gives_value is None and failure.kind is Kind.WRONG_VALUE and failure.actual is None
    ):
        how = "reaching a `return`"
    else:
        return None
    return finding_at(root.steps[-1].place, f"{subject} ended after this line, without {how}.")


def moved_to_cause(
    failure: Failure, trace: Trace, right: Collection[str], program: Program
) -> Failure:
    """Move an error from the line that raised it to the line that more likely caused it."""
    if failure.kind is not Kind.ERROR or trace.is_cut:
        return failure
    has_no_line = failure.raised and not failure.raised.place and trace.root.result
    if has_no_line and (last := trace.root.returned_at):
        return worded(replace(failure, place=last.place), program)  # Python refused the result.
    # A function that has earned its star was most likely given something that it cannot take.
    is_right = [is_within(step.place, right, program) for step in trace.stack]
    for depth, (step, inner) in enumerate(pairwise(trace.stack)):
        if not is_right[depth] and all(is_right[depth + 1 :]):
            moved = worded(replace(failure, place=step.place), program)
            values = {} if trace.varies else inner.frame.arguments
            given = ", ".join(f"`{name}` is `{value.text}`" for name, value in values.items())
            advice = (
                f"The error was raised inside `{inner.frame.name}`{where(inner.place)},"
                " which passed its own checks. Look at what this line passes to it"
                f"{f': {quotable(given)}' if quotable(given) else ''}."
            )
            return replace(moved, finding=moved.finding and replace(moved.finding, advice=advice))
    return failure


def is_within(at: Place, functions: Collection[str], program: Program) -> bool:
    found = filter(None, (definition_of(name, program) for name in functions))
    return any(
        place.file is at.file and isinstance(node, ast.FunctionDef) and spans(node, at.line)
        for place, node in found
    )
