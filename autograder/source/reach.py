"""Find all the student's code that a judged function may run, such as its helpers."""

import ast
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from io import TextIOBase
from random import Random
from typing import NamedTuple

from autograder.base.records import SourceFile
from autograder.exercise.model import loose
from autograder.source.bindings import Definition
from autograder.source.definitions import is_fixture
from autograder.source.evaluation import SPECIAL_METHODS, Evaluation, evaluated, parts_of
from autograder.source.later_changes import later_changes
from autograder.source.meanings import Instance, Meaning, Meanings, Member, Outside, classes_in
from autograder.source.name_lookup import Lookup
from autograder.source.program import Program
from autograder.source.scopes import Bound, Function, Scope

_ALIASES = ast.Name | ast.Attribute | ast.alias
_CONSTRUCTORS = ("__new__", "__init__", "__post_init__")
_COMMON_TYPES = (str, list, dict, set, deque, Random, TextIOBase)
_COMMON_METHODS = {name for kind in _COMMON_TYPES for name in dir(kind)}


class Use(NamedTuple):
    """A node that is evaluated as part of `unit`: a definition, or a statement outside any."""

    step: Evaluation
    unit: ast.AST
    meanings: list[Meaning]


class Reach:
    """The code reached from `judged`: `parse`, `Deck`, `Deck.shuffle`, `LIMIT` or `greet.py`.

    If a call such as `x.add()` could mean several methods, `is_generous` includes them all, and
    not just a likely one. `tests` also starts from the student's tests. `whole_classes` includes
    unused members, because an error in one of them can stop the class from being defined.
    """

    def __init__(
        self,
        program: Program,
        judged: Sequence[str],
        stand_ins: Collection[str] = (),
        *,
        is_generous: bool = False,
        tests: bool = False,
        whole_classes: bool = False,
    ) -> None:
        scripts = [file for name in judged for file in _scripts(name, program)]
        self._program, self._is_generous = program, is_generous
        self._whole_classes = whole_classes
        self.lookup = Lookup(program, stand_ins, scripts)
        self.meanings = Meanings(self.lookup)
        self.uses: list[Use] = []
        self.units: dict[ast.AST, Scope] = {}  # Each with the scope that contains it.
        # For each unit, the units that it may call, and where it does.
        self.calls: dict[ast.AST, dict[ast.AST, Evaluation]] = {}
        self.own_members: set[ast.AST] = set()  # Attributes that seem to be the student's methods.
        self._pending: deque[tuple[ast.AST, list[Evaluation]]] = deque()
        self._classes: list[Scope] = []
        self._changes: dict[Scope, dict[Bound, list[Meaning]]] = {}
        self._made: set[Scope] = set()  # The classes of which an object is made.
        self._replaced = self._defined_by(Meanings(Lookup(program, (), ())), stand_ins)
        for file in scripts:
            for statement in (module := self.lookup.modules[file]).body:
                if not isinstance(statement, Definition):
                    self._add(Bound(module, statement, None))
        for name in judged:
            self._add_judged(name)
        for module in self.lookup.modules.values() if tests else ():
            self._add_tests(module)
        while self._pending:
            while self._pending:
                self._walk(*self._pending.popleft())
            self._add_methods()

    @staticmethod
    def _defined_by(meanings: Meanings, targets: Collection[str]) -> set[ast.AST]:
        bounds = (bound for name in targets for bound in meanings.lookup.target(name))
        return {m.node for b in bounds for m in meanings.of_bound(b) if isinstance(m, Scope)}

    def _of_target(self, name: str) -> list[Meaning]:
        return [m for bound in self.lookup.target(name) for m in self.meanings.of_bound(bound)]

    def _add_judged(self, name: str) -> None:
        target, _, method = name.partition(".")
        meanings = self._of_target(target)
        accepted = set(map(loose, self._program.exercise.accepted(method)))
        for kind in classes_in(meanings):
            for member in [n for each in self.meanings.ancestors(kind) for n in each.names]:
                if not method or loose(member) in accepted:
                    meanings += self.meanings.in_class(kind, member)
        for meaning in meanings:
            self._add(meaning)
            if isinstance(meaning, Bound) and isinstance(meaning.value, _ALIASES):
                # After `total = sum`, it is the suite that calls `sum`.
                step = Evaluation(meaning.value, meaning.scope, is_called=True)
                self.uses.append(Use(step, meaning.statement, self.meanings.of_bound(meaning)))
        self._link(None, self._changes_to(meanings))

    def _add_tests(self, module: Scope) -> None:
        for statement in (each for each in module.body if isinstance(each, Definition)):
            if statement.name.lower().startswith("test") or is_fixture(statement):
                self._add(scope := module.inner(statement))
                for name in scope.names if isinstance(statement, ast.ClassDef) else ():
                    self._link(None, self.meanings.in_class(scope, name))

    def _add(self, meaning: Meaning) -> ast.AST | None:
        """Queue the definition or statement behind a meaning, and return it if there is one."""
        if isinstance(meaning, Instance):
            self._add(meaning.of)
            return None
        if isinstance(meaning, Scope) and meaning.parent and meaning.node not in self._replaced:
            unit, scope, steps = meaning.node, meaning.parent, parts_of(meaning)
        elif isinstance(meaning, Bound) and isinstance(
            meaning.scope.node, ast.Module | ast.ClassDef
        ):
            if isinstance(meaning.value, Definition | ast.alias):
                return None
            unit, scope = meaning.statement, meaning.scope
            steps = [Evaluation(unit, scope)]
            match unit, meaning.value:  # Of `a, b = f, g`, only the part for this name.
                case ast.Assign(targets=[ast.Tuple()], value=ast.Tuple()), ast.expr() as part:
                    if not isinstance(part, ast.Starred | ast.Lambda):
                        unit, steps = part, [Evaluation(part, scope)]
                    elif isinstance(part, ast.Lambda):
                        return None
        else:
            return None
        if unit not in self.units:
            self.units[unit] = scope
            self._pending.append((unit, steps))
            if isinstance(unit, ast.ClassDef):
                self._classes.append(scope.inner(unit))
        return unit

    def _link(self, use: Use | None, meanings: Sequence[Meaning]) -> None:
        """Add these meanings. With `use`, also record that its unit may call them."""
        for meaning in meanings:
            unit = self._add(meaning)
            if use is None or unit is None or isinstance(unit, ast.ClassDef):
                continue
            is_done_at_load = use.step.is_called and not isinstance(use.unit, Function)
            is_only_named = use.step.is_only_named and isinstance(unit, Function)
            if not (is_done_at_load or is_only_named):
                self.calls.setdefault(use.unit, {}).setdefault(unit, use.step)

    def _walk(self, unit: ast.AST, steps: list[Evaluation]) -> None:
        for step in evaluated(steps):
            node = step.node
            is_read = isinstance(getattr(node, "ctx", None), ast.Load)
            has_meaning = is_read or isinstance(node, ast.Call | ast.Lambda)
            if has_meaning or getattr(node, "decorator_list", None):
                meanings = self.meanings.of(node, step.scope)
            else:
                meanings = []
            self.uses.append(use := Use(step, unit, meanings))
            self._link(None if isinstance(node, Definition) else use, meanings)
            for kind in () if step.is_only_named else classes_in(meanings):
                self._made.add(kind)
                made = [m for name in _CONSTRUCTORS for m in self.meanings.in_class(kind, name)]
                self._link(use if step.is_called else None, made)
                for field in kind.body:  # A dataclass's defaults.
                    if isinstance(field, ast.AnnAssign):
                        self._add(Bound(kind, field, field.value))
            self._link(use, self._changes_to(meanings))

    def _changes_to(self, meanings: list[Meaning]) -> list[Meaning]:
        bounds = [m for m in meanings if isinstance(m, Bound) and m.scope.parent is None]
        for module in {bound.scope for bound in bounds}.difference(self._changes):
            self._changes[module] = later_changes(module, self.meanings)
        return [change for bound in bounds for change in self._changes[bound.scope].get(bound, ())]

    def _add_methods(self) -> None:
        """Add the methods called on values of unknown type, or by Python itself (`__eq__`)."""
        exercise = self._program.exercise
        judged = [kind for name in exercise.targets for kind in classes_in(self._of_target(name))]
        classes, words = list(self._classes), set[str]()
        for use in self.uses:
            node = use.step.node
            words |= {type(node).__name__, getattr(node, "id", ""), getattr(node, "attr", "")}
            for name in [each.name for each in use.meanings if isinstance(each, Member)]:
                self._add_member(use, name, classes, judged)
        for kind in classes:
            for name in [n for each in self.meanings.ancestors(kind) for n in each.names]:
                is_special = name.startswith("__") and name.endswith("__")
                causes = SPECIAL_METHODS.get(name, ["Call"])
                is_run = is_special and name not in _CONSTRUCTORS and not words.isdisjoint(causes)
                if is_run or self._whole_classes:
                    self._link(None, self.meanings.in_class(kind, name))

    def _add_member(self, use: Use, name: str, reached: list[Scope], judged: list[Scope]) -> None:
        def classes_with_it(kinds: list[Scope]) -> list[Scope]:
            lineage = (each for kind in kinds for each in self.meanings.ancestors(kind))
            return [each for each in dict.fromkeys(lineage) if name in each.names]

        candidates = classes_with_it([*reached, *judged])
        is_clear = len(candidates) == 1 and name not in _COMMON_METHODS
        if self._is_generous or is_clear:
            chosen = candidates
        else:  # `Hand.total` calling `card.total()` must not look like recursion.
            chosen = classes_with_it([kind for kind in reached if kind in self._made])
        for member in (each for kind in chosen for each in self.meanings.in_class(kind, name)):
            node = member.node if isinstance(member, Scope) else None
            # Without a call, `other.size` is more likely data, unless `size` is a property.
            is_run = use.step.is_called or bool(getattr(node, "decorator_list", ()))
            is_call = self._is_generous or (is_clear and is_run)
            self._link(use if is_call else None, [member])
        if chosen and name not in _COMMON_METHODS:
            self.own_members.add(use.step.node)

    def outside_names(self) -> Iterator[tuple[str, Use]]:
        """Each dotted name from a library, a given module or the built-ins that is used."""
        for use in self.uses:
            yield from ((m.name, use) for m in use.meanings if isinstance(m, Outside) and m.name)
            match use.step.node:
                case ast.Import(names=names):
                    yield from ((each.name, use) for each in names)
                case ast.ImportFrom(module=str(module), names=names, level=0):
                    yield from ((f"{module}.{each.name}", use) for each in names)


def _scripts(name: str, program: Program) -> list[SourceFile]:
    if not name.endswith(".py"):
        return []
    if name in program.scripts:
        return [*filter(None, [program.scripts[name].file])]
    return [each.file for each in program.files if each.file.path == name]
