"""Rewrite a suite to record the calls and values that a message needs. Its verdicts stay."""

import ast
import re
from copy import deepcopy

from autograder.execution.protocol.plan import CALL_HOOK, EXPECT_HOOK, SEEN_HOOK

_COMPARING_CALL = re.compile(r"(?i)assert.*|.*(close|equals?)|approx")
_OPERATORS: dict[type, str] = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv"}
_OPERATORS |= {ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"}


def with_hooks(tree: ast.Module, *, only_asserts: bool = False) -> ast.Module:
    hooked: ast.Module = (_Asserts() if only_asserts else _Hooks()).visit(tree)
    return ast.fix_missing_locations(hooked)


def _call(function: ast.expr | str, *arguments: ast.expr, at: ast.AST) -> ast.Call:
    named = ast.Name(function, ast.Load()) if isinstance(function, str) else function
    return ast.copy_location(ast.Call(named, [*arguments], []), at)


def _seen(value: ast.expr) -> ast.expr:
    is_plain = isinstance(value, ast.Constant | ast.Starred)
    return value if is_plain else _call(SEEN_HOOK, value, at=value)


class _Asserts(ast.NodeTransformer):
    def compared(self, value: ast.expr) -> ast.expr:
        return value

    def visit_Assert(self, node: ast.Assert) -> ast.stmt | list[ast.stmt]:
        match node.test:
            case ast.BoolOp(ast.And(), parts):  # One by one, so the message names the right part.
                checks = (ast.Assert(each, deepcopy(node.msg)) for each in parts)
                body: list[ast.stmt] = [ast.copy_location(each, node) for each in checks]
                return self.visit(ast.Module(body, [])).body  # type: ignore[no-any-return]
            case ast.Compare(actual, [ast.Eq()], [expected]) if not _needs_its_scope(node.msg):
                values = [self.compared(actual), self.compared(expected)]
                if node.msg:
                    nothing = ast.arguments([], [], None, [], [], None, [])
                    values.append(ast.Lambda(nothing, self.visit(node.msg)))
                return ast.copy_location(ast.Expr(_call(EXPECT_HOOK, *values, at=node)), node)
        self.generic_visit(node)
        return node


class _Hooks(_Asserts):
    """Log each call, and check whether each compared value is an object that equals everything."""

    def visit_Call(self, node: ast.Call) -> ast.expr:
        name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
        self.generic_visit(node)
        if _COMPARING_CALL.fullmatch(name):
            node.args = [_seen(_as_call(each)) for each in node.args]
        node.func = _call(CALL_HOOK, node.func, at=node.func)
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        """Such as `a < b` in a `with pytest.raises(...)`."""
        node.value = _as_call(self.visit(node.value))
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.stmt:
        self.generic_visit(node)
        match node.targets:
            case [ast.Attribute(ast.Name() as owner, name)] if not name.startswith("__"):
                watched = _call(CALL_HOOK, ast.Constant(None), ast.Constant("setattr"), at=node)
                change = _call(watched, owner, ast.Constant(name), node.value, at=node)
                return ast.copy_location(ast.Expr(change), node)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.value, ast.BinOp):  # As in `(a + b).total`.
            node.value = _as_call(node.value)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        if not all(isinstance(each, ast.Is | ast.IsNot) for each in node.ops):
            node.left, *node.comparators = map(_seen, (node.left, *node.comparators))
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.Sub):  # As in `abs(f(x) - 0.5) < 0.001`.
            node.left, node.right = _seen(node.left), _seen(node.right)
        return node

    def compared(self, value: ast.expr) -> ast.expr:
        return _seen(_as_call(self.visit(value)))

    def visit_arg(self, node: ast.arg) -> ast.arg:
        return node  # Leave annotations alone: a suite may read them as text.


def _needs_its_scope(words: ast.expr | None) -> bool:
    """Whether an assertion's message would mean something else inside a `lambda`."""
    nodes = ast.walk(words) if words else ()
    return any(
        isinstance(each, ast.Await | ast.Yield | ast.NamedExpr)
        or getattr(each, "id", "") in ("locals", "vars", "super", "eval")
        for each in nodes
    )


def _as_call(node: ast.expr) -> ast.expr:
    """Turn `a.b`, `a[b]` and `a + b` into logged calls, since `a` may be the student's object."""
    match node:
        case ast.Attribute(value=owner, attr=name) if not name.startswith("__"):
            operation, other = "getattr", ast.Constant(name)
        case ast.Subscript(value=owner, slice=ast.Constant() | ast.Name() as key):
            operation, other = "getitem", key  # type: ignore[assignment]
        case ast.BinOp(owner, sign, right) | ast.Compare(owner, [sign], [right]) if (
            type(sign) in _OPERATORS
        ):
            operation, other = _OPERATORS[type(sign)], right  # type: ignore[assignment]
        case _:
            return node
    watched = _call(CALL_HOOK, ast.Constant(None), ast.Constant(operation), at=node)
    return _call(watched, owner, other, at=node)
