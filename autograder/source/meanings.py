"""What an expression may stand for, through aliases, imports and attributes."""

import ast
import builtins
import importlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from autograder.source.bindings import Definition
from autograder.source.name_lookup import Lookup, imported_from
from autograder.source.newer_names import NEWER_NAMES
from autograder.source.scopes import Bound, Comprehension, Function, Scope, own_nodes, parameters

_MAX_DEPTH = 40
_LITERALS = ast.List | ast.Tuple | ast.Set | ast.Dict | ast.JoinedStr | Comprehension
# These are imported to see what `import *` binds. Any other module might do anything as it loads.
_SAFE_TO_IMPORT = (
    "bisect cmath collections copy csv dataclasses datetime decimal enum fractions functools heapq"
    " itertools json math operator os os.path pathlib random re statistics string sys time typing"
)
_CONTAINER_MAKERS = "list tuple set frozenset dict str sorted deque defaultdict open default_rng"


@dataclass(frozen=True, slots=True)
class Instance:
    of: Scope


@dataclass(frozen=True, slots=True)
class Outside:
    """Something that the student did not write: `builtins.sum`, `math`, or a list's `.sort`."""

    name: str


@dataclass(frozen=True, slots=True)
class Member:
    """An attribute of a value whose type is not known."""

    name: str


CONTAINER = Outside("")
# A `Scope` is the student's function, class or module. A `Bound` is a binding that leads to it.
Meaning = Scope | Bound | Instance | Outside | Member


