"""Follow a name to its bindings, across a student's files, as the loader would."""

import ast
import builtins
import sys
from collections.abc import Collection
from pathlib import PurePosixPath

from autograder.base.records import SourceFile
from autograder.exercise.model import loose
from autograder.source.definitions import State, module_name
from autograder.source.program import Program
from autograder.source.scopes import Bound, Function, Scope


class Lookup:
    """In `scripts`, the main guard counts as run. A target in `stand_ins` has no bindings."""

    def __init__(
        self, program: Program, stand_ins: Collection[str], scripts: Collection[SourceFile]
    ) -> None:
        self.program, self.stand_ins = program, stand_ins
        self.modules = {
            each.file: Scope(ast.Module(each.readable, []), each.file, None, each.file in scripts)
            for each in program.files
        }
        self._copies = {
            (site.file, site.spelling): name
            for name, found in program.found.items()
            for site in found.copies
        }
        self._stubs = {
            site.value
            for found in program.found.values()
            for site in found.copies
            if site.state is State.STUB and site.statement is not found.site.statement
        }

    def target(self, name: str) -> list[Bound]:
        found = self.program.found.get(name)
        if found is None or name in self.stand_ins:
            return []
        module, spelling = self.modules[found.site.file], found.site.spelling
        written = [b for b in module.names.get(spelling, []) if b.value is found.site.value]
        return [b for b in module.visible(spelling) if b.value not in self._stubs] or written

    def name(self, node: ast.Name, scope: Scope) -> list[Bound] | None:
        """The bindings that this name may refer to, or None if the student did not bind it."""
        at: ast.expr | None = node
        *inner, module = scope.outwards()
        for current in inner:
            at = None if isinstance(current.node, Function) else at
            if found := current.visible(node.id, at):
                return found
        bound = self.member(module, node.id, at)
        if bound is None and at and not hasattr(builtins, node.id):
            return self.member(module, node.id)  # Cells may have been run in another order.
        return bound

    def member(
        self, module: Scope, name: str, at: ast.expr | None = None, seen: tuple[Scope, ...] = ()
    ) -> list[Bound] | None:
        if found := module.visible(name, at):
            target = self._copies.get((module.file, name), "")
            is_elsewhere = target in self.stand_ins or found[-1].value in self._stubs
            return self.target(target) if is_elsewhere else found
        for star in reversed(module.visible("*", at)):
            other = self.module(imported_from(star))
            if other and other not in seen:
                inherited = self.member(other, name, None, (*seen, module))
                if inherited is not None:
                    return inherited
        wanted = None if hasattr(builtins, name) else self.program.exercise.target_for(name)
        return self.target(wanted.name) if wanted else None

    def module(self, dotted: str) -> Scope | None:
        """The student's module or package that an import means. Only the last name counts."""
        last = loose(dotted.rpartition(".")[2])
        if self.is_outside(dotted):
            return None
        with_work = {found.site.file for found in self.program.found.values()}
        matches = (file for file in self.modules if loose(_importable_name(file)) == last)
        best = min(matches, key=lambda file: file not in with_work, default=None)
        return self.modules[best] if best else None

    def is_outside(self, dotted: str) -> bool:
        """Whether it is a standard or given module, even if a student's file has that name."""
        given = map(module_name, self.program.exercise.given)
        first = dotted.partition(".")[0]
        is_library = first in sys.stdlib_module_names and not self.is_stub_module(first)
        return is_library or dotted.rpartition(".")[2] in given

    def is_stub_module(self, dotted: str) -> bool:
        stub_modules = (loose(each.module) for each in self.program.exercise.targets.values())
        return loose(dotted.rpartition(".")[2]) in stub_modules


def imported_from(bound: Bound) -> str:
    statement = bound.statement
    assert isinstance(statement, ast.ImportFrom)
    if not statement.module:
        return PurePosixPath(bound.scope.file.path).parent.name
    return "." * statement.level + statement.module


def _importable_name(file: SourceFile) -> str:
    name = module_name(file)
    return PurePosixPath(file.path).parent.name if name == "__init__" else name
