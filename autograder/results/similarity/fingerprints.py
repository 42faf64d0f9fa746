"""Reduce code to the hashes of its subtrees, in a form that names and layout do not change."""

import ast
import builtins
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from autograder.base.records import SourceFile
from autograder.exercise.model import Exercise, loose
from autograder.results.similarity.dead_code import live_statements, names_needed
from autograder.source.bindings import Definition
from autograder.source.pieces import kit_statements, parse
from autograder.source.scopes import Comprehension
from autograder.source.tree_nodes import all_statements

MOST_CHARACTERS = 100_000  # Of one submission.
_BUILT_IN = frozenset(vars(builtins)) - {"_"}
_METHODS = frozenset(name for kind in (str, list, dict, set, int, float) for name in dir(kind))
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
# Each comparison as one of four, whether its sides are swapped, and whether it is negated.
_COMPARISONS: dict[type, tuple[str, bool, bool]] = {
    ast.Lt: ("<", False, False),
    ast.Gt: ("<", True, False),
    ast.GtE: ("<", False, True),
    ast.LtE: ("<", True, True),
    ast.Eq: ("==", False, False),
    ast.NotEq: ("==", False, True),
    ast.Is: ("==", False, False),
    ast.IsNot: ("==", False, True),
    ast.In: ("in", False, False),
    ast.NotIn: ("in", False, True),
}
Lines = tuple[int, int]  # A statement's first and last line, without its nested blocks.
Names = dict[str, int]  # The hash that replaces each name in scope.


class Part(NamedTuple):
    """A top-level definition, or the statements between two."""

    file: int
    first: int
    last: int
    hashes: list[tuple[int, Lines]]


@lru_cache(maxsize=8192)
def _word(text: str) -> int:
    """A stable hash. Python's own hash of a string differs from run to run."""
    return zlib.crc32(text.encode(errors="replace"))


class Fingerprinter:
    def __init__(self, exercise: Exercise) -> None:
        self._given = {file.text: [*kit_statements(file)] for file in exercise.handout_files}
        trees = (tree for statements in self._given.values() for tree in statements)
        defined = (node.name for node in all_statements(trees) if isinstance(node, Definition))
        # The exercise's own names count. Those that the student chose are ignored.
        self._fixed = {
            loose(spelling): _word(name)
            for name in sorted({*defined, *exercise.targets})
            for spelling in exercise.accepted(name)
            if not name.startswith("test")
        }

    def parts(self, files: Sequence[SourceFile], with_given: bool = False) -> list[Part]:
        room, trees = MOST_CHARACTERS, {}
        for index, file in sorted(enumerate(files), key=lambda each: len(each[1].text)):
            if (with_given or file.text not in self._given) and len(file.text) <= room:
                room -= len(file.text)
                trees[index] = self._given.get(file.text) or parse(file).readable
        return _Hasher(self._fixed).parts(dict(sorted(trees.items())))


