"""Show the first example of a task that the student has not started."""

import ast
import re
import textwrap

from autograder.delivery.selfcheck.progress import StarStatus
from autograder.exercise.model import Exercise

_MOST_LINES = 5


def example_lines(exercise: Exercise, status: StarStatus) -> list[str]:
    examples = exercise.examples
    lines = examples.text.split("\n")
    bodies = {
        test.lineno: "\n".join(lines[test.body[0].lineno - 1 : test.end_lineno])
        for test in ast.walk(ast.parse(examples.text))
        if isinstance(test, ast.FunctionDef) and _is_marked(test, status.criterion.id)
    }
    if not bodies:
        return []
    # The message starts with what is missing, which may be the task's second function.
    missing = status.result.message.partition(" ")[0].rpartition(".")[2]
    line = min(bodies, key=lambda line: (missing not in re.findall(r"\w+", bodies[line]), line))
    body = textwrap.dedent(bodies[line]).split("\n")
    if len(body) > _MOST_LINES:
        return [f"Its first example is in {examples.place(line)}."]
    return [f"Its first example ({examples.place(line)}):", *(f"    {each}" for each in body)]


def _is_marked(test: ast.FunctionDef, criterion_id: str) -> bool:
    marks = map(ast.unparse, test.decorator_list)
    return any("criterion(" in mark and repr(criterion_id) in mark for mark in marks)
