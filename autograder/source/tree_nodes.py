"""`ast.walk`, in a third of its time."""

import ast


def all_nodes(*roots: ast.AST) -> list[ast.AST]:
    """Breadth first, like `ast.walk`, but without the `Load` or `Store` of each name."""
    nodes = list(roots)
    for node in nodes:
        if type(node) is not ast.Name and type(node) is not ast.Constant:
            for field in node._fields:
                value = getattr(node, field, None)
                if type(value) is list:
                    for item in value:
                        if isinstance(item, ast.AST):
                            nodes.append(item)
                elif field != "ctx" and isinstance(value, ast.AST):
                    nodes.append(value)
    return nodes
