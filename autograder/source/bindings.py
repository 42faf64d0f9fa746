"""The names that a top-level statement binds and reads."""

import ast
import copy
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from autograder.exercise.stubs import Definition as Definition
from autograder.source.tree_nodes import all_nodes, all_statements

_NAME_FIELDS: dict[type, str] = {ast.Name: "id", ast.Attribute: "attr", ast.alias: "name"}
_Block = ast.If | ast.Try | ast.With | ast.Match
_Clause = ast.ExceptHandler | ast.match_case


def bindings(statement: ast.stmt) -> Iterator[tuple[str, ast.AST]]:
    """Each name bound at the top level, with the definition, value or import that it gets."""
    if isinstance(statement, Definition):
        yield statement.name, statement
    elif isinstance(statement, ast.Assign):
        for target in statement.targets:
            yield from _assigned(target, statement.value)
    elif isinstance(statement, ast.AnnAssign) and statement.value:
        yield from _assigned(statement.target, statement.value)
    elif isinstance(statement, ast.Import | ast.ImportFrom):
        yield from ((name.asname or name.name.partition(".")[0], name) for name in statement.names)
    elif isinstance(statement, _Block) and not is_main_guard(statement):
        for child in ast.iter_child_nodes(statement):
            for inner in child.body if isinstance(child, _Clause) else [child]:
                if isinstance(inner, ast.stmt):
                    yield from bindings(inner)


def _assigned(target: ast.expr, value: ast.expr) -> Iterator[tuple[str, ast.AST]]:
    if isinstance(target, ast.Name):
        yield target.id, value
    elif isinstance(target, ast.Tuple | ast.List):
        parts = value.elts if isinstance(value, ast.Tuple | ast.List) else []
        for index, element in enumerate(target.elts):
            is_paired = len(parts) == len(target.elts)
            yield from _assigned(element, parts[index] if is_paired else ast.Starred(value))


def functions_in(statements: Iterable[ast.stmt]) -> Iterator[tuple[str, ast.FunctionDef]]:
    """The top-level functions and the methods, each with its class's name or an empty one."""
    for top in statements:
        owner, body = (top.name, top.body) if isinstance(top, ast.ClassDef) else ("", [top])
        yield from ((owner, node) for node in body if isinstance(node, ast.FunctionDef))


def is_main_guard(node: ast.AST) -> bool:
    match node:
        case ast.If(test=ast.Compare(ops=[ast.Eq()]) as test):
            return "__name__" in names_read(test)
    return False


def first_line_of(node: ast.stmt | ast.expr | ast.ExceptHandler) -> int:
    """The line on which it starts, counting its decorators."""
    return min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))


def without_docstring(node: Definition | ast.Module) -> list[ast.stmt]:
    return node.body[ast.get_docstring(node, clean=False) is not None :]


def names_read(node: ast.AST) -> set[str]:
    """Every name mentioned, also after a dot or in an import."""
    return {
        getattr(each, _NAME_FIELDS[type(each)])
        for each in all_nodes(node)
        if type(each) in _NAME_FIELDS
    }


def dotted_imports(*code: ast.AST) -> Iterator[str]:
    """The modules that the code may import: `from a import b` gives both `a` and `a.b`."""
    for node in all_statements(code):
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from filter(None, [getattr(node, "module", None)])
            yield from (imported_name(node, alias) for alias in node.names)


def imported_name(statement: ast.stmt, alias: ast.alias) -> str:
    """`a.b`, both for `import a.b` and for `from a import b as c`."""
    return f"{getattr(statement, 'module', None) or ''}.{alias.name}".lstrip(".")


def imports_by_name(nodes: Iterable[ast.AST]) -> dict[str, str]:
    """By the name that each import binds, what it stands for: `random.randint` for `randint`."""
    return {
        alias.asname or alias.name: imported_name(node, alias)
        for node in nodes
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }


def needed_for(names: Iterable[str], statements: Sequence[ast.stmt]) -> list[ast.stmt]:
    """The statements that define these names, or anything that they use, in source order."""
    defined = {statement: _names_defined(statement) for statement in statements}
    wanted, chosen = set(names), set[ast.stmt]()
    while added := [s for s in defined if s not in chosen and not wanted.isdisjoint(defined[s])]:
        chosen.update(added)
        wanted.update(*map(names_used, added))
    return [statement for statement in statements if statement in chosen]


# Cached, because several checks ask about the same top-level statements.
names_used = lru_cache(maxsize=256)(names_read)


@lru_cache(maxsize=1024)
def _names_defined(statement: ast.stmt) -> set[str]:
    """The names that a statement binds. If none, those it may change, as in `table[key] = 1`."""
    bound = {name for name, _ in bindings(statement)}
    if bound or is_main_guard(statement):
        return bound
    parts = (ast.Subscript, ast.Attribute)
    owners = (node.value for node in all_nodes(statement) if isinstance(node, parts))
    return {owner.id for owner in owners if isinstance(owner, ast.Name)}


def one_import_each(statements: Iterable[ast.stmt]) -> list[ast.stmt]:
    """Split `from m import a, b`, so that a missing `a` does not take `b` with it."""
    split: list[ast.stmt] = []
    for statement in statements:
        if isinstance(statement, ast.Import | ast.ImportFrom) and len(statement.names) > 1:
            for name in statement.names:
                single = copy.copy(statement)
                single.names = [name]
                split.append(single)
        else:
            split.append(statement)
    return split