class _Hasher:
    def __init__(self, fixed: dict[str, int]) -> None:
        self._fixed = fixed
        self._modules: set[str] = set()
        self._imported: dict[str, str] = {}
        self._defined: set[str] = set()
        self._found: list[tuple[int, Lines]] = []
        self._lines = (0, 0)

    def parts(self, trees: dict[int, list[ast.stmt]]) -> list[Part]:
        everything = [statement for tree in trees.values() for statement in tree]
        self._defined = {each.name for each in everything if isinstance(each, Definition)}
        for statement in everything:
            self._note_import(statement)
        needs: dict[ast.stmt, set[str]] = {
            each: names_needed([each]) for each in everything if isinstance(each, Definition)
        }
        rest = (statement for statement in everything if statement not in needs)
        needed = names_needed(rest, set[str]().union(*needs.values()))
        runs = [(index, run) for index, tree in trees.items() for run in _runs(tree)]
        parts, names = [], Names()
        # Definitions come last, so that they see the same global names in any order.
        for index, run in sorted(runs, key=lambda each: each[1][0] in needs):
            parts.append(Part(index, run[0].lineno, run[-1].end_lineno or run[-1].lineno, []))
            self._found = parts[-1].hashes
            with suppress(RecursionError):
                self._block(run, names, needs.get(run[0], needed), 0)
        return sorted(parts, key=lambda part: (part.file, part.first))

    def _note_import(self, statement: ast.stmt) -> None:
        if isinstance(statement, ast.Import):
            self._modules.update(each.asname or each.name for each in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            self._imported.update((each.asname or each.name, each.name) for each in statement.names)

    def _add(self, *pieces: int) -> int:
        self._found.append((found := hash(pieces), self._lines))
        return found

    def _block(
        self, block: Sequence[ast.stmt], names: Names, needed: set[str] | None, within: int
    ) -> None:
        """Hash each statement alone, with the statement around it, and with the one before it."""
        before = 0
        for statement in block:
            self._note_import(statement)
        for statement in live_statements(block, needed):
            head = getattr(statement, "test", getattr(statement, "iter", statement))
            is_head_unknown = head is statement and hasattr(statement, "body")
            last = None if is_head_unknown else head.end_lineno
            self._lines = (statement.lineno, last or statement.lineno)
            if isinstance(statement, Definition):
                self._definition(statement, names, needed)
                continue
            is_negated = False
            if isinstance(statement, ast.If):  # The same, if it is negated and its arms swapped.
                test = self._hash(statement.test, names)
                shape, is_negated = self._add(_word("if"), abs(test)), test < 0
            else:
                shape = self._statement(statement, names)
            if within:
                self._add(1, within, shape)
            if before:
                self._add(2, before, shape)
            before = shape
            for number, name in enumerate(_BLOCKS):
                inner = getattr(statement, name, None) or ()
                if name in ("handlers", "cases"):
                    inner = [each for clause in inner for each in clause.body]
                if inner:
                    self._block(inner, names, needed, hash((shape, number ^ is_negated)))

    def _definition(self, node: Definition, names: Names, needed: set[str] | None) -> None:
        self._defined.add(node.name)
        if isinstance(node, ast.ClassDef):
            self._block(node.body, dict(names), None, 0)
        else:
            needed = names_needed(node.body) if needed is None else needed
            self._block(node.body, _with_parameters(names, node.args), needed, 0)

    def _statement(self, node: ast.stmt, names: Names) -> int:
        """The hash of a statement, without its nested blocks."""
        match node:
            case ast.Assign([*_, target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                right = self._hash(value, names)
                _bind(target, names, _word(type(value).__name__))
                return self._add(_word("="), self._hash(target, names), right)
            case ast.AugAssign(target, op, value):
                right = self._hash(ast.BinOp(target, op, value), names)
                return self._add(_word("="), self._hash(target, names), right)
            case ast.For(target, over):
                shape = self._hash(over, names)
                _bind(target, names, _word(f"for {type(over).__name__}"), again=True)
                return self._add(_word("for"), self._hash(target, names), shape)
        heads = (value for name, value in ast.iter_fields(node) if name not in _BLOCKS)
        return self._add(_word(type(node).__name__), *self._hashes(heads, names))

    def _hashes(self, values: Iterable[object], names: Names) -> Iterator[int]:
        for value in values:
            if isinstance(value, list):
                yield from self._hashes(value, names)
            elif isinstance(value, ast.AST) and not isinstance(value, ast.expr_context):
                yield self._hash(value, names)

    def _hash(self, node: ast.AST, names: Names) -> int:
        """The hash of an expression. `not x` gets the negative of the hash of `x`."""
        match node:
            case ast.Name(name):
                return names.get(name) or self._global(self._imported.get(name, name))
            case ast.Constant(value):  # A message is as easily reworded as a comment.
                is_text = isinstance(value, str | bytes) and len(value) > 8
                return _word(
                    "text" if is_text else hex(value) if type(value) is int else repr(value)
                )
            case ast.Call(function, arguments, keywords):
                parts = [function, *arguments, *(each.value for each in keywords)]
                shape = [_word("call"), *[self._hash(each, names) for each in parts]]
            case ast.Attribute(ast.Name(module), name) if module in self._modules:
                return self._global(name, is_imported=True)
            case ast.Attribute(owner, name):
                known = _word(name) if name in _METHODS else self._fixed.get(loose(name), 0)
                return abs(hash((self._hash(owner, names), known)))
            case ast.Compare(left, [op], [right]):
                sign, is_swapped, is_negated = _COMPARISONS[type(op)]
                sides = [self._hash(left, names), self._hash(right, names)]
                sides = sorted(sides) if sign == "==" else sides[:: -1 if is_swapped else 1]
                return abs(self._add(_word(sign), *sides)) * (-1 if is_negated else 1)
            case ast.UnaryOp(ast.Not(), operand):
                return -self._hash(operand, names)
            case ast.BinOp(left, ast.Add() | ast.Mult() as op, right):
                shape = [_word(type(op).__name__), *sorted(self._hashes((left, right), names))]
            case ast.BoolOp(op, values):
                shape = [_word(type(op).__name__), *sorted(self._hashes(values, names))]
            case ast.IfExp(test, body, orelse):
                condition, *branches = self._hashes((test, body, orelse), names)
                shape = [_word("if"), abs(condition), *branches[:: -1 if condition < 0 else 1]]
            case ast.Lambda(parameters, body):
                shape = [_word("lambda"), self._hash(body, _with_parameters(names, parameters))]
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                shape = [_word("items"), *self._hashes(items, names)]
            case _:
                if isinstance(node, Comprehension):
                    names = dict(names)
                    for clause in node.generators:
                        _bind(clause.target, names, _word("each"), again=True)
                elif isinstance(node, ast.NamedExpr):
                    _bind(node.target, names, _word(":="))
                fields = (value for _, value in ast.iter_fields(node))
                shape = [_word(type(node).__name__), *self._hashes(fields, names)]
                if not isinstance(node, ast.expr):
                    return abs(hash(tuple(shape)))
        return abs(self._add(*shape))

    def _global(self, name: str, is_imported: bool = False) -> int:
        if fixed := self._fixed.get(loose(name)):
            return fixed
        is_known = is_imported or name in _BUILT_IN or name in self._imported.values()
        return _word(name if is_known and name not in self._defined else "own")


def _runs(statements: Iterable[ast.stmt]) -> list[list[ast.stmt]]:
    runs: list[list[ast.stmt]] = []
    for statement in statements:
        if not runs or any(isinstance(each, Definition) for each in (statement, runs[-1][-1])):
            runs.append([])
        runs[-1].append(statement)
    return runs


def _with_parameters(names: Names, parameters: ast.arguments) -> Names:
    """A parameter is hashed by its position, so renaming it changes nothing."""
    named = (*parameters.posonlyargs, *parameters.args, *parameters.kwonlyargs)
    everyone = filter(None, (*named, parameters.vararg, parameters.kwarg))
    depth = names.get("", 0) + 1
    return names | {"": depth} | {p.arg: _word(f"{depth} {at}") for at, p in enumerate(everyone)}


def _bind(target: ast.expr, names: Names, kind: int, again: bool = False) -> None:
    """A variable is hashed by the kind of its first value, so renaming it changes nothing."""
    if isinstance(target, ast.Name) and (again or target.id not in names):
        names[target.id] = kind
    elif isinstance(target, ast.Tuple | ast.List):
        for position, item in enumerate(target.elts, 1):
            _bind(item, names, kind + position, again)
