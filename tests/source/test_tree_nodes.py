import ast
import inspect

from autograder.source import pieces
from autograder.source.tree_nodes import all_nodes, all_statements


def test_it_gives_what_the_standard_walk_gives_less_the_contexts():
    tree = ast.parse(inspect.getsource(pieces) + "\nglobal a\n{**a, None: b[1:]}\n")
    expected = [node for node in ast.walk(tree) if not isinstance(node, ast.expr_context)]
    assert all_nodes(tree) == expected


def test_all_statements_are_found_at_any_depth():
    tree = ast.parse(inspect.getsource(pieces) + "\nmatch a:\n case 1:\n  import b\n")
    found = {node for node in all_statements(tree.body) if isinstance(node, ast.stmt)}
    assert found == {node for node in ast.walk(tree) if isinstance(node, ast.stmt)}
