"""Judge the code that changes something in place, or indirectly, as through `globals()`."""

import ast
from collections.abc import Iterator

from autograder.base.phrases import cut_short
from autograder.rules.reassignment.flow_graph import Change, Kind, Scope, Violation
from autograder.rules.reassignment.handout_code import GivenCode
from autograder.source import shared_state
from autograder.source.tree_nodes import first_name, last_name

BUILT_INS = frozenset({"exec", "setattr", "delattr"})
CHANGING_METHODS = (
    shared_state.CHANGING_METHODS
    | {"__setitem__", "__delitem__", "__setattr__", "__delattr__", "__iadd__", "__ior__"}
    | {"setitem", "delitem", "ior"}
)

_NAMESPACES = {"builtins.globals()", "builtins.locals()", "builtins.vars()"}
_LONGEST_CHAIN = 12


def mutations(changes: list[Change], handout: GivenCode) -> Iterator[Violation]:
    for change in changes:
        violation = _violation_in(change)
        if violation and not handout.gave(change.statement, change.scope):
            yield violation


def _violation_in(change: Change) -> Violation | None:
    node, line = change.node, change.line
    match node:
        case ast.Global() | ast.Nonlocal():
            kind = Kind.GLOBAL if isinstance(node, ast.Global) else Kind.NONLOCAL
            return Violation(kind, change.name, line, _bound_at(change.name, change) or node.lineno)
        case ast.ImportFrom():
            return Violation(Kind.BUILT_IN, change.name, line)
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            lines = [
                part.lineno
                for generator in node.generators
                for part in ast.walk(generator.target)
                if isinstance(part, ast.Name) and part.id == change.name
            ]
            return Violation(Kind.TARGET, change.name, max(lines), min(lines))
        case ast.AugAssign():
            operator = ast.unparse(ast.AugAssign(ast.Name(""), node.op, ast.Name(""))).strip()
            return _in_place(Kind.AUGMENTED, node.target, change, operator)
        case ast.Name(ctx=ast.Del()) | ast.Attribute(ctx=ast.Del()) | ast.Subscript(ctx=ast.Del()):
            return _in_place(Kind.DELETED, node, change)
        case ast.Subscript(ctx=ast.Store()):
            is_namespace = _is_namespace(node.value, change.scope)
            return _in_place(Kind.NAMESPACE if is_namespace else Kind.ITEM, node, change)
        case ast.Attribute(ctx=ast.Store()):
            return _in_place(Kind.ATTRIBUTE, node, change)
        case ast.Attribute() if node.attr in CHANGING_METHODS:
            if _is_namespace(node.value, change.scope):
                return Violation(Kind.NAMESPACE, _source_of(node.value), line)
            # `operator.add` and `os.remove` are functions of a module, not methods.
            owners = change.scope.lookup(last_name(node.value))
            if not any(isinstance(owner.statement, ast.Import) for owner in owners[:1]):
                return _in_place(Kind.METHOD, node.value, change, node.attr)
        case ast.Call() if last_name(node.func) in CHANGING_METHODS:
            called = full_name(node.func, change.scope)
            takes_its_owner = called.startswith(("operator", "builtins.dict"))
            if takes_its_owner and _is_namespace(node.args[0], change.scope):
                return Violation(Kind.NAMESPACE, _source_of(node.args[0]), line)
        case ast.expr():
            module, _, name = full_name(node, change.scope).partition(".")
            if module == "builtins" and name in BUILT_INS:
                return Violation(Kind.BUILT_IN, name, line)
    return None


def _in_place(kind: Kind, target: ast.expr, change: Change, detail: str = "") -> Violation:
    bound_at = _bound_at(first_name(target), change)
    return Violation(kind, _source_of(target), change.line, bound_at, detail)


def _bound_at(name: str, change: Change) -> int:
    """The line of the name's nearest binding above the change, or else of its first; or 0."""
    bindings = change.scope.lookup(name)
    above = (binding.line for binding in reversed(bindings[:100]) if binding.line <= change.line)
    return next(above, bindings[0].line if bindings else 0)


def _is_namespace(node: ast.expr, scope: Scope) -> bool:
    found = full_name(node, scope)
    return found in _NAMESPACES or found.endswith(".__dict__")


def full_name(node: ast.expr, scope: Scope) -> str:
    """An expression's full name, following imports and aliases: `builtins.globals()`."""
    tail = ""
    for _ in range(_LONGEST_CHAIN):
        match node:
            case ast.Attribute(value=inner, attr=name):
                tail = f".{name}{tail}"
            case ast.Subscript(value=inner, slice=ast.Constant(value=str(name))):
                tail = f".{name}{tail}"
            case ast.Call(func=ast.Name(id="getattr"), args=[inner, ast.Constant(value=str(name))]):
                tail = f".{name}{tail}"
            case ast.Call(func=ast.Name(id="__import__"), args=[ast.Constant(value=str(name))]):
                return name + tail
            case ast.Call(func=inner):
                tail = "()" + tail
            case ast.NamedExpr(value=inner):
                pass
            case ast.Name(id="__builtins__"):
                return "builtins" + tail
            case ast.Name(id=name):
                bindings = scope.lookup(name)
                if not bindings:
                    return f"builtins.{name}{tail}"
                binding, statement = bindings[0], bindings[0].statement
                if binding.imported:
                    return binding.imported + tail
                targets = getattr(statement, "targets", [getattr(statement, "target", None)])
                value = getattr(statement, "value", None)
                if value is None or binding.node not in targets:
                    break
                inner = value
            case _:
                break
        node = inner
    return tail


def _source_of(node: ast.expr) -> str:
    if (node.end_col_offset or 0) - node.col_offset > 200:
        return "..."
    try:
        return cut_short(ast.unparse(node), 60)
    except (RecursionError, ValueError):
        return "..."
