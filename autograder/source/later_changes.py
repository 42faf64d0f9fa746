"""The top-level statements that go on building a value after it is bound."""

import ast
from collections.abc import Iterator

from autograder.source.bindings import Definition
from autograder.source.meanings import Meaning, Meanings
from autograder.source.scopes import Bound, Scope
from autograder.source.shared_state import changed_names


def later_changes(module: Scope, meanings: Meanings) -> dict[Bound, list[Meaning]]:
    """For each binding, the code that adds to it later: `table[key] = f`, or `@f.register`."""
    changes: dict[Bound, list[Meaning]] = {}
    for statement in module.body:
        change: Meaning
        if isinstance(statement, Definition):
            change, names = module.inner(statement), set(_registered_with(statement))
        else:
            change = Bound(module, statement, None)
            names = {*changed_names(statement), *_filled_by_a_call(statement, module, meanings)}
        for bound in (each for name in sorted(names) for each in module.names.get(name, ())):
            changes.setdefault(bound, []).append(change)
    return changes


def _registered_with(definition: Definition) -> Iterator[str]:
    for node in (each for decorator in definition.decorator_list for each in ast.walk(decorator)):
        match node:
            case ast.Attribute(value=ast.Name(id=owner), attr="register" | "append"):
                yield owner


def _filled_by_a_call(statement: ast.stmt, module: Scope, meanings: Meanings) -> Iterator[str]:
    if not (isinstance(statement, ast.Expr) and isinstance(call := statement.value, ast.Call)):
        return
    for function in meanings.of(call.func, module):
        if isinstance(function, Scope) and isinstance(function.node, ast.FunctionDef):
            pairs = zip(function.node.args.args, call.args, strict=False)
            given = {parameter.arg: getattr(argument, "id", "") for parameter, argument in pairs}
            for name in changed_names(function.node):
                yield given.get(name, "") if name in function.names else name
            for node in function.body:
                yield from node.names if isinstance(node, ast.Global) else ()
