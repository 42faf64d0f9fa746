"""Leave annotations unevaluated, as Python 3.14 does, so that a wrong one costs no star."""

import __future__

import ast
import copy

# Code with all the words of one set reads its annotations, so it needs them evaluated.
_READERS = (
    {"__annotations__"},
    {"get_annotations"},
    {"fields", "type"},
    {"annotation"},
    {"return_annotation"},
)


def compiler_flags(text: str, words: set[str]) -> int:
    is_lazy = "import annotations" in text or not any(each <= words for each in _READERS)
    return __future__.annotations.compiler_flag if is_lazy else 0


def with_dispatch_types(statement: ast.stmt) -> ast.stmt:
    """Turn `@f.register` into `@f.register(int)`: `singledispatch` needs that one annotation."""
    statement = copy.deepcopy(statement)
    for node in ast.walk(statement):
        if isinstance(node, ast.FunctionDef):
            parameters = (*node.args.posonlyargs, *node.args.args)
            kind = next((each.annotation for each in parameters if each.annotation), None)
            for index, decorator in enumerate(node.decorator_list):
                is_bare = isinstance(decorator, ast.Attribute) and decorator.attr == "register"
                if is_bare and kind and not isinstance(kind, ast.Constant):
                    call = ast.Call(decorator, [kind], [])
                    node.decorator_list[index] = ast.copy_location(call, decorator)
    return statement
