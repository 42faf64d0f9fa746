"""Judge the code that changes something in place, or reaches a variable by a back door."""

import ast
from collections.abc import Iterator

from autograder.rules.reassignment.flow_graph import Fault, Kind, Scope, Site
from autograder.rules.reassignment.handout_code import GivenCode

BUILT_INS = frozenset({"exec", "setattr", "delattr"})
CHANGING_METHODS = frozenset(
    {"append", "extend", "insert", "remove", "pop", "clear", "sort", "reverse"}
    | {"update", "setdefault", "popitem", "move_to_end", "subtract"}
    | {"add", "discard", "difference_update", "intersection_update", "symmetric_difference_update"}
    | {"appendleft", "extendleft", "popleft", "rotate"}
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
    owner = target
    while isinstance(owner, ast.Attribute | ast.Subscript):
        owner = owner.value
    bound_at = _bound_at(owner.id, site) if isinstance(owner, ast.Name) else 0
    return Fault(kind, _shown(target), site.line, bound_at, detail)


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


def last_name(node: ast.AST | None) -> str:
    """`c` of `a.b.c` or of `c`; nothing for any other expression."""
    if isinstance(node, ast.Name):
        return node.id
    return node.attr if isinstance(node, ast.Attribute) else ""


def _shown(node: ast.expr) -> str:
    if (node.end_col_offset or 0) - node.col_offset > 200:
        return "..."
    try:
        text = ast.unparse(node)
    except (RecursionError, ValueError):
        return "..."
    return text if len(text) <= 60 else text[:57] + "..."