class Meanings:
    def __init__(self, lookup: Lookup) -> None:
        self.lookup = lookup
        self._known: dict[ast.AST, list[Meaning]] = {}
        self._depth = 0

    def of(self, node: ast.AST, scope: Scope) -> list[Meaning]:
        return self._cached(node, self._of(node, scope))

    def of_bound(self, bound: Bound) -> list[Meaning]:
        if isinstance(bound.value, ast.alias):
            return [bound, *self._cached(bound.value, self._imported(bound, bound.value))]
        return [bound, *(self.of(bound.value, bound.scope) if bound.value else ())]

    def _cached(self, node: ast.AST, meanings: Iterator[Meaning]) -> list[Meaning]:
        if node not in self._known and self._depth < _MAX_DEPTH:
            self._known[node] = []  # A name may be defined in terms of itself.
            self._depth += 1
            self._known[node] = list(dict.fromkeys(meanings))
            self._depth -= 1
        return self._known.get(node, [])

    def _of(self, node: ast.AST, scope: Scope) -> Iterator[Meaning]:
        match node:
            case ast.Name():
                bounds = self.lookup.name(node, scope)
                yield from self._unbound(node.id, scope) if bounds is None else self._all(bounds)
            case ast.Attribute(value=owner, attr=name):
                yield from self._attribute(self.of(owner, scope), name)
            case ast.Call(func=ast.Name(id="getattr"), args=[owner, ast.Constant(str(name)), *_]):
                yield from self._attribute(self.of(owner, scope), name)
            case ast.Subscript(value=ast.Name(id="__builtins__"), slice=ast.Constant(str(name))):
                yield Outside(f"builtins.{name}")
            case ast.Call(func=ast.Name(id="super")):
                kind = _class_around(scope)
                yield from map(Instance, self.ancestors(kind)[1:] if kind else ())
                yield CONTAINER
            case ast.Call():
                yield from self._result(node, scope)
            case ast.IfExp(body=one, orelse=other) | ast.BoolOp(values=[one, *_, other]):
                yield from (*self.of(one, scope), *self.of(other, scope))
            case ast.NamedExpr(value=value):
                yield from self.of(value, scope)
            case ast.arg():
                yield from self._parameter(node, scope)
            case _ if isinstance(node, Definition | ast.Lambda):
                yield scope.inner(node)
            case _ if isinstance(node, _LITERALS) or isinstance(getattr(node, "value", 0), str):
                yield CONTAINER

    def _all(self, bounds: list[Bound]) -> Iterator[Meaning]:
        return (meaning for bound in bounds for meaning in self.of_bound(bound))

    def _unbound(self, name: str, scope: Scope) -> Iterator[Meaning]:
        stars = [imported_from(each) for each in scope.module.names.get("*", [])]
        stars = [each for each in stars if not self.lookup.module(each)]
        known = [e for e in stars if name in _names_in(e) or f"{e}.{name}" in NEWER_NAMES]
        if name == "__builtins__":
            yield Outside("builtins")
        elif hasattr(builtins, name) and not known:
            yield Outside(f"builtins.{name}")
        else:
            unknown = [each for each in stars if not _names_in(each)]
            yield from (Outside(f"{each}.{name}") for each in known or unknown or stars)
            yield from () if known or unknown else [Outside(f"builtins.{name}")]

    def _imported(self, bound: Bound, alias: ast.alias) -> Iterator[Meaning]:
        if isinstance(bound.statement, ast.ImportFrom):
            yield from self._attribute([self._module(imported_from(bound))], alias.name)
        else:
            yield self._module(alias.name if alias.asname else alias.name.partition(".")[0])

    def _module(self, dotted: str) -> Meaning:
        return self.lookup.module(dotted) or Outside(dotted)

    def _result(self, call: ast.Call, scope: Scope) -> Iterator[Meaning]:
        for callee in self.of(call.func, scope):
            if isinstance(callee, Scope) and isinstance(callee.node, ast.ClassDef):
                yield Instance(callee)
            elif isinstance(callee, Outside):
                match callee.name.rpartition(".")[2], call.args:
                    case "__import__" | "import_module", [ast.Constant(str(name)), *_]:
                        yield self._module(name)
                    case maker, _ if maker in _CONTAINER_MAKERS.split() or maker[:1].isupper():
                        yield CONTAINER

    def _parameter(self, node: ast.arg, scope: Scope) -> Iterator[Meaning]:
        function, outer = scope.node, scope.parent
        assert isinstance(function, Function) and outer
        defaults = parameters(function)
        decorators = list(map(ast.unparse, getattr(function, "decorator_list", [])))
        if isinstance(outer.node, ast.ClassDef) and node is next(iter(defaults)):
            if "staticmethod" not in decorators:
                yield outer if "classmethod" in decorators else Instance(outer)
        elif default := defaults[node]:
            yield from self.of(default, outer)

    def _attribute(self, owners: list[Meaning], name: str) -> Iterator[Meaning]:
        owners = [each for each in owners if not isinstance(each, Bound)]
        for owner in owners:
            if isinstance(owner, Outside):
                yield from self._attribute_of_outside(owner.name, name)
            elif isinstance(owner, Scope) and owner.parent is None:
                bounds = self.lookup.member(owner, name)
                yield from [self._module(name)] if bounds is None else self._all(bounds)
            elif isinstance(owner, Instance | Scope):
                kind = owner.of if isinstance(owner, Instance) else owner
                yield from self.in_class(kind, name) or [Member(name)]
        if not owners or any(isinstance(each, Member) for each in owners):
            yield Member(name)

    def _attribute_of_outside(self, owner: str, name: str) -> Iterator[Meaning]:
        """`folds.total` means the student's `total` even if they handed in no `folds.py`."""
        lookup = self.lookup
        target = lookup.program.exercise.target_for(name)
        if owner and target and lookup.is_stub_module(owner) and not lookup.is_outside(owner):
            yield from self._all(lookup.target(target.name))
        else:
            is_module = owner and not lookup.is_outside(owner)
            yield (is_module and lookup.module(name)) or Outside(f"{owner}.{name}")

    def in_class(self, kind: Scope, name: str) -> list[Meaning]:
        """Look a name up in the class and its bases, and then among the `self.name = ...`."""
        classes = self.ancestors(kind) if isinstance(kind.node, ast.ClassDef) else []
        if bounds := next(filter(None, (each.visible(name) for each in classes)), None):
            return list(self._all(bounds))
        methods = (k.inner(m) for k in classes for m in k.body if isinstance(m, ast.FunctionDef))
        return [
            meaning
            for method in methods
            for node in own_nodes(method.body)
            if isinstance(node, ast.Assign) and getattr(node.targets[0], "attr", "") == name
            for meaning in self.of(node.value, method)
            if not isinstance(meaning, Member)
        ]

    def ancestors(self, kind: Scope) -> list[Scope]:
        """The class itself, and then the student's classes that it inherits from."""
        classes = [kind]
        for each in classes:
            assert isinstance(each.node, ast.ClassDef) and each.parent
            bases = [m for base in each.node.bases for m in self.of(base, each.parent)]
            classes += [base for base in classes_in(bases) if base not in classes]
        return classes


@cache
def _names_in(module: str) -> frozenset[str]:
    if module not in _SAFE_TO_IMPORT.split():
        return frozenset()
    library = importlib.import_module(module)
    return frozenset(getattr(library, "__all__", None) or dir(library))


def classes_in(meanings: list[Meaning]) -> list[Scope]:
    return [m for m in meanings if isinstance(m, Scope) and isinstance(m.node, ast.ClassDef)]


def _class_around(scope: Scope | None) -> Scope | None:
    while scope and not isinstance(scope.node, ast.ClassDef):
        scope = scope.parent
    return scope
