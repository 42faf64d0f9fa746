"""Tests that try both the author's module and the student's must import only the student's."""

import ast
import sys
from collections.abc import Sequence
from dataclasses import replace

from autograder.authoring.new.flat_imports import with_replaced
from autograder.authoring.new.folder_modules import ANSWER_NAME, Module
from autograder.source.bindings import bindings


def without_fallbacks(tester: Module, modules: Sequence[Module]) -> Module:
    """Of `try: import solution as x` and `except ImportError: import x`, keep the second."""

    def rank(branch: list[ast.stmt]) -> tuple[bool, bool]:
        """Whether the branch imports a stub, and whether it imports no answer."""
        names = [*map(_module_of, _imports(branch))]
        found = (
            m for m in modules if any(f".{'.'.join(m.parts)}".endswith(f".{n}") for n in names)
        )
        return any(m.is_unfinished for m in found), not any(map(ANSWER_NAME.search, names))

    for node in ast.walk(tester.tree):
        match node:
            case ast.Try(first, [ast.ExceptHandler(body=second)]):
                if _bound(first) & _bound(second) and rank(first) != rank(second):
                    kept = first + node.orelse if rank(first) > rank(second) else second
                    code = ast.unparse(ast.Module(kept + node.finalbody, []))
                    indent = tester.text.split("\n")[node.lineno - 1][: node.col_offset]
                    text = with_replaced(tester.text, {node: code.replace("\n", f"\n{indent}")})
                    tester = replace(tester, text=text, tree=ast.parse(text))
                    return without_fallbacks(tester, modules)
    return tester


def _imports(branch: list[ast.stmt]) -> list[ast.Import | ast.ImportFrom]:
    """Those that may import the work."""
    imports = (each for each in branch if isinstance(each, ast.Import | ast.ImportFrom))
    return [e for e in imports if _module_of(e) not in (*sys.stdlib_module_names, "pytest")]


def _module_of(statement: ast.Import | ast.ImportFrom) -> str:
    return getattr(statement, "module", None) or statement.names[0].name


def _bound(branch: list[ast.stmt]) -> set[str]:
    imported = {alias.asname or alias.name for each in _imports(branch) for alias in each.names}
    return imported and imported | {name for each in branch for name, _ in bindings(each)}
