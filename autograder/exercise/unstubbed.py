"""The names that a rubric judges although no stub has them."""

import ast
from collections.abc import Iterable, Sequence
from typing import Literal

from autograder.base.records import SourceFile
from autograder.exercise.model import Target


def guessed_targets(
    names: Iterable[str], stubs: Sequence[SourceFile], examples: SourceFile
) -> list[Target]:
    """A handout has no reference to tell what a name is, and where. Its spelling has to."""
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
