"""Judge the code that changes something in place, or reaches a variable by a back door."""

import ast
from collections.abc import Iterator

from autograder.base.phrases import cut_short
from autograder.rules.reassignment.flow_graph import Fault, Kind, Scope, Site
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


def mutations(sites: list[Site], handout: GivenCode) -> Iterator[Fault]:
    for site in sites:
        fault = _judge(site)
        if fault and not handout.gave(site.statement, site.scope):
            yield fault


def _judge(site: Site) -> Fault | None:
    node, line = site.node, site.line
    match node:
        case ast.Global() | ast.Nonlocal():
            kind = Kind.GLOBAL if isinstance(node, ast.Global) else Kind.NONLOCAL
            return Fault(kind, site.name, line, _bound_at(site.name, site) or node.lineno)
        case ast.ImportFrom():
            return Fault(Kind.BUILT_IN, site.name, line)
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            lines = [
                part.lineno
                for generator in node.generators
                for part in ast.walk(generator.target)
                if isinstance(part, ast.Name) and part.id == site.name
            ]
            return Fault(Kind.TARGET, site.name, max(lines), min(lines))
        case ast.AugAssign():
            operator = ast.unparse(ast.AugAssign(ast.Name(""), node.op, ast.Name(""))).strip()
            return _change(Kind.AUGMENTED, node.target, site, operator)
        case ast.Name(ctx=ast.Del()) | ast.Attribute(ctx=ast.Del()) | ast.Subscript(ctx=ast.Del()):
            return _change(Kind.DELETED, node, site)
        case ast.Subscript(ctx=ast.Store()):
            is_namespace = _is_namespace(node.value, site.scope)
            return _change(Kind.NAMESPACE if is_namespace else Kind.ITEM, node, site)
        case ast.Attribute(ctx=ast.Store()):
            return _change(Kind.ATTRIBUTE, node, site)
        case ast.Attribute() if node.attr in CHANGING_METHODS:
            if _is_namespace(node.value, site.scope):
                return Fault(Kind.NAMESPACE, _shown(node.value), line)
            # `operator.add` and `os.remove` are functions of a module, not methods.
            owners = site.scope.lookup(last_name(node.value))
            if not any(isinstance(owner.statement, ast.Import) for owner in owners[:1]):
                return _change(Kind.METHOD, node.value, site, node.attr)
        case ast.Call() if last_name(node.func) in CHANGING_METHODS:
            takes_its_owner = meaning(node.func, site.scope).startswith(
                ("operator", "builtins.dict")
            )
            if takes_its_owner and _is_namespace(node.args[0], site.scope):
                return Fault(Kind.NAMESPACE, _shown(node.args[0]), line)
        case ast.expr():
            module, _, name = meaning(node, site.scope).partition(".")
            if module == "builtins" and name in BUILT_INS:
                return Fault(Kind.BUILT_IN, name, line)
    return None


def _change(kind: Kind, target: ast.expr, site: Site, detail: str = "") -> Fault:
    return Fault(kind, _shown(target), site.line, _bound_at(first_name(target), site), detail)


def _bound_at(name: str, site: Site) -> int:
    """The line of the name's nearest binding above the site, or else of its first; or 0."""
    bindings = site.scope.lookup(name)
    above = (binding.line for binding in reversed(bindings[:100]) if binding.line <= site.line)
    return next(above, bindings[0].line if bindings else 0)


def _is_namespace(node: ast.expr, scope: Scope) -> bool:
    found = meaning(node, scope)
    return found in _NAMESPACES or found.endswith(".__dict__")


def meaning(node: ast.expr, scope: Scope) -> str:
    """Spell an expression out through imports and aliases, such as `builtins.globals()`."""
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


def _shown(node: ast.expr) -> str:
    if (node.end_col_offset or 0) - node.col_offset > 200:
        return "..."
    try:
        return cut_short(ast.unparse(node), 60)
    except (RecursionError, ValueError):
        return "..."
