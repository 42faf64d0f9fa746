"""Turn a notebook's test cell into the body of a test function."""

import ast
from collections.abc import Iterator, Sequence

from autograder.source.bindings import Definition, bindings, names_read, needed_for, one_import_each

# Many notebooks use nose, which no longer installs. Its assertions are unittest's.
_OF_NOSE = {"ok_": "assert_true", "eq_": "assert_equal"}


def without_nose(statements: Sequence[ast.stmt], used: set[str]) -> Iterator[ast.stmt]:
    for statement in statements:
        if not (isinstance(statement, ast.ImportFrom) and statement.module == "nose.tools"):
            yield statement
            continue
        yield from ast.parse("import unittest").body
        names = {each.asname or each.name: each.name for each in statement.names}
        if names.pop("*", None):
            names = {n: n for n in sorted(used) if n.startswith("assert_") or n in _OF_NOSE}
        for local, name in names.items():
            first, *rest = _OF_NOSE.get(name, name).replace("equals", "equal").split("_")
            method = first + "".join(map(str.capitalize, rest))
            yield from ast.parse(f"{local} = unittest.TestCase().{method}").body


def standing_alone(
    own: list[ast.stmt], earlier: Sequence[ast.stmt], module: str, work: set[str]
) -> list[ast.stmt]:
    """With what it needs of `earlier` cells, and with the student's names, `work`, imported.

    Data and helpers come from the instructor's cells, so that a student cannot change them.
    """
    shared = [each for each in one_import_each(earlier) if not _is_check(each)]
    shared = [each for each in shared if work.isdisjoint(name for name, _ in bindings(each))]
    stars = [each for each in shared if _is_star(each)]
    before = needed_for(_read_first(own) - work, shared)
    code = ast.Module([*stars, *before, *own], [])
    used = work & _read_first(code.body)
    # To replace or delete a student's name is to do so in the student's module.
    rebound = {each.id for each in _names(code) if not isinstance(each.ctx, ast.Load)} & used
    imports = [f"from {module} import {name}" for name in sorted(used - rebound)]
    imports += [f"import {module} as students_module"] * bool(rebound)
    code = _InModule(rebound).visit(ast.parse(ast.unparse(code)))
    return [*ast.parse("\n".join(imports)).body, *code.body]


def split_stars(body: list[ast.stmt]) -> tuple[list[ast.stmt], list[ast.stmt]]:
    """Python allows `import *` only at the top of a file."""
    return [each for each in body if _is_star(each)], [each for each in body if not _is_star(each)]


class _InModule(ast.NodeTransformer):
    def __init__(self, names: set[str]) -> None:
        self._names = names

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id not in self._names:
            return node
        return ast.Attribute(ast.Name("students_module", ast.Load()), node.id, node.ctx)


def _read_first(statements: Sequence[ast.stmt]) -> set[str]:
    """The names that this code reads before it binds them."""
    read, bound = set[str](), set[str]()
    for statement in statements:
        names = _names(statement)
        stored = {each.id for each in names if isinstance(each.ctx, ast.Store)}
        stored |= {each.arg for each in ast.walk(statement) if isinstance(each, ast.arg)}
        loaded = {each.id for each in names if not isinstance(each.ctx, ast.Store)}
        is_simple = isinstance(statement, ast.Assign | ast.Try)
        read |= (loaded if is_simple else loaded - stored) - bound
        bound |= {name for name, _ in bindings(statement)}
    return read


def _names(code: ast.AST) -> list[ast.Name]:
    return [each for each in ast.walk(code) if isinstance(each, ast.Name)]


def _is_star(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*"


def _is_check(statement: ast.stmt) -> bool:
    """An earlier cell's checks count for that cell alone."""
    if isinstance(statement, Definition | ast.Assign | ast.Import | ast.ImportFrom):
        return False
    has_assert = any(isinstance(each, ast.Assert | ast.Raise) for each in ast.walk(statement))
    return has_assert or any(name.startswith("assert") for name in names_read(statement))
