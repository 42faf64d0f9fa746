"""Compile only the part of the reference that a stand-in needs, so that no other answer is sent."""

import ast
import marshal
from collections.abc import Collection, Sequence
from functools import cache
from types import CodeType

from autograder.base.records import SourceFile
from autograder.source.bindings import bindings, names_used, needed_for, one_import_each
from autograder.source.definitions import module_name
from autograder.source.pieces import kit_statements
from autograder.source.shared_state import changed_names, imported_modules
from autograder.source.tree_nodes import all_statements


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
        """Marshalled: the code of each module, and the statements that define each target."""
        if targets not in self._cuts:
            kept = set(needed_for(targets, self._statements))
            code = {
                module: _compile(*(each for each in body if each in kept or _is_future(each)))
                for module, body in self._modules.items()
            }
            definitions = {target: _compile(*self._defining({target})) for target in targets}
            self._cuts[targets] = marshal.dumps((code, definitions))
        return self._cuts[targets]

    def names_used_by(self, targets: Collection[str]) -> set[str]:
        return {name for each in self._defining(targets) for name in names_used(each)}

    def names_changed_by(self, targets: Collection[str]) -> set[str]:
        """Those that their definitions declare `global`, or change in place."""
        statements = self._defining(targets)
        declared = (each for each in all_statements(statements) if isinstance(each, ast.Global))
        changed = {name for each in statements for name in changed_names(each)}
        return changed.union(*(each.names for each in declared))

    def _defining(self, targets: Collection[str]) -> list[ast.stmt]:
        own = (each for each in self._statements if not isinstance(each, ast.ImportFrom))
        return [each for each in own if any(name in targets for name, _ in bindings(each))]


def _is_future(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.ImportFrom) and statement.module == "__future__"


@cache
def _compile(*statements: ast.stmt) -> CodeType:
    return compile(
        ast.Module([*statements], []), "<reference>", "exec", dont_inherit=True, optimize=2
    )
