"""Compile only the part of the reference that a stand-in needs, so that no other answer is sent."""

import ast
import marshal
from collections.abc import Sequence
from functools import cache
from types import CodeType

from autograder.base.records import SourceFile
from autograder.source.bindings import needed_for, one_import_each
from autograder.source.definitions import module_name
from autograder.source.pieces import kit_statements
from autograder.source.shared_state import imported_modules


class Reference:
    def __init__(self, files: Sequence[SourceFile]) -> None:
        """Files with the same name are joined: `stand_ins.toml` adds code to a module."""
        self._modules: dict[str, list[ast.stmt]] = {module_name(file): [] for file in files}
        for file in files:
            self._modules[module_name(file)] += one_import_each(kit_statements(file))
        self._statements = [statement for body in self._modules.values() for statement in body]
        self.imports = imported_modules(self._statements)
        self._cuts: dict[frozenset[str], bytes] = {}

    def code_for(self, targets: frozenset[str]) -> bytes:
        """Each module's code by its name, marshalled."""
        if targets not in self._cuts:
            kept = set(needed_for(targets, self._statements))
            code = {
                module: _compile(*(each for each in body if each in kept or _is_future(each)))
                for module, body in self._modules.items()
            }
            self._cuts[targets] = marshal.dumps(code)
        return self._cuts[targets]


def _is_future(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.ImportFrom) and statement.module == "__future__"


@cache
def _compile(*statements: ast.stmt) -> CodeType:
    return compile(
        ast.Module([*statements], []), "<reference>", "exec", dont_inherit=True, optimize=2
    )
