"""Versions of the reference with one small change each."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.base.records import SourceFile
from autograder.exercise.model import Exercise
from autograder.source.bindings import Definition, bindings, is_main_guard, without_docstring

_COMPARISONS: dict[type[ast.cmpop], tuple[type[ast.cmpop], ...]] = {
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
}
_OPERATORS: dict[type[ast.AST], tuple[type[ast.AST], ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Add,),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Mult, ast.Div),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.BitXor: (ast.BitOr,),
    ast.LShift: (ast.RShift,),
    ast.RShift: (ast.LShift,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
}
_OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any"}
_UNGRADED_FIELDS = {"annotation", "returns", "decorator_list", "bases", "type_params"}


@dataclass(frozen=True, slots=True)
class Change:
    """Identifies a mutant without a line number, so that edits elsewhere do not affect it."""

    file: str
    within: str  # The function, such as `Deck.shuffle`; empty at the top level.
    old: str  # The statement, or the part of a compound statement's first line.
    new: str


@dataclass(frozen=True, slots=True)
class Mutant:
    change: Change
    line: int
    file: SourceFile


def mutants_of(file: SourceFile, stub: SourceFile, exercise: Exercise) -> Iterator[Mutant]:
    tree = ast.parse(file.text)
    seen = {ast.unparse(tree)}
    for name, part in student_parts(tree, stub, exercise):
        within = name if isinstance(part, Definition) else name.rpartition(".")[0]
        is_run = is_main_guard(part) and any(file.path in c.judges for c in exercise.criteria)
        starts = part.body if is_run and isinstance(part, ast.If) else [part]
        for node, context in (site for start in starts for site in _sites(start, start)):
            for replacement in _replacements(node):
                if (text := ast.unparse(_with(tree, node, replacement))) not in seen:
                    seen.add(text)
                    old, new = ast.unparse(context), ast.unparse(_with(context, node, replacement))
                    change = Change(file.path, within, old, new)
                    line = getattr(node, "lineno", part.lineno)
                    yield Mutant(change, line, SourceFile(file.path, text))


def student_parts(
    reference: ast.Module, stub: SourceFile, exercise: Exercise
) -> Iterator[tuple[str, ast.stmt]]:
    """What the stub already holds is not the student's work, unless a criterion judges it."""
    judged = {name for criterion in exercise.criteria for name in criterion.judges}
    handed_out = {(name, _code_of(node)) for name, node in parts(ast.parse(stub.text))}
    for name, node in parts(reference):
        if name in judged or (name, _code_of(node)) not in handed_out:
            yield name, node


def _code_of(node: ast.stmt) -> str:
    return "".join(
        map(ast.dump, without_docstring(node) if isinstance(node, ast.FunctionDef) else [node])
    )


def parts(scope: ast.Module | ast.ClassDef, prefix: str = "") -> Iterator[tuple[str, ast.stmt]]:
    """Each statement of a module and of its classes, with the name that it binds, if any."""
    for node in scope.body:
        if isinstance(node, ast.ClassDef):
            yield from parts(node, f"{prefix}{node.name}.")
        else:
            yield prefix + next((name for name, _ in bindings(node)), ""), node


def _sites(node: ast.AST, context: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    """Each node that a suite could notice, with the piece of code that shows a change to it."""
    if _is_ungraded(node):
        return
    yield node, context
    if isinstance(node, ast.Raise):
        return  # Students may word an exception as they like.
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        node = node.value  # To drop the statement is to drop its call.
    is_block = not isinstance(node, ast.expr) and (hasattr(node, "body") or hasattr(node, "cases"))
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            # Whether an f-string holds empty parts depends on the Python version.
            is_padding = isinstance(node, ast.JoinedStr) and getattr(child, "value", 0) == ""
            if isinstance(child, ast.AST) and field not in _UNGRADED_FIELDS and not is_padding:
                yield from _sites(child, child if is_block else context)


def _is_ungraded(node: ast.AST) -> bool:
    match node:
        case ast.Expr(ast.Constant()) | ast.Assert() | ast.Assign([ast.Name("__all__")]):
            return True
    return is_main_guard(node)


def _replacements(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(number) | float(number)):
            yield from (ast.Constant(number + 1), ast.Constant(number - 1))
        case ast.Constant(str(text)):
            yield ast.Constant(text + "X")
        case ast.Compare(left, comparisons, rest):
            for index, comparison in enumerate(comparisons):
                for other in _COMPARISONS[type(comparison)]:
                    changed = [*comparisons[:index], other(), *comparisons[index + 1 :]]
                    yield ast.Compare(left, changed, rest)
        case ast.BinOp() | ast.AugAssign() | ast.BoolOp():
            for operator in _OPERATORS.get(type(node.op), ()):
                yield type(node)(**{**dict(ast.iter_fields(node)), "op": operator()})
        case ast.UnaryOp(ast.Not() | ast.USub() | ast.Invert(), operand):
            yield operand
        case ast.Name(name, ast.Load()) if name in _OPPOSITES:
            yield ast.Name(_OPPOSITES[name], ast.Load())
        case ast.Expr(ast.Call()) | ast.Raise() | ast.Break() | ast.Continue():
            yield ast.Pass()
        case ast.Call():
            yield from _without_call(node)


def _without_call(call: ast.Call) -> Iterator[ast.expr]:
    """`sorted(items)` becomes `items`, `word.lower()` becomes `word`, `min(a, b)` either."""
    if isinstance(call.func, ast.Attribute):
        yield call.func.value
    is_choice = isinstance(call.func, ast.Name) and call.func.id in ("min", "max")
    arguments = call.args if is_choice else call.args[:1]
    yield from (each for each in arguments if not isinstance(each, ast.Starred))


def _with(tree: ast.AST, old: ast.AST, new: ast.AST) -> ast.AST:
    """A copy of `tree` with `new` in the place of `old`."""
    return copy.deepcopy(tree, {id(old): new})
