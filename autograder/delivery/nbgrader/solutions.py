"""Insert the solution into a stub's cell, between the markers at which nbgrader cuts it out."""

import ast
from collections.abc import Iterator

from autograder.delivery.nbgrader.course_settings import MarkerPair
from autograder.exercise.stubs import is_stub
from autograder.source.bindings import first_line_of, without_docstring

Bodies = dict[ast.stmt, list[str]]  # The lines that take the place of each `raise`.


def with_solution(stub: str, reference: str, marks: MarkerPair) -> str:
    """Each function's body replaces its `raise`. Any other code goes into the last region."""
    lines, finished = stub.split("\n"), reference.split("\n")
    given = ast.parse(stub).body
    bodies: Bodies = {}
    rest: list[str] = []
    for statement in ast.parse(reference).body:
        fits = (_bodies(each, statement, finished) for each in given)
        if (found := next((each for each in fits if each is not None), None)) is None:
            rest += ["", "", *_text(statement, finished)]
        else:
            bodies |= found
    last = next(_raises_at(given, len(lines)), None)
    if last and (rest or not bodies):
        bodies[last] = [*bodies.get(last, _text(last, lines)), *rest]
    elif rest:
        lines += ["", marks[0], *rest[2:], marks[1]]
    for hole in sorted(bodies, key=lambda each: each.lineno, reverse=True):
        begin, end = (lines[hole.lineno - 1][: hole.col_offset] + mark for mark in marks)
        lines[hole.lineno - 1 : hole.end_lineno] = [begin, *bodies[hole], end]
    return "\n".join(lines)


def _bodies(stub: ast.stmt, finished: ast.stmt, lines: list[str]) -> Bodies | None:
    """The bodies that turn the stub into the finished statement, or None if that takes more."""
    if ast.dump(stub) == ast.dump(finished):
        return {}
    match stub, finished:
        case ast.ImportFrom(), ast.ImportFrom() if stub.module == finished.module:
            is_covered = set(map(ast.dump, finished.names)) <= set(map(ast.dump, stub.names))
            return {} if is_covered else None
        case ast.FunctionDef(), ast.FunctionDef() if _header(stub) == _header(finished):
            hole, code = stub.body[-1], without_docstring(finished)
            is_hole = is_stub(stub) and isinstance(hole, ast.Raise) and hole.lineno > stub.lineno
            if is_hole and code and code[0].col_offset == hole.col_offset:
                return {hole: lines[_start(code[0], lines) : finished.end_lineno]}
        case ast.ClassDef(), ast.ClassDef() if _header(stub) == _header(finished):
            members, done = (sorted(without_docstring(c), key=_name) for c in (stub, finished))
            parts = [_bodies(*pair, lines) for pair in zip(members, done, strict=False)]
            if len(members) == len(done) and None not in parts:
                return {hole: body for part in parts for hole, body in (part or {}).items()}
    return None


def _header(node: ast.FunctionDef | ast.ClassDef) -> list[str]:
    parts = [node.args] if isinstance(node, ast.FunctionDef) else [*node.bases, *node.keywords]
    return [node.name, *map(ast.dump, (*node.decorator_list, *parts))]


def _name(member: ast.stmt) -> str:
    return getattr(member, "name", "")


def _raises_at(statements: list[ast.stmt], last_line: int) -> Iterator[ast.stmt]:
    """The `raise` of a stub that ends the cell."""
    for node in ast.walk(ast.Module(statements, [])):
        if isinstance(node, ast.FunctionDef) and is_stub(node) and node.end_lineno == last_line:
            hole = node.body[-1]
            if isinstance(hole, ast.Raise) and hole.lineno > node.lineno:
                yield hole


def _text(statement: ast.stmt, lines: list[str]) -> list[str]:
    return lines[_start(statement, lines) : statement.end_lineno]


def _start(statement: ast.stmt, lines: list[str]) -> int:
    """The index of its first line, decorators and the comments inside a body included."""
    start = first_line_of(statement) - 1
    while statement.col_offset and lines[start - 1].lstrip().startswith("#"):
        start -= 1
    return start
