"""Compile a suite so that plain Python means the same for a proxy as for the real thing."""

import ast
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any

from autograder.execution.host.failures import Mismatch
from autograder.execution.host.proxies import Handle, Operation, Proxy, attribute_of
from autograder.judging.apart.plain_suites import is_import_of_pytest
from autograder.judging.apart.stub_modules import check_importable


@cache
def compiled(path: Path, *, imports_pytest: bool) -> CodeType:
    tree = _Rewriter().visit(ast.parse(path.read_bytes(), str(path)))
    tree.body = [each for each in tree.body if imports_pytest or not is_import_of_pytest(each)]
    return compile(ast.fix_missing_locations(tree), path, "exec", dont_inherit=True, optimize=0)


class _Rewriter(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        """Make `assert a == b` keep both values, for the message and the hints."""
        self.generic_visit(node)
        match node:
            case ast.Assert(ast.Compare(actual, [ast.Eq()], [expected]), words):
                check: ast.stmt = ast.Expr(_call("__expect__", actual, expected))
                if words:  # The `Mismatch` becomes the context of the suite's own error.
                    failing: list[ast.stmt] = [ast.Assert(ast.Constant(False), words)]
                    handler = ast.ExceptHandler(ast.Name("__mismatch__", ast.Load()), None, failing)
                    check = ast.Try([check], [handler], [], [])
                return ast.copy_location(check, node)
        return node

    def visit_Try(self, node: ast.Try) -> ast.AST:
        """An import that may fail, for an optional task, must fail where the name is missing."""
        self.generic_visit(node)
        handling = (inner for handler in node.handlers for inner in ast.walk(handler))
        if node.handlers and not any(isinstance(inner, ast.Raise) for inner in handling):
            node.body = [step for each in node.body for step in (*_checks_before(each), each)]
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Call(ast.Name("type" | "hasattr" | "vars" | "dir") as function, [_, *_], []):
                return ast.copy_location(_call("__inspect__", function, *node.args), node)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        name = node.attr
        if not isinstance(node.ctx, ast.Load) or not name.startswith("_"):
            return node
        if name.startswith("__") and not name.endswith("__"):  # Python renames it in a class.
            return node
        return ast.copy_location(_call("__attribute__", node.value, ast.Constant(name)), node)


def _checks_before(statement: ast.stmt) -> list[ast.stmt]:
    if not isinstance(statement, ast.ImportFrom):
        return []
    names = [statement.module, *(each.name for each in statement.names if each.name != "*")]
    check = ast.Expr(_call("__importable__", *map(ast.Constant, names)))
    return [ast.copy_location(check, statement)]


def _call(function: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(function, ast.Load()), list(arguments), [])


def _expect(actual: Any, expected: Any) -> None:
    if not actual == expected:  # noqa: SIM201 - `==` is what the suite wrote.
        if isinstance(actual, Handle) and isinstance(expected, Handle):
            repr((actual, expected))  # Each remembers its own words for the message.
        raise Mismatch(actual, expected)


def _inspect(function: Any, subject: Any, *others: Any) -> Any:
    if not isinstance(subject, Proxy) or function not in (type, hasattr, vars, dir):
        return function(subject, *others)
    if function is type and subject.__class__ is not type(subject):
        return subject.__class__
    return Operation(function.__name__)(subject, *others)


def _attribute(owner: Any, name: str) -> Any:
    if name == "__class__" and isinstance(owner, Proxy):
        return _inspect(type, owner)
    return attribute_of(owner, name)


HELPERS = {
    "__importable__": check_importable,
    "__expect__": _expect,
    "__mismatch__": Mismatch,
    "__inspect__": _inspect,
    "__attribute__": _attribute,
}
