"""Put what happened in a cell into one sentence."""

import ast
import re
from contextlib import suppress

from autograder.base.private_details import without_private_details
from autograder.execution.runner import CellRun, show
from autograder.judging.messages import MAX_MESSAGE, ending, error_text, where
from autograder.judging.notebook.steps import CellStep

_NO_MODULE = re.compile(r"No module named '(\w+)")
_NO_NAME = re.compile(r"name '(\w+)' is not defined")
SYNTAX_ERRORS = ("SyntaxError", "IndentationError", "TabError")


def missing_module(run: CellRun) -> str:
    found = _NO_MODULE.match(run.error.text) if run.error else None
    return found[1] if found else ""


def missing_name(run: CellRun) -> str:
    """An undefined name that the cell itself uses, not one inside a student's function."""
    is_unknown = run.error and run.error.base == "NameError" and not run.error.place
    return unknown_name(run) if is_unknown else ""


def unknown_name(run: CellRun) -> str:
    found = _NO_NAME.match(run.error.text) if run.error else None
    return found[1] if found else ""


def is_wrong_answer(run: CellRun) -> bool:
    """Whether an assert failed, or the test could not use what the student's code returned."""
    if not run.error or run.error.place or (run.call and run.call.error_name):
        return False
    return run.error.base == "AssertionError" or run.call is not None


def cell_name(step: CellStep) -> str:
    return f"Cell {step.own.number}" if step.own else "A cell of the original notebook"


def cell_failure(step: CellStep, run: CellRun) -> str:
    """The message for a cell that raised an error or was stopped."""
    if run.stopped:
        return f"{cell_name(step)} {ending(run.stopped)}{where(run.stopped.place)}"
    assert run.error
    if run.error.base in SYNTAX_ERRORS:
        return f"{cell_name(step)} has a syntax error: {run.error.text}{where(run.error.place)}"
    return f"{cell_name(step)} raised {error_text(run.error)}{where(run.error.place)}"


def test_failure(step: CellStep, run: CellRun) -> str:
    return without_private_details(_test_failure(step, run))[:MAX_MESSAGE]


def _test_failure(step: CellStep, run: CellRun) -> str:
    call, error = run.call, run.error
    subject = call.text if call and call.error_name else _the_test(step, run)
    if run.stopped:
        return f"{subject} {ending(run.stopped)}{where(run.stopped.place)}"
    if run.wildcard:
        return f"An object of the class {run.wildcard} equals everything, so it does not count"
    if error is None:
        said = run.complaint.strip() or run.said
        return f"The test says: {said}" if said else f"The test gave {run.value} as its points"
    if not call and (name := missing_name(run)):
        return f"The test needs `{name}`, which no cell above it defines"
    if len(run.compared) == 2:
        told = _difference(step, run)
    elif is_wrong_answer(run):
        test = subject[0].lower() + subject[1:]
        told = f"{call.text} returned {show(call.result)}, which fails {test}" if call else ""
    else:
        return f"{subject} raised {error_text(error)}{where(error.place)}"
    told, said = told or f"{subject} fails", " ".join(run.said.split())
    if error.base != "AssertionError":
        return f"{told}, with {error_text(error)}"
    return f"{told}. The test says: {said}" if said else told


def _difference(step: CellStep, run: CellRun) -> str:
    actual, expected = map(show, run.compared)
    if run.call and run.is_result:
        return f"{run.call.text} returned {actual}, expected {expected}"
    with suppress(SyntaxError, ValueError):
        match ast.parse(_failing_line(step, run)).body:
            case [ast.Assert(ast.Compare(ast.Constant(), [ast.Eq()], [other]))]:
                return f"{ast.unparse(other)} is {expected}, expected {actual}"
            case [ast.Assert(ast.Compare(one, [ast.Eq()]))]:
                return f"{ast.unparse(one)} is {actual}, expected {expected}"
    return f"{_the_test(step, run)} fails: {actual} is not {expected}"


def _failing_line(step: CellStep, run: CellRun) -> str:
    return "".join(step.code.text.split("\n")[run.line - 1 : run.line]).strip()


def _the_test(step: CellStep, run: CellRun) -> str:
    """Only a line that students were given is quoted."""
    assert step.released
    line = _failing_line(step, run)
    if line and line in map(str.strip, step.released.text.split("\n")):
        return f"The test `{line[:120]}`"
    return "A hidden test" if line else "The test"
