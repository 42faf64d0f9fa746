"""Recognise placeholders: code that the student has not written yet."""

import ast

NamedFunction = ast.FunctionDef | ast.AsyncFunctionDef
Definition = NamedFunction | ast.ClassDef


def is_stub(node: ast.AST) -> bool:
    """Whether a definition or an assigned value is still only a placeholder."""
    if isinstance(node, ast.ClassDef):
        methods = [inner for inner in node.body if isinstance(inner, Definition)]
        if methods:
            return all(map(is_stub, methods))
        inherits = any(ast.unparse(base) != "object" for base in node.bases)
        return not inherits and all(map(_does_nothing, node.body))
    if isinstance(node, NamedFunction):
        is_dispatched = any("singledispatch" in ast.unparse(each) for each in node.decorator_list)
        return not is_dispatched and all(map(_does_nothing, node.body))
    return isinstance(node, ast.Constant) and node.value in (..., None)


def is_blank(statement: ast.AST) -> bool:
    """`name = ...`, or a function that does nothing but raise `NotImplementedError`."""
    if isinstance(statement, NamedFunction):
        return all(map(_does_nothing, statement.body)) and any(map(_is_unwritten, statement.body))
    value = statement.value if isinstance(statement, ast.Assign | ast.AnnAssign) else None
    return isinstance(value, ast.Constant) and value.value is ...


def leaves_work(statement: ast.stmt) -> bool:
    """Whether a statement of the handout leaves something for the student to write."""
    if not isinstance(statement, Definition):
        return is_blank(statement)
    return all(map(_does_nothing, statement.body)) or any(map(_is_unwritten, ast.walk(statement)))


def _does_nothing(statement: ast.stmt) -> bool:
    is_constant = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_constant or isinstance(statement, ast.Pass) or _is_unwritten(statement)


def _is_unwritten(node: ast.AST) -> bool:
    match node:
        case ast.Raise(exc=ast.Name(id=name) | ast.Call(func=ast.Name(id=name))):
            return name == "NotImplementedError"
    return False
