"""The names that a rubric can judge, and the kind and module of each."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from autograder.base.records import SourceFile
from autograder.exercise.model import Target, is_test_module
from autograder.exercise.stubs import NamedFunction, is_blank


def targets_in(stub: SourceFile) -> Iterator[Target]:
    module = stub.path.removesuffix(".py")
    if is_test_module(stub.path):
        return
    for node in ast.parse(stub.text).body:
        match node:
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
                yield Target(name, module, "function")
            case ast.ClassDef(name=name):
                yield Target(name, module, "class")
            case (
                ast.Assign(targets=[ast.Name(id=name)])
                | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr())
            ):
                is_function = is_blank(node) and not name.isupper()
                yield Target(name, module, "function" if is_function else "value")
            case ast.Assign(targets=[ast.Tuple(elts=names)]):
                yield from (Target(n.id, module, "value") for n in names if isinstance(n, ast.Name))


def judgeable_names(stub: SourceFile) -> Iterator[str]:
    """All that a criterion can judge."""
    yield from (target.name for target in targets_in(stub))
    for node in ast.parse(stub.text).body:
        if isinstance(node, ast.ClassDef):
            methods = (method for method in node.body if isinstance(method, NamedFunction))
            yield from (f"{node.name}.{method.name}" for method in methods)


def guessed_targets(
    names: Iterable[str], stubs: Sequence[SourceFile], examples: SourceFile
) -> list[Target]:
    """Guess each name's module and kind, since a handout has no solution to look it up in."""
    modules = [stub.path.removesuffix(".py") for stub in stubs]
    homes = {
        alias.name: node.module
        for node in ast.walk(ast.parse(examples.text))
        if isinstance(node, ast.ImportFrom) and node.module in modules
        for alias in node.names
    }
    return [Target(name, homes.get(name) or modules[0], _kind(name)) for name in names]


def _kind(name: str) -> Literal["function", "class", "value"]:
    return "value" if name.isupper() else "class" if name[0].isupper() else "function"
